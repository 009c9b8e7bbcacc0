"""What the user asks for and waits on: sending, deleting and purging decoys."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from forgery.account import Rest
from profiles.errors import TagveilError
from proxy.decoys import posting, removal
from proxy.decoys.planner import Planner
from proxy.errors import ChallengeError, InterruptedByUserError, LoggedOutError, RateLimitError, SiteError
from proxy.live.site import LiveSite
from proxy.live.state import Purging
from proxy.mirror.ownership import SAVED_YOURSELF
from proxy.store import bookmarks, ledger, records
from proxy.store.database import Transaction
from proxy.sync import lookup
from proxy.sync.writing import patiently, sync_now, take_turn

_UNCLEAR = (
    "It has been changed, and without the site's history Tagveil cannot tell whether every bookmark was. "
    "Try again in a few minutes, or add --changed to delete it anyway."
)


@dataclass
class Outcome:
    done: int = 0
    skipped: list[ledger.Entry] = field(default_factory=list)
    message: str = ""
    failed: bool = False  # it stopped short, for the reason in the message
    changed: int = 0  # decoys that are still on the site, until the user says whose they are


@contextmanager
def _job(live: LiveSite) -> Iterator[Outcome]:
    """An error ends the job and goes into its outcome, with what was done by then."""
    outcome = Outcome()
    try:
        yield outcome
    except TagveilError as error:
        outcome.message, outcome.failed = str(error), not isinstance(error, posting.DailyCapError)
    finally:
        live.health.show_activity(None)
        live.schedule.wake()


async def send(live: LiveSite, planner: Planner) -> Outcome:
    """Post all that is owed or accepted, without the usual pacing."""
    posting.check_allowed(live)
    await live.connection.login()
    with _job(live) as outcome:
        while not isinstance(
            result := await patiently(live, partial(posting.post_next, live, planner, attended=True)), Rest
        ):
            if result.state == "posted":
                outcome.done += 1
            else:
                outcome.skipped.append(result)
            if result.state == "unconfirmed":
                raise TagveilError("The site took a decoy and did not store it. Check that it works.")
            live.health.show_activity(f"Posted {outcome.done} so far")
        outcome.message = result.message
    return outcome


async def _remove(
    live: LiveSite, entry: ledger.Entry, changed: bool, surveying: bool
) -> removal.Removal | None:
    write = removal.Removal(live, entry, even_if_changed=changed)
    return write if await take_turn(write, surveying=surveying) else None


async def delete(
    live: LiveSite, entries: Sequence[ledger.Entry], *, changed: bool = False, surveying: bool = True
) -> Outcome:
    """A changed or kept decoy among the entries is deleted too. `changed` covers those that we cannot judge."""
    with _job(live) as outcome:
        for position, entry in enumerate(entries):
            live.health.show_activity(f"Deleting decoy {position + 1} of {len(entries)}")
            if live.health.purging:
                live.health.show_purge(Purging(position, len(entries)))
            write = await patiently(live, partial(_remove, live, entry, changed, surveying))
            after = write.entry
            if write.deleted:
                outcome.done += 1
            elif after.state == "posted":
                outcome.skipped.append(replace(after, detail=_UNCLEAR))
                outcome.message, outcome.failed = f"Some decoys are still there. {_UNCLEAR}", True
            elif after.state != "unconfirmed":
                outcome.skipped.append(after)
    return outcome


async def purge(live: LiveSite, *, changed: bool = False) -> Outcome:
    """The site must already be in watch mode. `skipped` names every page of ours that is still on it."""
    live.health.show_purge(Purging(0, len(live.store.decoy_pages)))
    try:
        outcome = await _purge(live, changed)
    finally:
        live.health.show_purge(None)
    outcome.changed = sum(entry.state == "changed" for entry in outcome.skipped)
    if outcome.changed and not outcome.failed:
        left = "1 changed decoy is" if outcome.changed == 1 else f"{outcome.changed:,} changed decoys are"
        outcome.message = f"{left} still on the site."
    return outcome


async def _purge(live: LiveSite, changed: bool) -> Outcome:
    async with live.work_lock:  # a decoy that was on its way has now landed or given way
        before = await live.store.read(partial(ledger.entries, states=ledger.EVER_SENT))
    states: Sequence[ledger.State] = (*ledger.MAYBE_ON_SITE, "changed") if changed else ledger.MAYBE_ON_SITE
    on_site = {entry.id for entry in before if entry.state in states}
    if on_site or (before and live.connection.usable_logins()):
        await live.store.write(partial(records.set_fact, name="purging", value=True))
        await live.connection.login()
        synced = await _catch_up(live, [entry for entry in before if entry.state in ledger.GONE])
        entries = await live.store.read(partial(ledger.entries, states=states))
        outcome = await delete(live, entries, changed=changed, surveying=synced)
    else:
        outcome = Outcome(message="The site was not checked, for want of a login." if before else "")
    noted = {entry.id: entry for entry in outcome.skipped}
    outcome.skipped = await live.store.read(partial(_left, noted=noted, believed_there=on_site))
    await live.store.write(partial(records.set_fact, name="purging", value=outcome.failed))
    return outcome


async def _catch_up(live: LiveSite, gone: Sequence[ledger.Entry]) -> bool:
    """A restored backup may have brought decoys back. Return whether the history could be read."""

    async def look_them_up() -> bool:
        async with live.work_lock, live.connection.session() as client:
            await lookup.review_all(live, client, None, gone)
        return True

    try:
        await sync_now(live)
    except RateLimitError:  # on a history that may be read only rarely; each decoy is looked up anyway
        return False
    except (LoggedOutError, ChallengeError, InterruptedByUserError):
        raise
    except SiteError:
        await patiently(live, look_them_up)
        return False
    return True


def _left(
    tx: Transaction, noted: Mapping[int, ledger.Entry], believed_there: Container[int]
) -> list[ledger.Entry]:
    """Those that this purge did not delete, each with the reason."""
    left = []
    for entry in ledger.entries(tx, ledger.EVER_SENT):
        if entry.id in noted:
            left.append(noted[entry.id])
        elif entry.state in ("posted", "sending"):
            left.append(replace(entry, detail="The purge stopped before it."))
        elif entry.state == "changed":
            left.append(entry)
        elif bookmarks.on_pages(tx, [entry.post.url]):
            left.append(entry if entry.state == "adopted" else replace(entry, detail=SAVED_YOURSELF))
        elif entry.id in believed_there and entry.state not in ("unconfirmed", "dropped") and entry.detail:
            left.append(entry)  # it had gone already
    return left
