"""How this user writes a bookmark, so that a decoy can be written in the same way."""

import random
import re
from collections import Counter
from dataclasses import replace

from forgery.account import MOST_TAGS, Account, Policy, host_of
from profiles.categories import Categorise
from profiles.posts import Post
from profiles.spelling import compact, words_of

# Stands in until the user has a tagged post that the audience can see.
_PLAIN_POST = Post(
    "https://example.org/an-article", "An article of the usual length", ("one", "two", "three")
)

_JOINT = re.compile(r"(?<=[^\W\d_]{2})([ _.+-])(?=[^\W\d_]{2})|(?<=[a-z])(?=[A-Z])")
# A mark before or after a word, as in `.music` or `music!`, hides it or means something to its user.
_UNMARKED = re.compile(r"#?[^\W_]+(?:[ _.-][^\W_]+)*")


def stem(tag: str) -> str:
    """What the spellings of a tag, and its plural, share."""
    word = compact(tag)
    return word.removesuffix("s") if len(word) > 4 else word


class Habits:
    """Read from the posts that the audience can see, so that nothing private shapes a decoy."""

    def __init__(self, account: Account, policy: Policy) -> None:
        self.posts = [post for post in account.real if post.visible_to(policy.audience) and post.tags]
        self.hosts = Counter(host_of(post.url) for post in (*self.posts, *account.decoys))
        tags = dict.fromkeys(
            tag for post in (*account.decoys, *self.posts) if post.public for tag in post.tags
        )
        self.spellings = {stem(tag): tag for tag in tags if _UNMARKED.fullmatch(tag)}

    def model(self, rank: float, categorise: Categorise) -> Post:
        """A real post for a decoy to take after. A higher `rank`, from 0 to 1, gives one with more tags.

        Every decoy has a tag with a category, so it could not pass for a post that has none.
        """
        named = categorise({tag for post in self.posts for tag in post.tags})
        posts = [post for post in self.posts if any(map(named.get, post.tags))] or [_PLAIN_POST]
        post = sorted(posts, key=lambda post: len(post.tags))[int(rank * len(posts))]
        return replace(post, tags=post.tags[:MOST_TAGS])

    def spell(self, word: str, like: str, rng: random.Random) -> str:
        """Spell a word as this account already does, or else in the style of the user's tag `like`."""
        if known := self.spellings.get(stem(word)):
            return known
        parts = words_of(word)
        joint = self._joint(like, rng) if len(parts) > 1 else ""
        letters = like.lstrip("#.")
        if joint is None:
            parts, joint = [parts[0], *map(str.capitalize, parts[1:])], ""
        tag = joint.join(parts)
        if letters.isupper() and all(map(str.isupper, self.spellings.values())):  # a habit, and no acronym
            tag = tag.upper()
        elif letters[:1].isupper():
            tag = tag[0].upper() + tag[1:]
        return "#" + tag if like.startswith("#") else tag

    def _joint(self, like: str, rng: random.Random) -> str | None:
        """What the user puts between the parts of a tag; None for a capital letter."""
        if match := _JOINT.search(like):
            return match[1]
        joints = [match[1] for tag in self.spellings.values() if (match := _JOINT.search(tag))]
        return rng.choice(joints) if joints else ""
