"""Judges all the decoys together, since each is evidence of what swept over the others."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from profiles.posts import page_key
from proxy.events import Bookmark
from proxy.mirror import ownership
from proxy.mirror.ownership import Verdict
from proxy.mirror.sweeps import Sweeps
from proxy.store import bookmarks, ledger
from proxy.store.database import Transaction

type Lookups = Mapping[int, Sequence[Bookmark]]  # what the site holds on an entry's page, by the entry's id


def by_page(listing: Sequence[Bookmark]) -> defaultdict[str, list[Bookmark]]:
    pages = defaultdict(list)
    for bookmark in listing:
        pages[page_key(bookmark.post.url)].append(bookmark)
    return pages


def verdicts(
    tx: Transaction, listing: Sequence[Bookmark] | None, lookups: Lookups
) -> list[tuple[ledger.Entry, Verdict]]:
    """A lookup is exact, and outranks the listing. Without a listing, only what was looked up is judged."""
    entries = ledger.entries(tx, (*ledger.MAYBE_ON_SITE, *ledger.GONE, "changed"))
    pages = by_page(listing or ()) if entries else {}
    sightings = []
    for entry in entries:
        listed = pages.get(entry.page, [])
        if entry.id in lookups:
            sightings.append((entry, [_dated(found, listed) for found in lookups[entry.id]]))
        elif listing is not None:
            sightings.append((entry, listed))
    sightings = [(entry, _not_known_as_real(tx, entry, found)) for entry, found in sightings]
    judged = [(entry, ownership.judge(entry, found)) for entry, found in sightings]
    if listing is None or not any(
        verdict.kind == "unclear" or (verdict.kind == "another" and entry.state == "deleted")
        for entry, verdict in judged
    ):
        return judged
    pairs = [
        (Bookmark(entry.post, modified_at=entry.modified_at), verdict.bookmark)
        for entry, verdict in judged
        if verdict.bookmark and verdict.kind != "another" and entry.state != "changed"
    ]
    for row in bookmarks.everything(tx):
        url = row.bookmark.post.url
        same = [each for each in pages.get(page_key(url), ()) if each.post.url == url]
        if len(same) == 1:
            pairs.append((row.bookmark, same[0]))
    sweeps = Sweeps(pairs, listing)
    return [(entry, ownership.judge(entry, found, sweeps)) for entry, found in sightings]


def _dated(found: Bookmark, listed: Sequence[Bookmark]) -> Bookmark:
    """A form may not show the dates that an export does."""
    same = [each for each in listed if ownership.same_words(each.post, found.post)] or listed
    if len(same) != 1:
        return found
    post = replace(found.post, saved_at=found.post.saved_at or same[0].post.saved_at)
    return replace(found, post=post, modified_at=found.modified_at or same[0].modified_at)


def _not_known_as_real(tx: Transaction, entry: ledger.Entry, found: list[Bookmark]) -> list[Bookmark]:
    """Someone who saves a decoy's page may give it the decoy's very words."""
    if entry.state != "withdrawn" or not found:
        return found
    real = [row.bookmark.post for row in bookmarks.on_pages(tx, [entry.post.url])]
    return [each for each in found if not any(post.title == each.post.title for post in real)]


def settle(tx: Transaction, listing: Sequence[Bookmark] | None, lookups: Lookups) -> list[ledger.Entry]:
    """Write every verdict down. Return the entries whose state that changed."""
    after = [
        (entry, ownership.record(tx, entry, verdict)) for entry, verdict in verdicts(tx, listing, lookups)
    ]
    return [new for old, new in after if new.state != old.state]
