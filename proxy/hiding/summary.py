"""Hiding's part of a site's status."""

from dataclasses import dataclass

from proxy.hiding.work import Hiding, Progress
from proxy.store import journal
from proxy.store.database import Transaction


@dataclass(frozen=True, slots=True)
class Summary:
    refusal: str | None
    hidden: int
    pending: int
    caught: int
    progress: Progress | None


def summary(tx: Transaction, hiding: Hiding) -> Summary:
    hidden, pending = journal.count(tx, ["hidden"]), journal.count(tx, journal.PENDING)
    return Summary(hiding.refusal, hidden, pending, len(journal.unanswered(tx)), hiding.progress)
