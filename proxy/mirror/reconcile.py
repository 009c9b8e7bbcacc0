"""Compares the store with a listing of the account, from the site or from an export."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from profiles.posts import Post, page_key
from proxy.events import Bookmark, Survey
from proxy.mirror.ownership import is_backup_of, judge
from proxy.mirror.review import by_page
from proxy.mirror.sweeps import Labels, labels
from proxy.store import bookmarks, counts, journal, ledger, records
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


def adopt_listing(tx: Transaction, listing: Sequence[Bookmark], spare_since: float = math.inf) -> Changes:
    """Make the real bookmarks equal to a whole listing from the site, less the decoys.

    What the user saved after `spare_since` is newer than the listing, and stays.
    """
    pages, changes = by_page(listing), Changes()
    for entry in ledger.entries(tx, ledger.MAYBE_ON_SITE):
        verdict = judge(entry, pages[entry.page])
        if verdict.bookmark and (entry.state == "posted" or verdict.kind in ("ours", "unclear")):
            pages[entry.page].remove(verdict.bookmark)
            changes.decoys += 1

    rows: defaultdict[str, list[bookmarks.Row]] = defaultdict(list)
    for row in bookmarks.everything(tx):
        rows[row.bookmark.post.url].append(row)
    # A write of ours that landed late, as after a crash, is no sign of another device.
    ours = {(x.post.url, x.state == "restoring") for x in journal.entries(tx, ["hiding", "restoring"])}
    added, updated = [], []
    for bookmark in (each for page in pages.values() for each in page):
        same_url = rows[bookmark.post.url]
        if not same_url:
            added.append(bookmark)
            continue
        row = next(
            (each for each in same_url if labels(each.bookmark.post) == labels(bookmark.post)), same_url[0]
        )
        same_url.remove(row)
        old = row.bookmark
        if row.changed_at >= spare_since:
            continue
        if labels(old.post) != labels(bookmark.post):
            same_tags = labels(old.post).tags == labels(bookmark.post).tags
            changes.changed += not (same_tags and (old.post.url, bookmark.post.public) in ours)
            updated.append((row, bookmark))
            continue
        changes.unchanged += 1
        dated = old.post.saved_at is not None or bookmark.post.saved_at is None
        if bookmark.id not in (None, old.id) or not dated or bookmarks.has_other_words(row, bookmark.post):
            updated.append((row, bookmark))
    missing = [row for same_url in rows.values() for row in same_url if row.changed_at < spare_since]
    if moved := _readdressed(missing, added):
        arrivals = set(moved.values())
        updated += [(row, moved[row.key]) for row in missing if row.key in moved]
        missing = [row for row in missing if row.key not in moved]
        added = [each for each in added if each not in arrivals]
        changes.changed += len(moved)
    bookmarks.remove(tx, missing)
    bookmarks.update(tx, updated)
    if listing and listing[0].id is None:  # a restored backup may have dealt them out again
        bookmarks.forget_ids(tx)
    are_news = records.fact(tx, "synced_at") is not None
    bookmarks.add(tx, added, arrived=are_news)
    if added and are_news:
        records.set_fact(tx, "last_bookmark_at", tx.now)
    changes.added, changes.removed = len(added), len(missing)
    changes.newest_added_at = max((each.post.saved_at or 0 for each in added), default=0)
    if spare_since == math.inf:
        journal.note_deletions(tx)
    records.set_fact(tx, "synced_at", tx.now)
    return changes


def _readdressed(missing: Sequence[bookmarks.Row], added: Sequence[Bookmark]) -> dict[int, Bookmark]:
    """By the row's key, private ones that have a new address. Taken for new, a hidden one could stay public."""
    by_title = {(each.post.saved_at, each.post.title): each for each in added}
    by_id = {(each.post.saved_at, each.id): each for each in added}
    keys: dict[Bookmark, int] = {}
    for row in missing:
        old, date = row.bookmark, row.bookmark.post.saved_at
        if old.post.public or date is None:
            continue
        new = by_title.get((date, old.post.title))
        if old.id and date < int(row.changed_at):  # or the id may have been reused within that second
            new = by_id.get((date, old.id)) or new
        if new and (old.id == new.id or None in (old.id, new.id)):
            keys[new] = row.key
    return {key: new for new, key in keys.items()}


def merge_export(tx: Transaction, posts: Collection[Post], exported_at: float, changes: Changes) -> None:
    """Add part of an export. It may be old or partial, so it removes nothing and yields to what is newer."""
    rows = {row.bookmark.post.url: row for row in bookmarks.on_pages(tx, [post.url for post in posts])}
    decoys = defaultdict(list)
    for entry in ledger.entries(tx, ledger.EVER_SENT):
        decoys[page_key(entry.post.url)].append(entry)
    added, updated = [], []
    for post in posts:
        row, entries = rows.get(post.url), decoys[page_key(post.url)]
        if any(_is_decoy(entry, post, known=row is not None) for entry in entries):
            changes.decoys += 1
        elif row is None:
            added.append(Bookmark(post))
        elif row.changed_at <= exported_at and _differs(row.bookmark.post, post):
            updated.append((row, Bookmark(post)))
        else:
            changes.unchanged += 1
    bookmarks.update(tx, updated)
    bookmarks.add(tx, added)
    changes.added += len(added)
    changes.changed += len(updated)


def _differs(old: Post, new: Post) -> bool:
    return labels(old) != labels(new) or new.title.split() not in ([], old.title.split())


def _is_decoy(entry: ledger.Entry, post: Post, *, known: bool) -> bool:
    if entry.state == "posted" and not known:
        return True  # even if the file has it from before a rename; only the site can say that it was edited
    return is_backup_of(entry, post) and (entry.state not in ledger.AS_REAL or known)


def explains(tx: Transaction, survey: Survey) -> bool:
    """Whether the store accounts for everything that a quick look at the site showed."""
    if survey.total not in (None, counts.on_site(tx)):
        return False
    # A note's address differs from page to page.
    newest = [each.post for each in survey.newest if each.post.url.startswith(("http://", "https://"))]
    urls = [post.url for post in newest]
    known = [row.bookmark.post for row in bookmarks.on_pages(tx, urls)]
    known += [entry.post for entry in ledger.on_pages(tx, urls) if entry.state == "posted"]
    return set(map(_outline, newest)) <= set(map(_outline, known))


def _outline(post: Post) -> tuple[str, Labels]:
    return page_key(post.url), labels(post)
