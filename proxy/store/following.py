"""Keeps the journal true as bookmarks enter, leave and change in our copy of the account."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import batched
from typing import NamedTuple

from profiles.posts import Post, page_key
from proxy.events import Bookmark
from proxy.problems import Alert
from proxy.store import journal
from proxy.store.database import Transaction, row_post
from proxy.store.journal import SAVING_SECONDS, Entry
from proxy.store.schema import bookmarks

_PUBLISHED = "You made it public."


class Change(NamedTuple):
    old: Bookmark | None
    new: Bookmark | None
    reworded: bool = False  # its title, tags or notes are not what they were


def follow(tx: Transaction, changes: Sequence[Change]) -> None:
    """Our copy already has these changes."""
    urls = {each.post.url for change in changes for each in (change.old, change.new) if each}
    ours = [x for x in journal.on_pages(tx, urls) if x.state in ("hidden", "deleted") and x.post.url in urls]
    if ours:
        _follow_hidden(tx, ours, changes)
    _confirm_caught(tx, [change.new for change in changes if change.new])


def _follow_hidden(tx: Transaction, entries: Sequence[Entry], changes: Sequence[Change]) -> None:
    arrivals = {change.new.post.url: change for change in changes if change.new}
    readdressed = [(old, new) for old, new, _ in changes if old and new and old.post.url != new.post.url]
    held = _held(tx, {entry.post.url for entry in entries} | {new.post.url for _, new in readdressed})
    for was in sorted(entries, key=lambda each: each.state != "hidden"):
        url = next((new.post.url for old, new in readdressed if _is(was, old)), was.post.url)
        entry = replace(was, post=replace(was.post, url=url))
        copies = [each for each in held[url] if _is(entry, each)]
        found = max(copies, key=lambda each: (each.id == entry.remote_id, not each.post.public), default=None)
        if found is None and url in arrivals:  # the user has saved the page afresh
            journal.discard(tx, [was])
            continue
        if found is None:
            entry = replace(entry, state="deleted", detail=journal.GONE)
        else:
            held[url].remove(found)
            entry = replace(entry, remote_id=found.id or entry.remote_id)
            if not found.post.public and was.state == "deleted":
                entry = replace(entry, state="hidden", detail="")
            elif found.post.public and url in arrivals:
                entry = _now_public(tx, entry, arrivals[url])
        if entry != was:
            journal.move(tx, [(was, entry)])


def _held(tx: Transaction, urls: Collection[str]) -> defaultdict[str, list[Bookmark]]:
    held = defaultdict(list)
    for pages in batched(set(map(page_key, urls)), 2000):
        for row in tx.sql.execute(
            bookmarks.select().where(bookmarks.c.site == tx.site, bookmarks.c.page.in_(pages))
        ):
            held[row.url].append(Bookmark(row_post(row), row.remote_id))
    return held


def _is(entry: Entry, other: Bookmark) -> bool:
    """A restored backup deals out new ids, and keeps the dates and titles."""
    ours, theirs = entry.post, other.post
    restored = (ours.url, ours.title, ours.saved_at) == (theirs.url, theirs.title, theirs.saved_at)
    if restored or entry.state == "deleted":
        return restored
    return entry.may_be(other) if entry.digest else entry.may_be(other, SAVING_SECONDS)


def _now_public(tx: Transaction, entry: Entry, change: Change) -> Entry:
    """Only a change of visibility alone means "publish". An app that edits a bookmark can send a stale flag."""
    old, new, reworded = change
    assert new is not None
    edited = reworded and entry.digest != journal.digest(new.post)
    readdressed = old is not None and old.post.url != new.post.url
    # By a restored backup, or by a slow save that wrote back all that it had read before we hid this one.
    put_back = (new.modified_at or new.written_at or math.inf) < (entry.modified_at or 0)
    if not (edited or readdressed or put_back or entry.state == "deleted"):
        return replace(entry, state="restored", detail=_PUBLISHED)
    why = "public again by an edit, a slow save or a restored backup. Tagveil is making"
    way_out = f"private again. To publish, change only the visibility, or see `tagveil hidden {tx.site}`."
    tx.alerts.append(
        Alert(
            f"{tx.site}: A hidden bookmark was made {why} it {way_out}",
            f"{tx.site}: {{count}} hidden bookmarks were made {why} them {way_out}",
            tx.site,
            "hidden",
        )
    )
    return replace(entry, state="hiding", answered=False, detail=journal.EXPOSED)


def _confirm_caught(tx: Transaction, stored: Sequence[Bookmark]) -> None:
    # A note, or an address with no scheme, has its real address only after a sync.
    private = [each for each in stored if not each.post.public and re.match(r"/|\w+:", each.post.url)]
    for entry in journal.entries(tx, ["catching"]) if private else ():
        alike = (each for each in private if _is_save_of(entry, each.post))
        saved = max(alike, key=lambda x: (x.post.url == entry.post.url, x.post.saved_at or 0), default=None)
        if saved is None:
            continue
        private.remove(saved)
        earlier = journal.on_pages(tx, [saved.post.url])
        journal.discard(
            tx, (x for x in earlier if x.state == "deleted" or (x.state == "hidden" and x.may_be(saved)))
        )
        journal.move(tx, [(entry, replace(entry, state="hidden", post=saved.post, remote_id=saved.id))])
        tx.alerts.append(journal.caught_alert(tx.site, entry.cause))


def _is_save_of(entry: Entry, post: Post) -> bool:
    """A site may give a note an address, complete one that has no scheme, or take fields out of its query."""
    sent = entry.post
    if page_key(sent.url) == page_key(post.url):
        return True
    tidied = post.url.partition("?")[0].endswith(sent.url.partition("?")[0])
    recent = abs((post.saved_at or 0) - entry.at) < SAVING_SECONDS
    return tidied and recent and sent.title in ("", post.title) and sent.tag_keys == post.tag_keys
