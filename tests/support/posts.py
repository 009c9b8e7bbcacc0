"""Bookmarks and ledger entries for tests of the rules."""

from dataclasses import replace

from profiles.posts import Post
from proxy.events import Bookmark
from proxy.store import bookmarks, ledger

MADE = 1000.0


def page(name, tags="jazz piano", id=None, made=MADE, modified=MADE, place=None, marks=(), **post):
    fields = {"title": name, "tags": tuple(tags.split()), "saved_at": made} | post
    return Bookmark(Post(f"https://example.org/{name}", **fields), id or name, modified, place, marks)


def entry_for(bookmark, state="posted", **fields):
    entry = ledger.Entry(bookmark.post, "feed", state, bookmark.id, MADE)
    return replace(entry, **{"modified_at": bookmark.modified_at, "place": bookmark.place, **fields})


def states(tx):
    return {entry.post.url.rpartition("/")[2]: entry.state for entry in ledger.entries(tx)}


def real(tx):
    return sorted((row.bookmark.post.title, *row.bookmark.post.tags) for row in bookmarks.everything(tx))
