"""Records real exchanges with each kind of site, the user's and Tagveil's own, and plays them back."""

from contextlib import suppress
from dataclasses import dataclass

from mitmproxy import http

from proxy.errors import LoggedOutError
from proxy.live.client import Channel, SiteClient
from proxy.sites import KINDS, part, site_class

_MOST_REQUESTS = 60


class Whole:
    """An account and all its parts, as one object."""

    def __init__(self, kind, url):
        self.kind, self.account = KINDS[kind], site_class(kind)(url)
        names = (self.kind.poster, self.kind.hider, self.kind.traffic, self.kind.folder)
        self._parts = [self.account, *(part(name, self.account) for name in names if name)]

    def __getattr__(self, name):
        return getattr(next((each for each in self._parts if hasattr(each, name)), self.account), name)


@dataclass(repr=False)
class Exchange:
    request: http.Request
    reply: http.Response


def record(server):
    """From now on, what passes through a `FrontServer` is added to the list."""
    exchanges, answer = [], server.interfere

    def note(arrival, forward):
        status, headers, body = answer(arrival, forward)
        request = http.Request.make(
            arrival.method, server.url + arrival.path, arrival.body, dict(arrival.headers)
        )
        fields = [(name.encode(), value.encode()) for name, value in headers]
        exchanges.append(Exchange(request, http.Response.make(status, body, fields)))
        return status, headers, body

    server.interfere = note
    return exchanges


class Playback(SiteClient):
    """Builds each request as the real client does, and gives the nearest recorded reply after `change`."""

    def __init__(self, site, login, exchanges, change):
        super().__init__(Channel(site, None), login)
        self.site, self.exchanges, self.change, self.sent = site, exchanges, change, []

    async def _exchange(self, request, **_):
        method = request.method
        self.sent.append(request)
        assert len(self.sent) < _MOST_REQUESTS, "it would go on for ever"
        assert self.site.base_of(request), "the login would leave the site"

        def likeness(each):
            same_path = (each.request.method, each.request.path_components) == (
                method,
                request.path_components,
            )
            return same_path, len(set(each.request.query.items()) & set(request.query.items()))

        reply = self.change(len(self.sent), max(self.exchanges, key=likeness).reply)
        self.site.exhausted_for(reply, 0)
        if self.site.turned_down(request, reply):
            raise LoggedOutError
        return reply


class Direct:
    """A client for a site module's own requests, with a token and no proxy."""

    def __init__(self, site, token, http_client):
        self.login, self.http, self.sent, self._memos = site.token_login(token), http_client, [], {}

    async def send(self, method, path, *, query=None, json=None, headers=None, **_):
        login = self.login
        headers = {name: value for name, [value] in login.headers.items()} | (headers or {})
        params = login.query | (query or {})
        reply = self.http.request(method, login.base + path, params=params, json=json, headers=headers)
        self.sent.append(reply)
        return http.Response.make(reply.status_code, reply.content, dict(reply.headers))

    def memo(self, kind):
        return self._memos.setdefault(kind, kind())


def finish(coroutine):
    """Nothing here waits, so a coroutine needs no event loop."""
    with suppress(StopIteration):
        coroutine.send(None)
        raise AssertionError("it waited")


def jobs(site, decoy, attempt):
    """All that Tagveil asks of a site. Each is a coroutine function that takes the client."""

    async def identify(client):
        assert isinstance(await site.identify(client, None), str)

    async def history(client):
        async for page in site.history(client):
            attempt(page)

    async def create(client):
        await site.find(client, decoy.post.url)
        attempt(filter(None, [await site.create(client, decoy.post)]))

    async def delete(client):
        attempt(await site.find(client, decoy.post.url, decoy.id))
        await site.delete(client, decoy)

    async def holds(client):
        await site.holds(client, [decoy])

    only_bookmarks = [site.survey, create, delete, holds] if site.kind.poster else []
    return [identify, history, site.stamp, *only_bookmarks]
