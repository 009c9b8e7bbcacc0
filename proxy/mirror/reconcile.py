"""Compares the store with a listing of the account, from the site or from an export."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from profiles.posts import Post, page_key
from proxy.events import Bookmark, Survey
from proxy.mirror.ownership import as_posted, ours_among, same_words
from proxy.store import bookmarks, counts, ledger, records
from proxy.store.database import Transaction


@dataclass
class Changes:
    added: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0
    decoys: int = 0
    newest_added_at: float = 0.0

    @property
    def differences(self) -> int:
        return self.added + self.changed + self.removed


def _gist(post: Post) -> tuple[frozenset[str], bool]:
    # Exports join tags with commas, and forms with spaces, so a tag that holds one comes back in pieces.
    return frozenset(re.split(r"[,\s]+", " ".join(post.tag_keys).strip(", "))), post.public


def by_page(listing: Sequence[Bookmark]) -> defaultdict[str, list[Bookmark]]:
    pages = defaultdict(list)
    for bookmark in listing:
        pages[page_key(bookmark.post.url)].append(bookmark)
    return pages


def doubtful_decoys(tx: Transaction, listing: Sequence[Bookmark]) -> list[ledger.Entry]:
    """Posted decoys that the listing lacks or shows changed. Listings can be inexact, so look these up."""
    pages = by_page(listing)
    return [
        entry
        for entry in ledger.entries(tx, ["posted"])
        if not ours_among(entry, pages[page_key(entry.post.url)])
    ]


def adopt_listing(tx: Transaction, listing: Sequence[Bookmark], spare_since: float = math.inf) -> Changes:
    """Make the store equal to a whole listing from the site. Doubtful decoys must have been settled.

    What the user saved after `spare_since` is newer than the listing, and stays.
    """
    pages, changes = by_page(listing), Changes()
    for entry in ledger.entries(tx, (*ledger.MAYBE_ON_SITE, "deleted")):
        candidates = pages[page_key(entry.post.url)]
        found = ours_among(entry, candidates)
        if found:
            if (confirmed := as_posted(entry, found)) != entry:
                ledger.save(tx, confirmed)
        elif entry.state == "posted":  # a lookup has vouched for it
            found = next((each for each in candidates if each.id in (None, entry.remote_id)), None)
        if found:
            candidates.remove(found)
            changes.decoys += 1

    rows: defaultdict[str, list[bookmarks.Row]] = defaultdict(list)
    for row in bookmarks.everything(tx):
        rows[row.bookmark.post.url].append(row)
    added, updated = [], []
    for bookmark in (each for page in pages.values() for each in page):
        same_url = rows[bookmark.post.url]
        if not same_url:
            added.append(bookmark)
            continue
        row = next(
            (each for each in same_url if _gist(each.bookmark.post) == _gist(bookmark.post)), same_url[0]
        )
        same_url.remove(row)
        old = row.bookmark
        if row.changed_at >= spare_since:
            continue
        if _gist(old.post) != _gist(bookmark.post):
            changes.changed += 1
            updated.append((row, bookmark))
            continue
        changes.unchanged += 1
        dated = old.post.saved_at is not None or bookmark.post.saved_at is None
        if bookmark.id not in (None, old.id) or not dated:
            updated.append((row, bookmark))
    missing = [row for same_url in rows.values() for row in same_url if row.changed_at < spare_since]
    bookmarks.remove(tx, missing)
    bookmarks.update(tx, updated)
    bookmarks.add(tx, added)
    changes.added, changes.removed = len(added), len(missing)
    changes.newest_added_at = max((each.post.saved_at or 0 for each in added), default=0)
    records.set_fact(tx, "synced_at", tx.now)
    return changes


def merge_export(tx: Transaction, posts: Collection[Post], exported_at: float, changes: Changes) -> None:
    """Add part of an export. It may be old or partial, so it removes nothing and yields to what is newer."""
    rows = {row.bookmark.post.url: row for row in bookmarks.on_pages(tx, [post.url for post in posts])}
    decoys = defaultdict(list)
    for entry in ledger.entries(tx, (*ledger.MAYBE_ON_SITE, "deleted", "withdrawn", "adopted")):
        decoys[page_key(entry.post.url)].append(entry)
    added, updated = [], []
    for post in posts:
        row, entries = rows.get(post.url), decoys[page_key(post.url)]
        if any(_is_decoy(entry, post, known=row is not None) for entry in entries):
            changes.decoys += 1
        elif row is None:
            added.append(Bookmark(post))
        elif _gist(row.bookmark.post) != _gist(post) and row.changed_at <= exported_at:
            updated.append((row, Bookmark(post)))
        else:
            changes.unchanged += 1
    bookmarks.update(tx, updated)
    bookmarks.add(tx, added)
    changes.added += len(added)
    changes.changed += len(updated)


def _is_decoy(entry: ledger.Entry, post: Post, *, known: bool) -> bool:
    if entry.state == "posted" and not known:
        return True  # even if the file has it from before a rename; only the site can say that it was edited
    return same_words(entry.post, post) and (entry.state != "adopted" or known)


def explains(tx: Transaction, survey: Survey) -> bool:
    """Whether the store accounts for everything that a quick look at the site showed."""
    held = counts.totals(tx, "real", "operator").posts + counts.totals(tx, "decoy", "operator").posts
    if survey.total not in (None, held):
        return False
    for bookmark in survey.newest:
        url = bookmark.post.url
        if not url.startswith(("http://", "https://")):
            continue  # a note, whose address differs from page to page
        known = [row.bookmark.post for row in bookmarks.on_pages(tx, [url])]
        known += [entry.post for entry in ledger.on_page(tx, url) if entry.state == "posted"]
        if _gist(bookmark.post) not in map(_gist, known):
            return False
    return True
