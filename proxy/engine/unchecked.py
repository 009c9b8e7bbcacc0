"""Notices when new saves are going unchecked although the user expects some to be kept private."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from forgery.timing import DAY
from profiles.phrases import when
from proxy.live.site import LiveSite
from proxy.problems import Alert
from proxy.store import records
from proxy.store.database import StoreError, Transaction

type Cause = Literal["stopped", "off", "challenged", "token", "no_login", "failing"]

# What the scheduler and the scan call their failures.
SYNCING, SCANNING = "syncing", "reading your bookmarks for findings"

_BLIP_SECONDS = 120  # a site that fails for less than this is not worth a warning on the phone
_REASONS: dict[Cause, str] = {
    "stopped": "Tagveil is not running. Start it with `tagveil run`.",
    "off": "The site is switched off in Tagveil.",
    "challenged": "The site asks for proof that you are human.",
    "token": "Tagveil cannot use the site's API token. Give it a new one.",
    "no_login": "Tagveil has no login, so it misses any save that does not pass through it. "
    "Give it the site's API token.",
    "failing": "Tagveil keeps failing to check them.",
}


@dataclass(frozen=True, slots=True)
class Unchecked:
    since: float
    cause: Cause
    text: str


def _is_expected(live: LiveSite) -> bool:
    return live.guard.active and live.settings.own and live.hider is not None


def _cause(live: LiveSite) -> Cause | None:
    if not _is_expected(live):
        return None
    if not live.services.serving:
        return "stopped"
    if live.settings.mode == "off":
        return "off"
    if live.connection.challenged:
        return "challenged"
    if not live.connection.usable_logins():
        return "token" if "token" in live.health else "no_login"
    return "failing" if SYNCING in live.health or SCANNING in live.health else None


def _last_sign_of_life(tx: Transaction) -> float:
    """After a crash, the gap began at some time since then."""
    return float(records.fact(tx, "synced_at") or tx.now)


def current(tx: Transaction, live: LiveSite) -> Unchecked | None:
    cause = _cause(live)
    if cause is None:
        return None
    since = (records.fact(tx, "unchecked") or {}).get("since") or _last_sign_of_life(tx)
    text = f"Saves on {live.name} have been going unchecked since {when(since)}, and may be public."
    text += f" {_REASONS[cause]}"
    if cause == "no_login" and live.settings.lends_logins:
        text += " Or open the site in a browser that uses Tagveil."
    return Unchecked(since, cause, text)


class Lookout:
    """Keeps the time at which the gap began, and warns once for each."""

    def __init__(self, live: LiveSite) -> None:
        self._live = live
        self._has_looked = False
        self._settled = False  # there is no gap, and the store knows it
        self._told_no_login_at = -DAY

    async def look(self) -> None:
        live = self._live
        with suppress(StoreError):  # the scheduler meets the same fault, and reports it
            if _cause(live) is not None:
                self._settled = False
                await live.store.write(self._note_gap)
            elif not self._settled and not (_is_expected(live) and live.freshness.stale_since is not None):
                await live.store.write(_end_gap)
                self._settled = self._has_looked = True

    def _note_gap(self, tx: Transaction) -> None:
        stored = records.fact(tx, "unchecked")
        gap = stored or {"since": tx.now if self._has_looked else _last_sign_of_life(tx)}
        if gap != stored:
            records.set_fact(tx, "unchecked", gap)
        now = current(tx, self._live)
        if now is None or gap.get("told") == now.cause:
            return
        being_set_up = now.cause == "no_login" and records.fact(tx, "synced_at") is None
        if being_set_up or not self._is_news(now, tx.now):
            return
        records.set_fact(tx, "unchecked", gap | {"told": now.cause})
        tx.alerts.append(Alert(now.text, site=tx.site))

    def _is_news(self, gap: Unchecked, now: float) -> bool:
        if gap.cause == "failing":
            return now - gap.since >= _BLIP_SECONDS
        if gap.cause == "no_login":  # a browser's login lapses whenever the user is away for an hour
            if now - self._told_no_login_at < DAY:
                return False
            self._told_no_login_at = now
        return gap.cause != "off"

    async def note_stop(self) -> None:
        if self._settled and _is_expected(self._live):
            with suppress(StoreError):  # the last sync then dates the gap
                await self._live.store.write(lambda tx: records.set_fact(tx, "unchecked", {"since": tx.now}))


def _end_gap(tx: Transaction) -> None:
    if records.fact(tx, "unchecked"):
        records.set_fact(tx, "unchecked", None)
