"""A folksonomy as arrays of category counts, and its split into training and test posts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lab.folksonomy import Folksonomy
from profiles.categories import CATEGORIES, INDEX, Categorise

TEST_SHARE = 0.2

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]
type Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Corpus:
    """The arrays have one row for each post, and a user's posts are next to each other."""

    users: list[str]
    user: Integers
    item: Integers
    counts: Floats  # tags in each category
    assignments: int  # tags on posts, with or without a category

    @classmethod
    def of(cls, folksonomy: Folksonomy, categorise: Categorise) -> "Corpus":
        # Sorted, so that the order of a file's rows cannot change a split.
        users = sorted(folksonomy.posts)
        posts = [
            (number, post.url, post.tag_keys)
            for number, name in enumerate(users)
            for post in sorted(folksonomy.posts[name], key=lambda post: post.url)
        ]
        categories = categorise(dict.fromkeys(tag for *_, tags in posts for tag in tags))
        cells = [
            row * len(CATEGORIES) + INDEX[category]
            for row, (*_, tags) in enumerate(posts)
            for tag in tags
            if (category := categories[tag]) is not None
        ]
        counts = np.bincount(np.array(cells, dtype=np.int64), minlength=len(posts) * len(CATEGORIES))
        items: dict[str, int] = {}
        return cls(
            users,
            user=np.array([number for number, *_ in posts]),
            item=np.array([items.setdefault(url, len(items)) for _, url, _ in posts]),
            counts=counts.reshape(len(posts), -1).astype(np.float64),
            assignments=sum(len(tags) for *_, tags in posts),
        )

    def split(self, random: np.random.Generator) -> Mask:
        """Mark a random fifth of each user's posts, to the nearest post, for testing."""
        sizes = np.bincount(self.user)
        shuffled = np.lexsort((random.random(len(self.user)), self.user))
        place = np.arange(len(self.user)) - (np.cumsum(sizes) - sizes)[self.user]
        test = np.zeros(len(self.user), dtype=np.bool_)
        test[shuffled] = place < np.rint(sizes * TEST_SHARE)[self.user]
        return test

    def user_profiles(self, posts: Mask | None = None) -> Floats:
        return _sum_by(self.user, self.counts if posts is None else self.counts * posts[:, None])

    def accounts(self, posts: Mask | None = None) -> list[Floats]:
        """Each user's rows of `counts`."""
        chosen = slice(None) if posts is None else posts
        starts = np.searchsorted(self.user[chosen], np.arange(1, len(self.users)))
        return np.split(self.counts[chosen], starts)

    def item_profiles(self) -> Floats:
        return _sum_by(self.item, self.counts)

    def statistics(self) -> dict[str, float]:
        """The entries of the paper's Table 2, and how many tags have no category."""
        present = self.item_profiles() > 0
        items, pairs = len(present), int(present.sum())
        return {
            "categories": len(CATEGORIES),
            "users": len(self.users),
            "items": items,
            "posts": len(self.user),
            "tag_assignments": self.assignments,
            "item_category_pairs": pairs,
            "tags_per_user": self.assignments / len(self.users),
            "tags_per_item": self.assignments / items,
            "categories_per_item": pairs / items,
            "items_per_category": pairs / len(CATEGORIES),
            "uncategorised_share": 1 - float(self.counts.sum()) / self.assignments,
        }


def _sum_by(owner: Integers, counts: Floats) -> Floats:
    return np.column_stack([np.bincount(owner, weights=column) for column in counts.T]).astype(np.float64)
