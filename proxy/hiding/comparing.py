"""Compares an entry of the journal with what the site holds, before a change and after it."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from profiles.posts import Post
from proxy.events import Bookmark
from proxy.mirror.sweeps import changes_in_words
from proxy.sites.hiding import Hider
from proxy.store import journal
from proxy.store.journal import Entry, digest

CHANGED = "It has been changed since it was hidden, so it stays private"


def pair(
    batch: Sequence[Entry], found: Sequence[Bookmark], public: bool
) -> list[tuple[Entry, Bookmark | None]]:
    """Give each entry its own copy of the URL."""
    left, pairs = defaultdict(list), []
    for each in found:
        left[each.post.url].append(each)
    for entry in sorted(batch, key=lambda each: each.digest is None):
        copies = left[entry.post.url]
        if entry.digest:  # we have seen it on the site, and no other copy will do
            copies = [each for each in copies if entry.may_be(each)]
        elif public:  # its date may be by our clock
            copies = [each for each in copies if entry.may_be(each, journal.SAVING_SECONDS)]
        held = max(
            copies,
            key=lambda each: (each.post.public != public, entry.may_be(each), each.post.saved_at or 0),
            default=None,
        )
        if held:
            left[entry.post.url].remove(held)
        pairs.append((entry, held))
    return pairs


def without_writing(entry: Entry, held: Bookmark | None, hider: Hider[Any]) -> Entry | None:
    """What becomes of an entry whose bookmark needs no change, or must have none."""
    if entry.state in journal.TO_HIDE:
        if held is None:
            return replace(entry, state="skipped", detail=journal.GONE)
        if held.post.public:
            return None
        if entry.state == "waiting":
            return replace(entry, state="skipped", detail="It was private already.")
        return replace(entry, state="hidden", modified_at=held.modified_at)  # our write landed unanswered
    if held is None:
        return replace(entry, state="deleted", detail=journal.GONE)
    if held.post.public:
        half_back = hider.several_places and entry.state == "restoring" and held.place != entry.place
        return None if half_back else replace(entry, state="restored")
    changes = [] if entry.anyway else _changes_since_hiding(entry, held, hider.private_place)
    return replace(entry, state="hidden", detail=f"{CHANGED}: {'; '.join(changes)}.") if changes else None


def _changes_since_hiding(entry: Entry, held: Bookmark, private_place: str | None) -> list[str]:
    changes = []
    if entry.digest not in (None, digest(held.post)):
        changes = changes_in_words(replace(entry.post, public=False), held.post) or ["its notes differ"]
    if private_place is not None and held.place != private_place:
        changes.append("it is in another collection")
    touched = None not in (entry.modified_at, held.modified_at) and entry.modified_at != held.modified_at
    if touched and not changes:
        changes.append("it has been saved or marked, with the same title, tags and notes")
    return changes


def old_values(before: Post, after: Post | None) -> str:
    """Empty if only the visibility differs. This is the user's one copy of what the site has lost."""
    parts = {
        f"its address was {before.url}": after is None,
        f"its title was “{before.title}”": after is None or _words(before.title) != _words(after.title),
        f"its tags were “{'”, “'.join(before.tags)}”": after is None or _tags(before) != _tags(after),
        f"its notes were “{before.notes}”": after is None or _words(before.notes) != _words(after.notes),
        f"its date was {time.ctime(before.saved_at)}": after is not None
        and before.saved_at != after.saved_at,
    }
    lost = [text for text, differs in parts.items() if differs]
    return f"More than its visibility changed on the site: {'; '.join(lost)}." if lost else ""


def _words(text: str) -> str:
    return digest(Post("", title=text))


def _tags(post: Post) -> tuple[str, int]:
    return digest(Post("", tags=post.tags)), len(post.tags)
