"""What must happen before a request of the user's goes on to the site."""

import asyncio
from contextlib import suppress

from mitmproxy import http

from profiles.errors import TagveilError
from profiles.posts import page_key
from proxy.decoys import removal
from proxy.errors import MALFORMED, NoLoginError
from proxy.live.site import LiveSite
from proxy.sites.base import Mention, Route
from proxy.sites.bodies import UnreadBodyError
from proxy.traffic import observer


async def clear_the_way(live: LiveSite, route: Route, flow: http.HTTPFlow) -> None:
    def mentions() -> list[Mention]:
        every = live.traffic.mentions(route, observer.opened(flow.request, route))
        return [mention for mention in every if page_key(mention.url) in live.store.decoy_pages]

    try:
        small = (
            len(flow.request.raw_content or b"") < 10_000 and "content-encoding" not in flow.request.headers
        )
        named = mentions() if small else await asyncio.to_thread(mentions)
    except (UnreadBodyError, TagveilError):
        observer.report_unread(live, route)
        return
    except MALFORMED:
        return  # the site will refuse it too
    if not named:
        return
    # The request's own login, since after a restart this may be the first that we see.
    login = live.traffic.login(flow.request, None)
    if login and (held := observer.hold_login(live, login, flow)):
        await removal.withdraw(live, held, named)
    elif route.any_login:
        with suppress(NoLoginError):
            await removal.withdraw(live, await live.connection.login(), named)
