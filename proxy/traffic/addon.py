"""The mitmproxy addon. Whatever goes wrong here, the user's request goes on as it was."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from mitmproxy import http, tls

from proxy.gateway import owners
from proxy.hiding import keeping, untitled
from proxy.live.sender import OURS
from proxy.live.site import LiveSite
from proxy.sites.base import LosesWrites, Route, ascii_host
from proxy.sites.bodies import PARSE_LIMIT
from proxy.traffic import before_request, observer, own_view

_UNKNOWN = Route("unknown", writes=True)
_ABANDONED_SECONDS = 5  # a server goes on with a write after its client has gone


@dataclass(slots=True)
class _Watched:
    live: LiveSite
    route: Route
    folds: bool
    writing: bool = False
    has_turn: bool = False
    untitled: bool = False  # it was made private until the site has fetched its title


class Addon:
    name = "tagveil"

    def __init__(
        self, site_for: Callable[[http.Request], LiveSite | None], *, at_gateway: bool = False
    ) -> None:
        self._site_for, self._at_gateway = site_for, at_gateway
        self._watched: dict[str, _Watched] = {}  # not in the flow's metadata, which mitmweb serialises

    def tls_clienthello(self, data: tls.ClientHelloData) -> None:
        # Without a name, mitmproxy would put our own address in the certificate, which our CA may not sign.
        if data.context.client.sni is None and data.context.server.address:
            data.context.client.sni = ascii_host(data.context.server.address[0])

    async def requestheaders(self, flow: http.HTTPFlow) -> None:
        if OURS in flow.metadata:
            return
        request, too_large = flow.request, bool(flow.request.stream)
        request.stream = True
        if (live := self._site_for(request)) is None:
            return
        with _shielding(live, "reading a request"):
            if (route := live.traffic.route(request) or _unknown(live, request)) is None:
                return
            folds = route.shows_decoys and own_view.may_fold(live, request)
            if live.settings.gateway_port:
                if not (folds or _is_of_use(live, route)) or not await owners.is_owner(live, route, flow):
                    return
                if not self._at_gateway:
                    live.gateway.enter_proxy(flow)
            elif self._at_gateway:
                return  # it has been taken out of the settings, and is about to close
            watched = self._watched[flow.id] = _Watched(live, route, folds)
            held_import = observer.is_import(request, route) and bool(live.store.decoy_pages)
            if route.reads_request and not too_large and (held_import or not _is_large(request)):
                request.stream = False
            else:
                await self._before_forwarding(watched, flow)

    async def request(self, flow: http.HTTPFlow) -> None:
        watched = self._watched.get(flow.id)
        if watched and watched.route.reads_request and not watched.writing:
            await self._before_forwarding(watched, flow)

    async def _before_forwarding(self, watched: _Watched, flow: http.HTTPFlow) -> None:
        live, route = watched.live, watched.route
        if route.logs_out:
            live.connection.logins.forget(keep_given=True)  # now, in case the reply never comes
        if route.names_pages and live.store.decoy_pages:
            with _shielding(live, "withdrawing a decoy"):
                await before_request.clear_the_way(live, route, flow)
        if live.guard.active:
            with _shielding(live, "keeping a bookmark private"):
                watched.untitled = await keeping.before_request(live, route, flow.request)
        if route.writes:
            watched.writing = True
            await live.connection.gate.user_begins()
            if isinstance(live.site, LosesWrites):
                watched.has_turn = await live.connection.gate.users_turn()
        if route.keeps_pace:
            await live.connection.rate_limit.outlast_ours()

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response is None or OURS in flow.metadata:
            return
        watched = self._watched.get(flow.id)
        if (
            not watched
            or _is_large(flow.response)
            or not (
                watched.folds
                or watched.route.reads_reply
                or observer.wants_listing(watched.live, watched.route)
            )
        ):
            flow.response.stream = True

    async def response(self, flow: http.HTTPFlow) -> None:
        if (watched := self._watched.pop(flow.id, None)) is None:
            return
        live = watched.live
        live.gateway.leave_proxy(flow)
        if watched.untitled:
            with _shielding(live, "checking a new bookmark"):
                login = live.traffic.login(flow.request, None)
                own = live.connection.token if live.settings.gateway_port else login
                await untitled.settle(live, watched.route, flow, own)
        if live.settings.mode != "off":
            with _shielding(live, "reading a reply"):
                observer.notice(live, watched.route, flow)
        if watched.writing:
            live.connection.gate.user_ends(watched.has_turn)
        if watched.folds and flow.response:
            with _shielding(live, "folding decoys"):
                flow.response = await own_view.folded(live, watched.route, flow.request, flow.response)

    def websocket_message(self, flow: http.HTTPFlow) -> None:
        """mitmproxy would keep every message for as long as the socket is open. It relays the newest itself."""
        if flow.websocket:
            del flow.websocket.messages[:-1]

    def error(self, flow: http.HTTPFlow) -> None:
        if (watched := self._watched.pop(flow.id, None)) is None:
            return
        live = watched.live
        live.gateway.leave_proxy(flow)
        if watched.writing:
            live.freshness.mark_stale()
            asyncio.get_running_loop().call_later(
                _ABANDONED_SECONDS, _give_up, watched, flow.request.timestamp_start
            )


def _give_up(watched: _Watched, began_at: float) -> None:
    watched.live.gateway.note_write(began_at)
    watched.live.connection.gate.user_ends(watched.has_turn)


def _is_of_use(live: LiveSite, route: Route) -> bool:
    """Whether it is worth finding out whose request it is."""
    return route.names_pages or route.logs_out or observer.learns_from(live, route)


def _unknown(live: LiveSite, request: http.Request) -> Route | None:
    """A plugin or a newer release may change bookmarks in a way that the site module has never heard of."""
    writes = request.method in ("POST", "PUT", "PATCH", "DELETE") and live.settings.takes_decoys
    return _UNKNOWN if writes and live.traffic.login(request, None) else None


def _is_large(message: http.Message) -> bool:
    length = message.headers.get("content-length", "")
    return length.isdecimal() and int(length) > PARSE_LIMIT


@contextmanager
def _shielding(live: LiveSite, topic: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        live.health.report(topic, error, passing=True)
