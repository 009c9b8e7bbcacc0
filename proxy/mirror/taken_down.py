"""Keeps the journal in step with the vault, which outlasts it."""

from collections.abc import Sequence
from dataclasses import replace

from proxy.events import Bookmark
from proxy.store import journal
from proxy.store.database import Transaction


def adopt(tx: Transaction, listing: Sequence[Bookmark]) -> None:
    """On a site where nothing is private, each private post is in the vault, and so can be put back."""
    down = {each.post.url: each for each in listing if not each.post.public}
    entries = [entry for entry in journal.on_pages(tx, down) if entry.post.url in down]
    known = {entry.post.url for entry in entries if entry.state in ("hiding", "hidden", *journal.TO_RESTORE)}
    journal.discard(tx, (entry for entry in entries if entry.post.url not in known))
    found = (each for url, each in down.items() if url not in known)
    journal.add(
        tx,
        (
            journal.Entry(replace(x.post, public=True), "hidden", "chosen", tx.now, remote_id=x.id)
            for x in found
        ),
    )
