"""Lets in only callers who hold the token. Any web page can send requests to a loopback port."""

import secrets

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from proxy.engine import Engine


class Guard:
    def __init__(self, app: ASGIApp, engine: Engine) -> None:
        self._app, self._engine = app, engine
        self._token = engine.shared.home.token()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, app = Headers(scope=scope), self._app
        offered = headers.get("authorization", "").removeprefix("Bearer ")
        # A page whose own name has been pointed at 127.0.0.1 still sends that name.
        if headers.get("host", "").rsplit(":", 1)[0] not in ("127.0.0.1", "localhost"):
            app = JSONResponse({"error": "Open Tagveil at 127.0.0.1."}, 403)
        elif not secrets.compare_digest(offered.encode(), self._token.encode()):
            app = JSONResponse({"error": "Send the token in Tagveil's home as `Authorization: Bearer`."}, 401)
        else:
            await self._engine.follow_config()  # so that a command sees an edit made just before it
        await app(scope, receive, send)
