"""Changes a new public save to private before it reaches the site, if the site's guard says so."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mitmproxy import http

from profiles.posts import Post
from proxy.background import Tasks
from proxy.errors import MALFORMED
from proxy.hiding import choosing
from proxy.live.site import LiveSite
from proxy.mirror.guarding import Grounds
from proxy.sites.base import Route
from proxy.sites.bodies import UnreadBodyError, decoded
from proxy.sites.hiding import Hider
from proxy.sites.traffic import Save
from proxy.store import bookmarks, journal, matters
from proxy.store.database import Transaction

JUDGE_SECONDS = 5.0  # enough to load the model, for a client that opens no form first
STORE_SECONDS = 2
_DRAFT_SECONDS = 600
_TOPIC = "checking a new bookmark"

type _Caught = tuple[journal.Entry, Grounds]

_warming = Tasks()


async def before_request(live: LiveSite, route: Route, request: http.Request) -> bool:
    """The caller has seen that the site's guard is active. Return whether `untitled` must judge the reply."""
    if not live.settings.own or (hider := live.hider) is None:
        return False
    if route.name in live.traffic.opening:
        warm(live)
    if route.name not in live.traffic.saving:
        return False
    try:
        plain = decoded(request) if route.reads_request else request
        if any(save.editing and save.public is not False for save in live.traffic.saves(route, plain)):
            with suppress(TimeoutError):  # an app's edit can come hard on the heels of its save
                await asyncio.wait_for(live.connection.inbox.join(), STORE_SECONDS)
        saves = live.traffic.saves(route, plain)
    except UnreadBodyError:
        live.services.alert(f"{live.name}: A save was too large to check, and went through as it was.")
        return False
    except MALFORMED:
        return False  # the site will refuse it too
    private = await _judge_all(live, hider, saves)
    for position, (entry, _) in private.items():
        if not saves[position].editing:
            live.guard.note_attempt(entry.post.url)
    if private:
        live.traffic.make_private(route, request, private.keys())
        await write_down(live, list(private.values()))
    return any(saves[position].untitled and not grounds for position, (_, grounds) in private.items())


def warm(live: LiveSite) -> None:
    """Start loading the model, since a save is likely to follow."""
    if live.guard.needs_model and not _warming:
        _warming.start(_warm(live))


def caught(live: LiveSite, post: Post, grounds: Grounds, place: str | None = None) -> _Caught:
    """With no grounds, it could not be judged."""
    cause: journal.Cause = "caught" if grounds else "unjudged"
    now, topics = live.services.clock(), tuple(sorted(grounds.topics))
    return journal.Entry(post, "catching", cause, now, topics, place=place, answered=False), grounds


async def _warm(live: LiveSite) -> None:
    with suppress(Exception):  # the save that follows will fail in the same way, and say so
        await live.findings.warm()


async def _judge_all(live: LiveSite, hider: Hider[Any], saves: Sequence[Save]) -> dict[int, _Caught]:
    """The saves to make private, by position."""
    deadline, private = asyncio.get_running_loop().time() + JUDGE_SECONDS, {}
    for position, save in enumerate(saves):
        if save.public is False:
            continue
        case = _Case(live, save, hider.private_place is not None)
        in_doubt = save.untitled and live.guard.needs_model
        try:
            async with asyncio.timeout_at(deadline):
                grounds = await case.grounds()
        except Exception as error:
            if not isinstance(error, TimeoutError):
                live.health.report(_TOPIC, error, passing=True)
            grounds, in_doubt = Grounds(), True
        if grounds or in_doubt:
            private[position] = caught(live, case.post, grounds, save.place)
    return private


class _Case:
    """One save that is, or may be, public."""

    def __init__(self, live: LiveSite, save: Save, moves: bool) -> None:
        self._live, self._save, self._moves = live, save, moves
        self.post = Post(**{"url": "", **save.fields})
        self._was_hidden = self._is_second_try = False

    async def grounds(self) -> Grounds:
        live, save, judge = self._live, self._save, self._live.guard.judge
        # Most saves are new and harmless, and need no look at their history.
        found = None if save.editing else await judge(self.post)
        if found is not None and not found:
            return found
        old, published = await live.store.read(self._history)
        if old and save.editing:
            self.post = replace(old, **save.fields)
            # Learning of the first try can use up the journal's entry for the second.
            self._is_second_try |= live.guard.take_repeated(old.url)
        if published or (old and save.public is None and not old.public):
            return Grounds()
        # An edit that adds nothing is left alone, and so is the user's choice to publish what was private.
        settled = old and (
            old.public or (save.editing and not self._is_second_try and not self._is_draft(old))
        )
        if old and settled and _words(old) == _words(self.post):
            return Grounds()
        found = found or await judge(self.post)
        if old and settled and found:
            found -= await judge(old)
        return found

    def _history(self, tx: Transaction) -> tuple[Post | None, bool]:
        """The bookmark that this save may replace, and whether the user has chosen to publish it."""
        rows = bookmarks.with_id(tx, self._save.editing) if self._save.editing else []
        copies = [row.bookmark for row in rows] or choosing.copies_of(tx, [self.post.url])[self.post.url]
        old = min((each.post for each in copies), key=lambda post: post.public, default=None)
        url = self.post.url or (old.url if old else "")
        entries = journal.on_pages(tx, [url]) if url else []
        states = {each.state for each in entries}
        # Told that the page is there already, Shaarlier sends the same save again as an edit.
        self._is_second_try = any(
            x.state == "catching" and tx.now - x.at < journal.SAVING_SECONDS for x in entries
        )
        self._was_hidden = "hidden" in states
        return old, not states.isdisjoint(journal.WANTED_PUBLIC)

    def _is_draft(self, old: Post) -> bool:
        """Filing what has just been saved is part of saving it, and no choice to publish."""
        fresh = self._live.services.clock() - (old.saved_at or 0) < _DRAFT_SECONDS
        return self._moves and fresh and not self._was_hidden


def _words(post: Post) -> tuple[object, ...]:
    return post.url, post.title, set(post.tag_keys), bookmarks.without_words(post).notes


async def write_down(live: LiveSite, saves: Sequence[_Caught]) -> None:
    """The user is told once the site has stored it. If the journal fails, it is private all the same."""

    def write(tx: Transaction) -> None:
        earlier = journal.on_pages(tx, [entry.post.url for entry, _ in saves])
        journal.discard(tx, (each for each in earlier if each.state == "catching"))
        journal.add(tx, [entry for entry, _ in saves])
        for entry, grounds in saves:
            for id in grounds.matters.intersection(matters.guarded(tx)):
                matters.note_hidden(tx, id, [entry.post.url])

    try:
        async with asyncio.timeout(STORE_SECONDS):
            await asyncio.shield(live.store.write(write))
    except Exception:
        live.services.alert(
            f"{live.name}: A new bookmark was saved as private. To publish it, edit it on the site."
        )
