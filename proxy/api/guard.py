"""Keeps web pages out. Any of them can send requests to a loopback port."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from proxy.config.addresses import origin_of
from proxy.config.pairing import Keys
from proxy.engine.engine import Engine

# The dashboard's files hold no data. The other two check a secret of their own.
_KEYLESS = ("/", "/pair", "/proxy.pac")
_EXTENSIONS = ("chrome-extension://", "moz-extension://")

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    # To another origin's images, scripts and fetches, the port then fails as a closed one does.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _from_web_page(path: str, headers: Headers, published: str | None) -> bool:
    if origin := headers.get("origin"):
        return origin not in (f"http://{headers['host']}", published) and not origin.startswith(_EXTENSIONS)
    if path == "/" and headers.get("sec-fetch-dest") == "document":
        return False  # a link, followed in a tab that the page cannot read
    return headers.get("sec-fetch-site") in ("cross-site", "same-site")


class Guard:
    def __init__(self, app: ASGIApp, engine: Engine, keys: Keys) -> None:
        self._app, self._engine, self._keys = app, engine, keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope["path"], Headers(scope=scope))
        if refusal is None:
            await self._engine.follow_config()  # so that a command sees an edit made just before it
        await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        url = self._engine.services.settings.dashboard.url
        names = ("127.0.0.1", "localhost", urlsplit(url).hostname if url else None)
        # A page whose own name has been pointed at 127.0.0.1 still sends that name. It can read the answer.
        if headers.get("host", "").rsplit(":", 1)[0].lower() not in names:
            return JSONResponse({"error": "Use the address 127.0.0.1, or the `url` under [dashboard]."}, 403)
        if _from_web_page(path, headers, url and origin_of(url)):
            return JSONResponse({"error": "Web pages may not use this address."}, 403)
        if path in _KEYLESS or path.startswith("/static/"):
            return None
        scheme, _, offered = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and self._keys.admits(offered):
            return None
        return JSONResponse({"error": "Send the token in Tagveil's home as `Authorization: Bearer`."}, 401)
