"""Tells whether a bookmark on the site is one of our decoys. In doubt, it is the user's."""

from collections.abc import Iterable
from dataclasses import replace

from profiles.posts import Post, page_key
from proxy.events import Bookmark
from proxy.store.ledger import UNSURE, Entry

_SAME_MOMENT = 5.0


def _text(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def same_words(ours: Post, theirs: Post) -> bool:
    """Equal, but for what a site or an export changes unasked: letter case of tags, their order, white space."""
    return (
        page_key(ours.url) == page_key(theirs.url)
        and ours.title.split() == theirs.title.split()
        and ours.notes.split() == theirs.notes.split()
        and set(ours.tag_keys) == set(theirs.tag_keys)
    )


def is_ours(entry: Entry, bookmark: Bookmark) -> bool:
    ours, theirs = entry.post, bookmark.post
    if entry.state in UNSURE:
        # We never saw how the site stored it, but the page was free a moment before we sent these words.
        return same_words(ours, theirs)
    unchanged = (
        ours.url == theirs.url
        and _text(ours.title) == _text(theirs.title)
        and _text(ours.notes) == _text(theirs.notes)
        and set(ours.tag_keys) == set(theirs.tag_keys)
        and ours.public == theirs.public
    )
    same_moment = None
    if ours.saved_at is not None and theirs.saved_at is not None:
        same_moment = abs(ours.saved_at - theirs.saved_at) <= _SAME_MOMENT
    if entry.state == "posted":
        # A restored backup gives new ids and keeps the dates.
        same_id = entry.remote_id is None or bookmark.id in (None, entry.remote_id)
        return unchanged and (same_id or bool(same_moment))
    return entry.state == "deleted" and unchanged and bool(same_moment)


def ours_among(entry: Entry, bookmarks: Iterable[Bookmark]) -> Bookmark | None:
    """Of several that could be ours, the one with our id."""
    matches = [bookmark for bookmark in bookmarks if is_ours(entry, bookmark)]
    return min(matches, key=lambda bookmark: bookmark.id != entry.remote_id, default=None)


def as_posted(entry: Entry, stored: Bookmark) -> Entry:
    post = replace(stored.post, saved_at=stored.post.saved_at or entry.post.saved_at)
    # A decoy that comes back from a backup has a new id, which a listing may not give.
    remote_id = stored.id or (entry.remote_id if entry.state == "posted" else None)
    return replace(entry, post=post, remote_id=remote_id, state="posted", detail="")
