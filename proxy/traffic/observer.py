"""Learns from the user's exchanges with a site, after their reply is on its way."""

import asyncio
import time
from functools import partial

from mitmproxy import http

from proxy.events import Event, Seen
from proxy.live.client import retry_after
from proxy.live.inbox import Exchange
from proxy.live.logins import Login
from proxy.live.site import Link
from proxy.mirror.learning import learn
from proxy.sites.base import Route
from proxy.sites.bodies import PARSE_LIMIT, UnreadBodyError, decoded
from proxy.store.database import StoreError

_TOPIC = "learning from your requests"
_STORE_RETRY_SECONDS = 2


def wants_listing(link: Link, route: Route) -> bool:
    return route.lists_others and not (link.settings.own and link.site.single_user)


def report_unread(link: Link, route: Route) -> None:
    message = f"A body was damaged or over {PARSE_LIMIT >> 20} MB, so it passed through and was not read."
    if route.names_pages and link.decoy_pages:
        message += " If it was an import, decoys may have displaced some entries: purge, then import again."
    link.problems.report("unread", message, passing=True)


def notice(link: Link, route: Route, flow: http.HTTPFlow) -> None:
    """The quick part, which runs in the addon's hook."""
    request, response, site = flow.request, flow.response, link.site
    assert response is not None
    link.user_active_at = time.monotonic()
    link.pace.note(site.spacing(request))
    link.pace.hold(site.exhausted_for(response, time.time()))
    if response.status_code == 429:
        link.pace.back_off(retry_after(response))
    login = site.login(request, None if route.logs_out else response) if link.settings.own else None
    if route.logs_out or site.turned_down(request, response):
        if route.logs_out:
            link.logins.forget(keep_given=True)
        if login:
            link.logins.refuse(login, link.clock())
        return
    if login:
        login = hold_login(link, login, flow, fresh=route.logs_in)
    if route.writes:
        link.stamp = None  # the site's stamp moves, and not because of another device
    if (
        route.writes
        or route.reads_request
        or route.reads_reply
        or route.informs
        or wants_listing(link, route)
    ):
        try:
            link.inbox.put_nowait(Exchange(route, request, response, login))
        except asyncio.QueueFull:
            link.problems.report(_TOPIC, "Requests came faster than they could be read, and some were not.")
            link.mark_stale()


def hold_login(link: Link, login: Login, flow: http.HTTPFlow, *, fresh: bool = False) -> Login | None:
    returning = not any(each.seen_at and not each.given for each in link.logins.live(link.clock()))
    held = link.logins.remember(login, link.clock())
    if held:
        held.imitate(flow)
        if held is login and (fresh or returning):
            link.due_at = None
            link.mark_stale()  # catch up on what happened elsewhere
            link.wake.set()
    return held


async def read_inbox(link: Link) -> None:
    while True:
        exchange = await link.inbox.get()
        try:
            await _learn_from(link, exchange)
        except Exception as error:
            if isinstance(error, UnreadBodyError):
                report_unread(link, exchange.route)
            else:
                link.problems.report(_TOPIC, error, passing=True)
            if exchange.route.writes:
                link.mark_stale()
        finally:
            del exchange  # it holds the login
            link.inbox.task_done()


def _events(link: Link, exchange: Exchange) -> list[Event]:
    route, request, response = exchange.route, exchange.request, exchange.response
    listing = wants_listing(link, route)
    request = decoded(request) if route.reads_request else request
    response = decoded(response) if route.reads_reply or listing else response
    return [
        event
        for event in link.site.events(route, request, response)
        if (
            listing and (event.author is None or event.author != link.account)
            if isinstance(event, Seen)
            else link.settings.own
        )
    ]


async def _learn_from(link: Link, exchange: Exchange) -> None:
    events = await asyncio.to_thread(_events, link, exchange)
    if exchange.route.writes and exchange.response.status_code >= 500:
        link.mark_stale()  # it may have been stored all the same
    own = not all(isinstance(event, Seen) for event in events)
    if own and not link.site.single_user:
        if exchange.login is None:
            link.mark_stale()  # we cannot tell whose account it was
            return
        if not await link.is_our_account(exchange.login):
            return
    while events:
        try:
            placed = await link.write(partial(learn, events=events))
        except StoreError as error:  # a lock or a full disk may pass, and the events are still true
            link.problems.report(_TOPIC, error)
            await asyncio.sleep(_STORE_RETRY_SECONDS)
            continue
        link.problems.clear(_TOPIC)
        if not placed:
            link.mark_stale()
        if own:
            link.due_at = None
        link.wake.set()
        return
