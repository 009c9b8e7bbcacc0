import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from forgery.strategies import STRATEGIES, critical_rate, curing_rate, plan
from profiles.categories import CATEGORIES, INDEX, shares, to_vector
from profiles.errors import TagveilError
from profiles.population import bundled_profile, news_profile
from profiles.risk import risk_bits

DELICIOUS = bundled_profile("delicious")
SIZE = len(CATEGORIES)


def vectors(counts):
    return st.lists(counts, min_size=SIZE, max_size=SIZE).map(lambda values: np.array(values, dtype=float))


profiles = vectors(st.just(0) | st.integers(0, 500)).filter(np.any)
populations = vectors(st.integers(1, 1000)).map(shares)
rates = st.sampled_from([0.0, 1.0]) | st.floats(0, 1)
exclusions = st.just(frozenset()) | st.frozensets(st.sampled_from(CATEGORIES), max_size=SIZE - 1)
examples = settings(max_examples=80, deadline=None)


def solve(profile, population, rate, exclude):
    """The least risk that SciPy's general solver finds."""
    allowed = np.eye(SIZE)[[INDEX[name] for name in CATEGORIES if name not in exclude]]

    def apparent(mix):
        return (1 - rate) * shares(profile) + rate * mix @ allowed

    def risk_and_slope(mix):
        logs = np.log2(np.maximum(apparent(mix), 1e-15) / population)
        return apparent(mix) @ logs, rate * allowed @ logs

    result = minimize(
        risk_and_slope,
        shares(allowed @ population),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * len(allowed),
        constraints={"type": "eq", "fun": lambda mix: mix.sum() - 1, "jac": np.ones_like},
        options={"ftol": 1e-13, "maxiter": 500},
    )
    return risk_bits(apparent(shares(np.maximum(result.x, 0))), population)


@examples
@given(profiles, populations, rates, exclusions)
def test_the_optimiser_matches_scipy(profile, population, rate, exclude):
    ours, theirs = (
        plan(profile, population, rate, exclude=exclude).risk_bits,
        solve(profile, population, rate, exclude),
    )
    assert ours <= theirs + 1e-10
    assert ours == pytest.approx(theirs, abs=1e-5)


@examples
@given(profiles, populations, rates, rates)
def test_without_exclusions_more_forgery_never_raises_risk(profile, population, one, other):
    low, high = (plan(profile, population, rate).risk_bits for rate in sorted((one, other)))
    assert high <= low + 1e-10
    assert low <= risk_bits(profile, population) + 1e-10


@examples
@given(profiles, populations, rates, st.sampled_from(STRATEGIES), exclusions)
def test_a_plan_spends_exactly_the_rate_on_allowed_categories(profile, population, rate, strategy, exclude):
    result = plan(profile, population, rate, strategy, exclude)
    assert result.shares.sum() == pytest.approx(1)
    assert result.shares.min() >= 0
    assert not any(result.shares[INDEX[name]] for name in exclude)
    np.testing.assert_allclose(
        result.apparent, (1 - rate) * shares(profile) + rate * result.shares, atol=1e-12
    )
    assert result.risk_bits >= plan(profile, population, rate, exclude=exclude).risk_bits - 1e-10


@examples
@given(profiles, populations)
def test_rates_0_and_1(profile, population):
    assert plan(profile, population, 0).risk_bits == pytest.approx(risk_bits(profile, population))
    np.testing.assert_allclose(plan(profile, population, 1).apparent, population)


@examples
@given(profiles, populations)
def test_the_critical_rate_is_the_first_without_risk(profile, population):
    rate = critical_rate(profile, population)
    np.testing.assert_allclose(plan(profile, population, rate).apparent, population, atol=1e-9)
    if rate > 0.01:
        assert plan(profile, population, rate - 0.01).risk_bits > 1e-9


@pytest.mark.parametrize("rate", [0, 0.3, 1])
def test_an_empty_profile_has_no_risk(rate):
    assert plan(to_vector({}), DELICIOUS, rate).risk_bits == pytest.approx(0)
    assert critical_rate(to_vector({}), DELICIOUS) == 0


def test_the_simple_strategies_ignore_the_user_and_can_raise_risk():
    for strategy, mix in (("uniform", bundled_profile("uniform")), ("tmn", news_profile())):
        result = plan(DELICIOUS, DELICIOUS, 0.5, strategy)
        np.testing.assert_allclose(result.shares, mix)
        assert result.risk_bits > 0.1


def test_an_exclusion_can_raise_risk():
    assert plan(DELICIOUS, DELICIOUS, 0.5, exclude=["Computers"]).risk_bits > 0.1


def test_the_curing_rate_is_the_lowest_that_cures():
    profile = to_vector({"Health": 80, "Arts": 20})
    rate = curing_rate(profile, DELICIOUS, 0.7)
    assert plan(profile, DELICIOUS, rate).risk_bits <= 0.7 < plan(profile, DELICIOUS, rate - 0.01).risk_bits
    assert curing_rate(DELICIOUS, DELICIOUS, 0.7) == 0
    assert curing_rate(profile, DELICIOUS, 0.7, exclude=["Computers", "Arts"]) is None


@pytest.mark.parametrize("rate", [-0.1, 20, float("nan")])
def test_a_rate_outside_0_to_1_is_refused(rate):
    with pytest.raises(TagveilError, match="from 0 to 1"):
        plan(DELICIOUS, DELICIOUS, rate)


def test_excluding_everything_is_refused():
    with pytest.raises(TagveilError, match="Allow at least one"):
        plan(DELICIOUS, DELICIOUS, 0.2, exclude=CATEGORIES)
