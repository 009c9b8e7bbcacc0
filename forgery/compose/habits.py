"""How this user writes a bookmark, so that a decoy can be written in the same way."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from forgery.account import Account, Policy
from forgery.compose.pool import MOST_TAGS
from forgery.lists import lines
from forgery.safety import LONGEST_NOTES
from profiles.categories import Categorise
from profiles.posts import Post
from profiles.spelling import phrase

# Stands in until the user has a tagged post that the audience can see.
_PLAIN_POST = Post("", tags=("one", "two", "three"))

_JOINT = re.compile(r"(?<=[^\W\d_]{2})([ _.+-])(?=[^\W\d_]{2})|(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=4096)
def words_of(tags: tuple[str, ...]) -> dict[str, str]:
    """Each distinct word among a post's tags, with its spelling there."""
    return {word: tag for tag in tags if (word := phrase(tag))}


class Habits:
    """Read from the posts that the audience can see, so that a private tag never reaches a decoy."""

    def __init__(self, account: Account, policy: Policy) -> None:
        self._posts = [post for post in account.real if post.visible_to(policy.audience) and post.tags]
        self.real_words = real = [words_of(post.tags) for post in self._posts]
        decoys = [words_of(post.tags) for post in account.decoys]
        self._tag_sets = real + decoys
        self.decoy_uses = Counter(word for words in decoys for word in words)
        self.uses = Counter(word for words in real for word in words) + self.decoy_uses
        self._spellings = {word: tag for words in decoys + real for word, tag in words.items()}

    def model(self, size_rank: float, categorise: Categorise, rng: random.Random) -> Post:
        """A real post for a decoy to take after. `size_rank`, from 0 to 1, fixes its number of tags.

        Every decoy has a tag with a category, so it could not pass for a post that has none.
        """
        named = categorise({word for words in self.real_words for word in words})
        posts = [post for post in self._posts if any(map(named.get, words_of(post.tags)))] or [_PLAIN_POST]
        sizes = [min(len(words_of(post.tags)), MOST_TAGS) for post in posts]
        size = sorted(sizes)[int(size_rank * len(sizes))]
        return rng.choice([post for post, own in zip(posts, sizes, strict=True) if own == size])

    def shown(self, public: bool) -> Counter[str]:
        """The user's words that a decoy of this visibility would not reveal, with their uses."""
        posts = (words_of(post.tags) for post in self._posts if post.public or not public)
        # Sites hide a tag with a leading dot from visitors, even on a public post.
        return Counter(word for words in posts for word, tag in words.items() if not tag.startswith("."))

    def pair_uses(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Two tables: for each pair of these words, how many real posts have both, and how many decoys."""
        index = {word: position for position, word in enumerate(words)}
        has = np.zeros((len(self._tag_sets), len(words)), dtype=np.float32)
        for row, own in enumerate(self._tag_sets):
            for word in own.keys() & index.keys():
                has[row, index[word]] = 1
        return np.array([part.T @ part for part in np.split(has, [len(self.real_words)])])

    def spell(self, word: str, like: str, rng: random.Random) -> str:
        """Spell a word as this account already does, or else in the style of the user's tag `like`."""
        known = self._spellings.get(word)
        if known and not known.startswith((".", "-")):
            return known
        parts = word.split("_")
        joint = self._joint(like, rng) if len(parts) > 1 else ""
        letters = like.lstrip("#.")
        if joint is None:
            parts, joint = [parts[0], *map(str.capitalize, parts[1:])], ""
        tag = joint.join(parts)
        if letters.isupper() and len(letters) > 4:  # shorter ones are acronyms, not a habit
            tag = tag.upper()
        elif letters[:1].isupper():
            tag = tag[0].upper() + tag[1:]
        return "#" + tag if like.startswith("#") else tag

    def _joint(self, like: str, rng: random.Random) -> str | None:
        """What the user puts between the parts of a tag; None for a capital letter."""
        if match := _JOINT.search(like):
            return match[1]
        joints = [match[1] for tag in self._spellings.values() if (match := _JOINT.search(tag))]
        return rng.choice(joints) if joints else ""


def write_notes(page: Post, words: list[str], length: int, rng: random.Random) -> str:
    """Notes of about this length: the page's own summary, or neutral remarks about its tags."""
    if not length:
        return ""
    length = min(length, LONGEST_NOTES)
    text = page.notes
    remarks = lines("remarks.txt")
    for remark in rng.sample(remarks, len(remarks)):
        if len(text) >= length * 0.8:
            break
        text += " " + remark.format(tag=rng.choice(words).replace("_", " "), title=page.title)
    text = text.strip()
    limit = min(max(length + length // 4, 30), LONGEST_NOTES)
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0]
