"""Folds decoys away in the pages that their owner sees."""

import asyncio

from mitmproxy import http

from proxy.events import Bookmark
from proxy.live.site import LiveSite
from proxy.sites.base import Route
from proxy.sites.bodies import decoded
from proxy.store import counts, ledger
from proxy.store.database import Transaction

_FOLD_SECONDS = 2


def may_fold(live: LiveSite, request: http.Request) -> bool:
    """Only in the owner's own view, and not when hiding from the operator, whose scripts could read the marks."""
    has_decoys = live.settings.audience == "public" and bool(live.store.decoy_pages)
    return has_decoys and live.traffic.login(request, None) is not None


async def _is_owner(live: LiveSite, request: http.Request) -> bool:
    """On the first page after a login, we have yet to ask whose it is."""
    if live.settings.gateway_port:
        return True  # or the addon would not be watching this request
    login = live.traffic.login(request, None)
    held = (each for each in live.connection.held_logins() if login and each.fingerprint == login.fingerprint)
    return live.site.single_user or any([await live.connection.is_our_account(each) for each in held])


async def folded(
    live: LiveSite, route: Route, request: http.Request, response: http.Response
) -> http.Response:
    kind = response.headers.get("content-type", "")
    if response.status_code != 200 or response.raw_content is None or not ("html" in kind or "json" in kind):
        return response

    def fold(tx: Transaction) -> http.Response:
        assert live.folder
        copy = decoded(response).copy()
        decoys = [Bookmark(entry.post, entry.remote_id) for entry in ledger.entries(tx, ["posted"])]
        page = live.folder.fold(route, (copy.raw_content or b"").decode(), decoys, counts.decoy_only_tags(tx))
        if page is None:
            return response
        copy.set_content(page.encode())
        return copy

    async with asyncio.timeout(_FOLD_SECONDS):
        if not await _is_owner(live, request):
            return response
        await live.connection.inbox.join()  # a decoy that was just adopted is shown in full
        return await live.store.read(fold)
