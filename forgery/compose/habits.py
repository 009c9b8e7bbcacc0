"""How this user writes a bookmark, so that a decoy can be written in the same way."""

import random
import re
from collections import Counter
from dataclasses import replace

from forgery.account import MOST_TAGS, Account, Policy, host_of
from forgery.languages import SUPPORTED, language_of, shares_of
from forgery.lists import translations
from profiles.posts import Post
from profiles.spelling import stem, words_of

# Stands in until the user has a tagged post that the audience can see.
_PLAIN_POST = Post(
    "https://example.org/an-article", "An article of the usual length", ("first", "second", "third")
)

_JOINT = re.compile(r"(?<=[^\W\d_]{2})([ _.+-])(?=[^\W\d_]{2})|(?<=[a-z])(?=[A-Z])")
# A mark before or after a word, as in `.music` or `music!`, hides it or means something to its user.
_UNMARKED = re.compile(r"#?[^\W_]+(?:[ _.-][^\W_]+)*")


def is_joined(tag: str) -> bool:
    return bool(_JOINT.search(tag))


class Habits:
    """Read from the posts that the audience can see, so that nothing private shapes a decoy."""

    def __init__(self, account: Account, policy: Policy) -> None:
        posts = [post for post in account.real if post.visible_to(policy.audience) and post.tag_keys]
        self._models = sorted(posts, key=lambda post: len(post.tags)) or [_PLAIN_POST]
        self.hosts = Counter(host_of(post.url) for post in (*posts, *account.decoys))
        self.languages = shares_of(post.title for post in posts)
        tags = dict.fromkeys(tag for post in (*account.decoys, *posts) if post.public for tag in post.tags)
        self.spellings = {stem(tag): tag for tag in tags if _UNMARKED.fullmatch(tag)}
        self._joints = [match[1] for tag in self.spellings.values() if (match := _JOINT.search(tag))]
        self._shouts = all(map(str.isupper, self.spellings.values()))
        self.translations = _tag_language({stem(tag) for post in posts for tag in post.tags})

    def model(self, rank: float) -> Post:
        """A real post for a decoy to take after. A higher `rank`, from 0 to 1, gives one with more tags."""
        post = self._models[int(rank * len(self._models))]
        return replace(post, tags=tuple(filter(str.strip, post.tags))[:MOST_TAGS])

    def language(self, post: Post) -> str:
        """Where the title leaves it open, the account's commonest."""
        code = language_of(post.title)
        return code if code in self.languages else next(iter(self.languages))

    def learn(self, decoy: Post) -> None:
        """A word keeps the spelling that it was first given."""
        for tag in decoy.tags:
            self.spellings.setdefault(stem(tag), tag)

    def spell(self, word: str, like: str, rng: random.Random) -> str:
        """Spell a word as this account already does, or else in the style of the user's tag `like`."""
        if known := self.spellings.get(stem(word)):
            return known
        parts = words_of(word) if word.isascii() else word.split("-")
        joint = self._joint(like, rng) if len(parts) > 1 else ""
        letters = like.lstrip("#.")
        if joint is None:
            parts, joint = [parts[0], *map(str.capitalize, parts[1:])], ""
        tag = joint.join(parts)
        if letters.isupper() and self._shouts:  # a habit, and no acronym
            tag = tag.upper()
        elif letters[:1].isupper():
            tag = tag[0].upper() + tag[1:]
        return "#" + tag if like.startswith("#") else tag

    def _joint(self, like: str, rng: random.Random) -> str | None:
        """What the user puts between the parts of a tag; None for a capital letter."""
        if match := _JOINT.search(like):
            return match[1]
        return rng.choice(self._joints) if self._joints else ""


def _tag_language(stems: set[str]) -> dict[str, str]:
    """Our tags in the language that the user tags in. Many who read French tag in English, which needs none."""

    def lead(table: dict[str, str]) -> int:
        return len(stems & set(map(stem, table.values()))) - len(stems & set(map(stem, table)))

    best = max(map(translations, SUPPORTED[1:]), key=lead)
    return best if lead(best) > 0 else {}
