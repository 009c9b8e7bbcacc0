"""The mitmproxy addon. Whatever goes wrong here, the user's request goes on as it was."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from mitmproxy import http, tls

from profiles.posts import page_key
from proxy.decoys import removal
from proxy.errors import NoLoginError
from proxy.events import Bookmark
from proxy.live.sender import OURS
from proxy.live.site import MALFORMED, Link
from proxy.sites.base import Mention, Route
from proxy.sites.bodies import UnreadBodyError, decoded
from proxy.store import counts, ledger
from proxy.store.database import Transaction
from proxy.traffic import observer

_FOLD_SECONDS = 2
_ABANDONED_SECONDS = 5  # a server goes on with a write after its client has gone


@dataclass(slots=True)
class _Watched:
    link: Link
    route: Route
    folds: bool
    writing: bool = False


class Addon:
    name = "tagveil"

    def __init__(self, link_for: Callable[[http.Request], Link | None]) -> None:
        self._link_for = link_for
        self._watched: dict[str, _Watched] = {}  # not in the flow's metadata, which mitmweb serialises

    def tls_clienthello(self, data: tls.ClientHelloData) -> None:
        # Without a name, mitmproxy would put our own address in the certificate, which our CA may not sign.
        if data.context.client.sni is None and data.context.server.address:
            data.context.client.sni = data.context.server.address[0]

    async def requestheaders(self, flow: http.HTTPFlow) -> None:
        if OURS in flow.metadata:
            return
        request, too_large = flow.request, bool(flow.request.stream)
        request.stream = True
        if (link := self._link_for(request)) is None:
            return
        with _shielding(link, "reading a request"):
            if (route := link.site.route(request)) is None:
                return
            folds = route.shows_decoys and _may_fold(link, request)
            watched = self._watched[flow.id] = _Watched(link, route, folds)
            if route.reads_request and not too_large:
                request.stream = False
            else:
                await self._before_forwarding(watched, flow)

    async def request(self, flow: http.HTTPFlow) -> None:
        watched = self._watched.get(flow.id)
        if watched and watched.route.reads_request and not watched.writing:
            await self._before_forwarding(watched, flow)

    async def _before_forwarding(self, watched: _Watched, flow: http.HTTPFlow) -> None:
        link, route = watched.link, watched.route
        if route.logs_out:
            link.logins.forget(keep_given=True)  # now, in case the reply never comes
        if route.names_pages and link.decoy_pages:
            with _shielding(link, "withdrawing a decoy"):
                await _clear_the_way(link, route, flow)
        if route.writes:
            watched.writing = True
            await link.gate.user_begins()
        if route.keeps_pace:
            await link.pace.outlast_ours()

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response is None or OURS in flow.metadata:
            return
        watched = self._watched.get(flow.id)
        if not watched or not (
            watched.folds or watched.route.reads_reply or observer.wants_listing(watched.link, watched.route)
        ):
            flow.response.stream = True

    async def response(self, flow: http.HTTPFlow) -> None:
        if (watched := self._watched.pop(flow.id, None)) is None:
            return
        link = watched.link
        if link.settings.mode != "off":
            with _shielding(link, "reading a reply"):
                observer.notice(link, watched.route, flow)
        if watched.writing:
            link.gate.user_ends()
        if watched.folds:
            with _shielding(link, "folding decoys"):
                async with asyncio.timeout(_FOLD_SECONDS):
                    await link.inbox.join()  # a decoy that was just adopted is shown in full
                    flow.response = await link.read(partial(_folded, watched=watched, flow=flow))

    def error(self, flow: http.HTTPFlow) -> None:
        watched = self._watched.pop(flow.id, None)
        if watched and watched.writing:
            watched.link.mark_stale()
            asyncio.get_running_loop().call_later(_ABANDONED_SECONDS, watched.link.gate.user_ends)


def _may_fold(link: Link, request: http.Request) -> bool:
    """Only in the owner's own view, and not when hiding from the operator, whose scripts could read the marks."""
    if link.settings.audience != "public" or not link.decoy_pages:
        return False
    login = link.site.login(request, None)
    if login is None or link.site.single_user:
        return login is not None
    held = link.logins.live(link.clock())
    return any(each.fingerprint == login.fingerprint and each.account == link.account for each in held)


@contextmanager
def _shielding(link: Link, topic: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        link.problems.report(topic, error, passing=True)


async def _clear_the_way(link: Link, route: Route, flow: http.HTTPFlow) -> None:
    def mentions() -> list[Mention]:
        request = decoded(flow.request) if route.reads_request else flow.request
        return list(link.bookmark_site.mentions(route, request))

    try:
        small = (
            len(flow.request.raw_content or b"") < 10_000 and "content-encoding" not in flow.request.headers
        )
        named = mentions() if small else await asyncio.to_thread(mentions)
    except UnreadBodyError:
        observer.report_unread(link, route)
        return
    except MALFORMED:
        return  # the site will refuse it too
    if not any(page_key(mention.url) in link.decoy_pages for mention in named):
        return
    # The request's own login, since after a restart this may be the first that we see.
    login = link.site.login(flow.request, None)
    if login and (held := observer.hold_login(link, login, flow)):
        await removal.withdraw(link, held, named)
    elif route.any_login:
        with suppress(NoLoginError):
            await removal.withdraw(link, await link.login(), named)


def _folded(tx: Transaction, watched: _Watched, flow: http.HTTPFlow) -> http.Response | None:
    response, site = flow.response, watched.link.bookmark_site
    if not response or response.status_code != 200 or response.raw_content is None:
        return response
    if not any(kind in response.headers.get("content-type", "") for kind in ("html", "json")):
        return response
    copy = decoded(response).copy()
    decoys = [Bookmark(entry.post, entry.remote_id) for entry in ledger.entries(tx, ["posted"])]
    page = site.fold(watched.route, (copy.raw_content or b"").decode(), decoys, counts.decoy_only_tags(tx))
    if page is None:
        return response
    copy.content = page.encode()
    return copy
