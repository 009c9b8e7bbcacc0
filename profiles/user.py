"""Builds a user's profile from their posts."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from profiles.categories import CATEGORIES, INDEX, Categorise, Vector
from profiles.posts import Audience, Post


def count_tags(
    posts: Iterable[Post], audience: Audience = "operator", hidden_prefix: str | None = None
) -> Counter[str]:
    """Count each lower-cased tag once for every post on which the audience can see it."""
    return Counter(key for post in posts for key in post.tags_seen_by(audience, hidden_prefix))


def count_categories(tag_counts: Mapping[str, int], categorise: Categorise) -> Vector:
    """Sum tag counts by category, leaving out the tags that have none."""
    counts = np.zeros(len(CATEGORIES))
    for tag, category in categorise(tag_counts).items():
        if category is not None:
            counts[INDEX[category]] += tag_counts[tag]
    return counts
