"""Writes of ours that the site may still be working on, and the user's saves that they could undo."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from profiles.posts import Post
from proxy.events import Bookmark

type Landed = Callable[[Sequence[Bookmark]], bool]


@dataclass(frozen=True)
class Unanswered:
    url: str
    landed: Landed  # tells from what the site holds at the URL
    since: float


@dataclass(frozen=True, repr=False)  # it holds the words of notes, which stay in memory
class Overlapped:
    before: Post | None
    after: Post | None  # None if they deleted it


class Overlaps:
    def __init__(self, wake: Callable[[], None], *, loses_writes: bool) -> None:
        self._wake, self._loses_writes = wake, loses_writes
        self.writes: list[Unanswered] = []
        self.saves: dict[str, Overlapped] = {}  # by URL
        self.other_changes = False  # such as a rename, which cannot be repeated

    def unanswered(self, url: str, landed: Landed) -> None:
        if self._loses_writes:
            self.writes.append(Unanswered(url, landed, time.monotonic()))
            self._wake()

    def note_save(self, url: str, before: Post | None, after: Post | None) -> None:
        self.saves[url] = Overlapped(self.saves[url].before if url in self.saves else before, after)

    def note_other_change(self) -> None:
        self.other_changes = True

    def resolve(self, write: Unanswered) -> None:
        self.writes.remove(write)
        if not self.writes:
            self.saves, self.other_changes = {}, False
