"""Learns from the user's exchanges with a site, after their reply is on its way."""

import asyncio
import time
from functools import partial

from mitmproxy import http

from proxy.events import Event, Seen, Unchanged
from proxy.live.client import imitate, retry_after
from proxy.live.inbox import Exchange
from proxy.live.site import LiveSite
from proxy.mirror.learning import learn
from proxy.sites.base import Route
from proxy.sites.bodies import UnreadBodyError, decoded
from proxy.sites.client import Login
from proxy.store.database import StoreError
from proxy.sync import lost_saves

_TOPIC = "learning from your requests"
_STORE_RETRY_SECONDS = 2


def wants_listing(live: LiveSite, route: Route) -> bool:
    return route.lists_others and not (live.settings.own and live.site.single_user)


def learns_from(live: LiveSite, route: Route) -> bool:
    has_news = route.writes or route.reads_request or route.reads_reply or route.informs
    return has_news or wants_listing(live, route)


def is_import(request: http.Request, route: Route) -> bool:
    """A site module reads an uploaded file piece by piece, so it may be larger than other bodies."""
    return route.name == "import" and "multipart" in request.headers.get("content-type", "")


def opened(request: http.Request, route: Route) -> http.Request:
    as_it_is = is_import(request, route) and request.raw_content and "content-encoding" not in request.headers
    return decoded(request) if route.reads_request and not as_it_is else request


def report_unread(live: LiveSite, route: Route) -> None:
    message = "A body was damaged or too large, so it passed through and was not read."
    if route.names_pages and live.store.decoy_pages:
        message += " If it was an import, decoys may have displaced some entries: purge, then import again."
    live.health.report("unread", message, passing=True)


def notice(live: LiveSite, route: Route, flow: http.HTTPFlow) -> None:
    """The quick part, which runs in the addon's hook."""
    request, response, site = flow.request, flow.response, live.site
    assert response is not None
    if route.writes or not live.settings.gateway_port:  # a token takes no message meant for their pages
        live.schedule.note_user()
    if route.writes:
        live.gateway.note_write(request.timestamp_start)
    live.connection.rate_limit.note(site.spacing(request))
    live.connection.rate_limit.hold(site.exhausted_for(response, time.time()))
    if response.status_code == 429:
        live.connection.rate_limit.back_off(retry_after(response))
    login = live.traffic.login(request, None if route.logs_out else response) if live.settings.own else None
    if route.logs_out or site.turned_down(request, response):
        if route.logs_out:
            live.connection.logins.forget(keep_given=True)
        if login:
            live.connection.logins.refuse(login, live.services.clock())
        return
    if login:
        login = hold_login(live, login, flow, fresh=route.logs_in)
    if route.writes:
        live.freshness.note_stamp(None)  # the site's stamp moves, and not because of another device
    if learns_from(live, route):
        try:
            live.connection.inbox.put_nowait(Exchange(route, request, response, login))
        except asyncio.QueueFull:
            live.health.report(_TOPIC, "Requests came faster than they could be read, and some were not.")
            live.freshness.mark_stale()


def hold_login(live: LiveSite, login: Login, flow: http.HTTPFlow, *, fresh: bool = False) -> Login | None:
    if live.settings.gateway_port:  # it has told us whose request this is, and that is all that we want of it
        return live.connection.token
    returning = not any(each.seen_at and not each.given for each in live.connection.held_logins())
    held = live.connection.logins.remember(login, live.services.clock())
    if held:
        imitate(held, flow)
        if held is login and (fresh or returning):
            live.schedule.plan(None)
            live.freshness.mark_stale()  # catch up on what happened elsewhere
            live.schedule.wake()
    return held


async def read_inbox(live: LiveSite) -> None:
    while True:
        exchange = await live.connection.inbox.get()
        try:
            await _learn_from(live, exchange)
        except Exception as error:
            if isinstance(error, UnreadBodyError):
                report_unread(live, exchange.route)
            else:
                live.health.report(_TOPIC, error, passing=True)
            if exchange.route.writes:
                live.freshness.mark_stale()
        finally:
            del exchange  # it holds the login
            live.connection.inbox.task_done()


def _events(live: LiveSite, exchange: Exchange) -> list[Event]:
    route, request, response = exchange.route, exchange.request, exchange.response
    if route.name == "unknown":
        return []
    listing = wants_listing(live, route)
    request = opened(request, route)
    response = decoded(response) if route.reads_reply or listing else response
    return [
        event
        for event in live.traffic.events(route, request, response)
        if (
            listing and (event.author is None or event.author != live.connection.account)
            if isinstance(event, Seen)
            else live.settings.own
        )
    ]


async def _learn_from(live: LiveSite, exchange: Exchange) -> None:
    events = await asyncio.to_thread(_events, live, exchange)
    status = exchange.response.status_code
    # After a server's error it may have been stored all the same.
    if exchange.route.writes and (status >= 500 or (not events and status < 400)):
        live.freshness.mark_stale()
    events = [event for event in events if not isinstance(event, Unchanged)]
    own = not all(isinstance(event, Seen) for event in events)
    if own and not live.site.single_user:
        if exchange.login is None:
            live.freshness.mark_stale()  # we cannot tell whose account it was
            return
        if not await live.connection.is_our_account(exchange.login):
            return
    await lost_saves.note(live, events)
    while events:
        try:
            placed = await live.store.write(partial(learn, events=events))
        except StoreError as error:  # a lock or a full disk may pass, and the events are still true
            live.health.report(_TOPIC, error)
            await asyncio.sleep(_STORE_RETRY_SECONDS)
            continue
        live.health.clear(_TOPIC)
        if not placed:
            live.freshness.mark_stale()
        if own:
            live.schedule.plan(None)
        live.schedule.wake()
        return
