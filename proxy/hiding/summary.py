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
    still_public: int  # saves that should have been made private, and could not be
    progress: Progress | None
    takes_down: bool
    seconds_left: float | None  # for those that are pending


def summary(tx: Transaction, hiding: Hiding, takes_down: bool) -> Summary:
    down, up = journal.count(tx, journal.TO_HIDE), journal.count(tx, journal.TO_RESTORE)
    busy = (down or up) and not hiding.refusal
    return Summary(
        refusal=hiding.refusal,
        hidden=journal.count(tx, ["hidden"]),
        pending=down + up,
        caught=len(journal.unanswered(tx)),
        still_public=len(journal.still_public(tx)),
        progress=hiding.progress,
        takes_down=takes_down,
        seconds_left=hiding.hider().seconds_for(down + up, public=up > down) if busy else None,
    )
