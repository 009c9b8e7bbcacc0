"""The findings of an account, from the signs in the store and what the user has dismissed."""

from dataclasses import asdict

from profiles.findings.ranking import Dismissed, Finding, rank
from profiles.posts import Audience
from proxy.store import records, signs
from proxy.store.database import Transaction


def dismissed(tx: Transaction) -> Dismissed:
    return Dismissed(
        **{name: frozenset(each) for name, each in (records.fact(tx, "dismissed") or {}).items()}
    )


def dismiss(tx: Transaction, these: Dismissed, *, undo: bool = False) -> None:
    change = frozenset.difference if undo else frozenset.union
    now = {name: sorted(change(old, getattr(these, name))) for name, old in asdict(dismissed(tx)).items()}
    records.set_fact(tx, "dismissed", now)
    signs.note_change(tx)


def ranked(tx: Transaction, audience: Audience) -> list[Finding]:
    return rank(signs.seen_by(tx, audience), dismissed(tx), tx.now)
