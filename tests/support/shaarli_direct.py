"""Shaarli's module and a server, with none of the proxy's policy between them."""

import asyncio
from types import SimpleNamespace

from mitmproxy import http

from proxy.errors import LoggedOutError
from proxy.sites.client import Login
from tests.support.shaarli_server import API_SECRET, ShaarliUser
from tests.support.traffic import Whole


def as_seen(reply):
    """An httpx exchange, as the proxy would have it."""
    sent = reply.request
    request = http.Request.make(sent.method, str(sent.url), sent.read(), dict(sent.headers))
    return request, http.Response.make(reply.status_code, reply.content, reply.headers.raw)


class Direct:
    """One conversation, under the API secret or a session of its own. `direct.find(url)` calls the module."""

    def __init__(self, url, kind, secret=API_SECRET):
        self.site, self.sent, self._memos = Whole("shaarli", url), [], {}
        self.before_writing = lambda: None
        self.user = ShaarliUser(url)
        if kind == "token":
            self.login = self.site.token_login(secret)
        else:
            self.user.log_in()
            self.login = Login("cookie", url, "session")

    def __getattr__(self, name):
        return lambda *arguments: asyncio.run(getattr(self.site, name)(self, *arguments))

    def history(self):
        async def read():
            return [each async for page in self.site.history(self) for each in page]

        return asyncio.run(read())

    def post(self, post):
        assert not self.find(post.url)
        return self.create(post)

    def events(self, reply):
        request, response = as_seen(reply)
        return list(self.site.events(self.site.route(request), request, response))

    async def send(self, method, path, *, query=None, form=None, json=None, write=False, **_):
        if write:
            self.before_writing()
        headers = {name: value for name, [value] in self.login.sign().items()}
        reply = self.user.http.request(method, path, params=query, data=form, json=json, headers=headers)
        self.sent.append(SimpleNamespace(path=path, query=query or {}, size=len(reply.content)))
        request, response = as_seen(reply)
        if self.site.turned_down(request, response):
            raise LoggedOutError
        return response

    async def think(self):
        """Nobody is watching."""

    def memo(self, kind):
        return self._memos.setdefault(kind, kind())
