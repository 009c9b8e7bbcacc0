"""Evidence that a change reached many bookmarks at once, which is no act of the user's on any one of them."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from profiles.posts import Post
from proxy.events import Bookmark, BulkEdited
from proxy.store import records
from proxy.store.database import Transaction

EVERY_TAG = "-"
_SAME_SWEEP_SECONDS = 2.0  # a script that edits one bookmark after another counts too
_WHILE_SAVING_SECONDS = 0.5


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


def note(tx: Transaction, changes: Iterable[str]) -> None:
    """Keep changes that decoys may share, until a listing shows which of them do."""
    if found := set(changes):
        records.set_fact(tx, "swept", sorted(found.union(records.fact(tx, "swept") or ())))


def note_bulk_edit(tx: Transaction, edit: BulkEdited) -> None:
    before = Post("", tags=edit.remove, public=not edit.public)
    after = Post("", tags=edit.add, public=before.public if edit.public is None else edit.public)
    note(tx, differences(before, after) | ({EVERY_TAG} if edit.clear else set()))


class Evidence:
    """`pairs` are bookmarks as we knew them, and as they are. `listing` is None if it could not be read."""

    def __init__(
        self,
        pairs: Iterable[tuple[Bookmark, Bookmark]],
        listing: Iterable[Bookmark] | None,
        noted: Iterable[str] = (),
    ) -> None:
        self._noted = set(noted)
        self._witnesses: defaultdict[str, list[Bookmark]] = defaultdict(list)
        edited = []
        for old, new in pairs:
            for change in (changes := differences(old.post, new.post)):
                self._witnesses[change].append(new)
            # One that has not been saved since it was made says nothing of a sweep.
            made_at = (new.post.saved_at or old.post.saved_at or 0) + _WHILE_SAVING_SECONDS
            if new.modified_at and (changes or new.modified_at > (old.modified_at or made_at)):
                edited.append(new.modified_at)
        self._edited_at = sorted(edited)
        self._tags = None if listing is None else {tag for each in listing for tag in labels(each.post).tags}

    @property
    def is_whole(self) -> bool:
        return self._tags is not None

    def _others(self, change: str, bookmark: Bookmark) -> Iterable[Bookmark]:
        return (each for each in self._witnesses[change] if each.post.url != bookmark.post.url)

    def _is_noted(self, change: str) -> bool:
        return change in self._noted or (change[0] == "-" and EVERY_TAG in self._noted)

    def unshared(self, changes: Iterable[str], bookmark: Bookmark) -> set[str]:
        return {each for each in changes if not (self._is_noted(each) or any(self._others(each, bookmark)))}

    def is_retagging(self, changes: set[str]) -> bool:
        """One tag has gone from the whole account, and another may have come: it was deleted or renamed."""
        gone = self._gone(changes)
        rest = changes - gone
        return len(gone) == 1 and len(rest) <= 1 and all(each[0] == "+" for each in rest)

    def is_merging(self, alone: set[str], changes: set[str], bookmark: Bookmark) -> bool:
        """A tag has gone from the whole account, and the others that lost it had the one that this alone gained."""
        new, *more = alone
        if more or new[0] != "+":
            return False
        return any(
            (others := list(self._others(old, bookmark)))
            and all(new[1:] in labels(each.post).tags for each in others)
            and self.together([old], bookmark)
            for old in self._gone(changes)
        )

    def _gone(self, changes: set[str]) -> set[str]:
        if self._tags is None:
            return set()
        return {each for each in changes if each[0] == "-" and each[1:] not in self._tags}

    def together(self, changes: Iterable[str], bookmark: Bookmark) -> bool:
        """Whether one of these changes may have reached another bookmark at the same time."""
        at = bookmark.modified_at
        return any(
            self._is_noted(change)
            or any(
                at is None or other.modified_at is None or abs(other.modified_at - at) <= _SAME_SWEEP_SECONDS
                for other in self._others(change, bookmark)
            )
            for change in changes
        )

    def modified_with_others(self, at: float) -> bool:
        """As by an import, or a bulk edit that changed nothing.

        Two acts can fall in one whole second. A site with finer times gives a bulk edit the very same one.
        """
        reach, least = (1.0, 3) if at.is_integer() else (0.0, 2)
        return bisect_right(self._edited_at, at + reach) - bisect_left(self._edited_at, at - reach) >= least
