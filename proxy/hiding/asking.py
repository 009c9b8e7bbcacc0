"""Writes the user's wishes into the journal, from which `work` carries them out."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

from profiles.errors import TagveilError
from profiles.findings.topics import Topic
from proxy.hiding import choosing
from proxy.hiding.choosing import Skip
from proxy.store import journal
from proxy.store.database import Transaction
from proxy.store.journal import Entry


def to_hide(
    tx: Transaction,
    urls: Collection[str],
    topics: Mapping[str, Collection[Topic]],
    cause: journal.Cause = "chosen",
    hide: int | None = None,
) -> tuple[list[int], list[Skip]]:
    copies, earlier = choosing.copies_of(tx, urls), defaultdict(list)
    for entry in journal.on_pages(tx, urls):
        earlier[entry.post.url].append(entry)
    ids, skipped = [], []
    for url in dict.fromkeys(urls):
        ours = earlier[url]
        # The latest wish stands. Whether one that was being restored is public yet, the site will show.
        undone = [
            (x, replace(x, state="hiding", detail="", hide=hide))
            for x in ours
            if x.state in journal.TO_RESTORE
        ]
        joined = [(x, replace(x, hide=hide or x.hide)) for x in ours if x.state in journal.TO_HIDE]
        under_way = journal.move(tx, undone + joined)
        public = [each for each in copies[url] if each.post.public]
        if not public and not under_way:
            skipped.append(choosing.why_not(tx, url, copies[url]))
            continue
        journal.discard(tx, (each for each in ours if each.state in ("skipped", "restored", "deleted")))
        wish = partial(Entry, state="waiting", cause=cause, at=tx.now, answered=cause == "chosen", hide=hide)
        fresh = (
            wish(x.post, topics=tuple(topics.get(url, ())), remote_id=x.id) for x in public[len(under_way) :]
        )
        ids += [entry.id for entry in under_way] + journal.add(tx, fresh)
    return ids, skipped


def to_restore(
    tx: Transaction, urls: Collection[str], ids: Collection[int], *, anyway: bool
) -> tuple[list[int], list[Skip]]:
    """`anyway` publishes them as they now stand, whatever has changed since they were hidden."""
    named = set(urls)
    entries = [each for each in journal.on_pages(tx, urls) if each.post.url in named] + journal.with_ids(
        tx, ids
    )
    ours = [each for each in entries if each.state in choosing.OURS]
    if ids and not ours:
        raise TagveilError("That bookmark is not being kept private any more, so nothing was changed.")
    moves = []
    for entry in ours:
        if entry.state == "waiting":
            moves.append((entry, replace(entry, state="restored", detail="It was never hidden.")))
        elif entry.state in ("hiding", "hidden"):
            moves.append((entry, replace(entry, state="returning", detail="", answered=True, anyway=anyway)))
    journal.move(tx, moves)
    missing = named - {entry.post.url for entry in ours}
    return [entry.id for entry in ours], [choosing.not_ours(url, entries) for url in urls if url in missing]


def drop_unsent(tx: Transaction, why: str) -> int:
    """Only what the user asked for. A save that their rules keep private is still to be hidden."""
    moves = [
        (each, replace(each, state="skipped" if each.state == "waiting" else "hidden", detail=why))
        for each in journal.entries(tx, ["waiting", "returning"])
        if each.answered
    ]
    return len(journal.move(tx, moves))
