"""The ledger as a file, with the journal, so that a new machine can still purge and unhide."""

from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, ConfigDict

from profiles.errors import TagveilError
from proxy.mirror.ownership import same_words
from proxy.store import bookmarks, journal, ledger, records
from proxy.store.database import Transaction


class LedgerFile(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    tagveil_ledger: Literal[1]
    url: str
    account: str | None
    decoys: list[ledger.Entry]
    hidden: list[journal.Entry] = []


def export_ledger(tx: Transaction, url: str) -> LedgerFile:
    kept = [entry for entry in ledger.entries(tx) if entry.state not in ledger.WAITING]
    return LedgerFile(
        tagveil_ledger=1,
        url=url,
        account=records.fact(tx, "account"),
        decoys=kept,
        hidden=journal.portable(journal.entries(tx)),
    )


def import_ledger(tx: Transaction, url: str, file: LedgerFile) -> int:
    """Add the entries for pages that this ledger has not sent. What we know first-hand stands."""
    if file.url != url:
        raise TagveilError(
            f"That ledger is for {file.url}, and this site is {url}. If the site has moved, change `url` in the file."
        )
    if records.fact(tx, "account") is None and file.account is not None:
        records.set_fact(tx, "account", file.account)
    added = journal.merge(tx, file.hidden)
    for entry in file.decoys:
        known = ledger.on_page(tx, entry.post.url)
        # A file must not be a way to have something posted.
        if entry.state in ledger.WAITING or any(each.sent_at or each.state == entry.state for each in known):
            continue
        ledger.save(tx, replace(entry, id=0, chosen=False))
        added += 1
        if entry.state == "posted":  # a sync on the new machine took it for a real bookmark
            rows = bookmarks.on_pages(tx, [entry.post.url])
            copies = [
                row for row in rows if same_words(bookmarks.without_words(entry.post), row.bookmark.post)
            ]
            bookmarks.remove(tx, copies[:1])
    return added
