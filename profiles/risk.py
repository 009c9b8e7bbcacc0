"""Risk: the Kullback-Leibler divergence of a profile from the population's, in bits."""

import numpy as np

from profiles.categories import CATEGORIES, Vector

DEFAULT_THRESHOLD_BITS = 0.7

# With fewer categorised tags, chance alone gives a perfectly average user a sizeable risk.
ENOUGH_TAGS = 50


def risk_terms(profile: Vector, population: Vector) -> Vector:
    """Each category's contribution to the risk. `profile` holds counts or shares; `population` has no 0."""
    totals = profile.sum(axis=-1, keepdims=True)
    own = profile / np.where(totals > 0, totals, 1.0)
    return own * np.log2(np.where(own > 0, own / population, 1.0))


def risk_bits(profile: Vector, population: Vector) -> float:
    return float(risks_bits(profile, population))


def risks_bits(profiles: Vector, population: Vector) -> Vector:
    """The risk of each row."""
    risks: Vector = np.maximum(0.0, risk_terms(profiles, population).sum(axis=-1))
    return risks


def leading_categories(profile: Vector, population: Vector) -> list[str]:
    """The categories behind the risk, largest first: up to three, each at least a fifth of the largest."""
    terms = risk_terms(profile, population)
    floor = max(float(terms.max()) / 5, 1e-9)
    return [CATEGORIES[position] for position in np.argsort(-terms)[:3] if terms[position] >= floor]
