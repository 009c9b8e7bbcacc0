"""Writes of ours that the site may still be working on, and the user's saves that they could undo."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from profiles.posts import Post
from proxy.events import Bookmark


@dataclass(frozen=True, eq=False)
class Trace:
    url: str
    landed: Callable[[Sequence[Bookmark]], bool]  # tells from what the site holds at the URL
    since: float = field(default_factory=time.monotonic)


@dataclass(frozen=True, repr=False)  # it holds the words of notes, which stay in memory
class Overlapped:
    before: Post | None
    after: Post | None  # None if they deleted it


class Overlaps:
    def __init__(self, wake: Callable[[], None], *, loses_writes: bool) -> None:
        self._wake, self._loses_writes = wake, loses_writes
        self.writes: list[Trace] = []
        self.saves: dict[str, Overlapped] = {}  # by URL
        self.other_changes = False  # such as a rename, which cannot be repeated

    def unanswered(self, write: Trace) -> None:
        if self._loses_writes:
            self.writes.append(write)
            self._wake()

    def note_save(self, url: str, before: Post | None, after: Post | None) -> None:
        self.saves[url] = Overlapped(self.saves[url].before if url in self.saves else before, after)

    def forget(self, saves: Mapping[str, Overlapped]) -> None:
        self.saves = {url: save for url, save in self.saves.items() if saves.get(url) is not save}

    def note_other_change(self) -> None:
        self.other_changes = True

    def resolve(self, write: Trace) -> None:
        self.writes.remove(write)
        if not self.writes:
            self.saves, self.other_changes = {}, False
