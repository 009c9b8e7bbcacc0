"""Proof that a change reached the whole account, so that it is no act of the user's on any one bookmark."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from profiles.posts import Post
from proxy.events import Bookmark

_FEWEST_TIMES = 3


class Labels(NamedTuple):
    """All that a sweep can change."""

    tags: frozenset[str]
    public: bool


def labels(post: Post) -> Labels:
    # Exports join tags with commas, and forms with spaces, so a tag that holds one comes back in pieces.
    return Labels(frozenset(re.findall(r"[^,\s]+", " ".join(post.tag_keys))), post.public)


def differences(old: Post, new: Post) -> set[str]:
    """Such as "+jazz", "-toread" and "private"."""
    was, now = labels(old), labels(new)
    found = {f"+{tag}" for tag in now.tags - was.tags} | {f"-{tag}" for tag in was.tags - now.tags}
    return found | ({"public" if now.public else "private"} if was.public != now.public else set())


def changes_in_words(old: Post, new: Post) -> list[str]:
    """For the user. It leaves out the notes, whose words we do not always hold."""
    was, now = labels(old), labels(new)
    gained, lost = ", ".join(sorted(now.tags - was.tags)), ", ".join(sorted(was.tags - now.tags))
    phrases = {
        f"its address is now {new.url}": old.url != new.url,
        f"its title is now “{new.title}”": old.title.split() != new.title.split(),
        f"tags added: {gained}": bool(gained),
        f"tags removed: {lost}": bool(lost),
        f"it is now {'public' if now.public else 'private'}": was.public != now.public,
    }
    return [phrase for phrase, applies in phrases.items() if applies]


class Sweeps:
    """`pairs` are bookmarks as we knew them, and as they are. `listing` is the whole account."""

    def __init__(self, pairs: Sequence[tuple[Bookmark, Bookmark]], listing: Sequence[Bookmark]) -> None:
        self._pairs = pairs
        self._reached: defaultdict[str, list[Post]] = defaultdict(list)
        for old, new in pairs:
            for change in differences(old.post, new.post):
                self._reached[change].append(new.post)
        # A sweep cannot have reached what was saved after it. If most is new to us, we cannot tell which that is.
        known = [new for _, new in pairs]
        self._now = {labels(each.post) for each in (known if 2 * len(known) > len(listing) else listing)}

    def explain(self, changes: set[str]) -> bool:
        swept = set(filter(self._reached_all, changes))
        for gone in [each for each in swept if each[0] == "-"]:
            # A rename or a merge: every bookmark that has lost the one tag has the other.
            shared = frozenset.intersection(*(labels(post).tags for post in self._reached[gone]))
            renamed_to = {f"+{tag}" for tag in shared} & (changes - swept)
            swept |= set(sorted(renamed_to)[:1])
        return changes <= swept

    def _reached_all(self, change: str) -> bool:
        """What happened to one bookmark alone proves nothing."""
        if len(self._reached[change]) < 2:
            return False
        if change[0] in "+-":
            return all((change[1:] in each.tags) == (change[0] == "+") for each in self._now)
        return all(each.public == (change == "public") for each in self._now)

    def all_saved_since(self, at: float) -> bool:
        """As by an import of the whole account, or a bulk edit that changed nothing here."""
        moved = [new.modified_at > (old.modified_at or at) for old, new in self._pairs if new.modified_at]
        return len(moved) >= _FEWEST_TIMES and all(moved)
