"""Folds decoys away in the pages that their owner sees."""

import asyncio

from mitmproxy import http

from proxy.events import Bookmark
from proxy.live.site import LiveSite
from proxy.sites.base import Folds, Route
from proxy.sites.bodies import decoded
from proxy.store import counts, ledger
from proxy.store.database import Transaction

_FOLD_SECONDS = 2


def may_fold(live: LiveSite, request: http.Request) -> bool:
    """Only in the owner's own view, and not when hiding from the operator, whose scripts could read the marks."""
    if live.settings.audience != "public" or not live.store.decoy_pages:
        return False
    login = live.site.login(request, None)
    if login is None or live.site.single_user:
        return login is not None
    held = live.connection.held_logins()
    return any(
        each.fingerprint == login.fingerprint and each.account == live.connection.account for each in held
    )


async def folded(live: LiveSite, route: Route, response: http.Response) -> http.Response:
    kind = response.headers.get("content-type", "")
    if response.status_code != 200 or response.raw_content is None or not ("html" in kind or "json" in kind):
        return response

    def fold(tx: Transaction) -> http.Response:
        assert isinstance(live.site, Folds)
        copy = decoded(response).copy()
        decoys = [Bookmark(entry.post, entry.remote_id) for entry in ledger.entries(tx, ["posted"])]
        page = live.site.fold(route, (copy.raw_content or b"").decode(), decoys, counts.decoy_only_tags(tx))
        if page is None:
            return response
        copy.set_content(page.encode())
        return copy

    async with asyncio.timeout(_FOLD_SECONDS):
        await live.connection.inbox.join()  # a decoy that was just adopted is shown in full
        return await live.store.read(fold)
