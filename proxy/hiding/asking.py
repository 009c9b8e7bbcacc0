"""Writes the user's wishes into the journal, from which `work` carries them out."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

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
) -> tuple[list[int], list[Skip]]:
    copies, earlier = choosing.copies_of(tx, urls), defaultdict(list)
    for entry in journal.on_pages(tx, urls):
        earlier[entry.post.url].append(entry)
    ids, skipped = [], []
    for url in dict.fromkeys(urls):
        ours = earlier[url]
        # The latest wish stands. Whether one that was being restored is public yet, the site will show.
        undone = [(x, replace(x, state="hiding", detail="")) for x in ours if x.state in journal.TO_RESTORE]
        under_way = journal.move(tx, undone) + [entry for entry in ours if entry.state in journal.TO_HIDE]
        public = [each for each in copies[url] if each.post.public]
        if not public and not under_way:
            skipped.append(choosing.why_not(tx, url, copies[url]))
            continue
        journal.discard(tx, (each for each in ours if each.state in ("skipped", "restored", "released")))
        fresh = (
            Entry(
                x.post, "waiting", cause, tx.now, tuple(topics.get(url, ())), x.id, answered=cause == "chosen"
            )
            for x in public[len(under_way) :]
        )
        ids += [entry.id for entry in under_way] + journal.add(tx, fresh)
    return ids, skipped


def to_restore(tx: Transaction, urls: Collection[str], ids: Collection[int]) -> tuple[list[int], list[Skip]]:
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
            new = replace(entry, state="returning", detail="", answered=True)
            # One click on a caught bookmark publishes it as it now stands.
            moves.append((entry, replace(new, digest=None, modified_at=None) if entry.id in ids else new))
    journal.move(tx, moves)
    missing = named - {entry.post.url for entry in ours}
    return [entry.id for entry in ours], [choosing.not_ours(url, entries) for url in urls if url in missing]
