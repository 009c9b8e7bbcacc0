"""What a browser may fetch before it has a key: the dashboard's files, a key, and the PAC file."""

import secrets
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Header, Request
from fastapi.responses import JSONResponse, Response

from proxy.api.messages import Message
from proxy.api.needs import TheEngine
from proxy.config import pac, pairing
from proxy.config.addresses import origin_of

router = APIRouter()

_FOLDER = Path(__file__).parent.parent / "dashboard"
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_FILES = {each.relative_to(_FOLDER).as_posix(): each for each in _FOLDER.rglob("*") if each.suffix in _TYPES}
_LONGEST_CODE = 200


@router.get("/")
async def index() -> Response:
    return await static("index.html")


@router.get("/static/{name:path}")
async def static(name: str) -> Response:
    file = _FILES.get(name)
    if file is None:
        return JSONResponse({"error": "There is no such file."}, 404)
    return Response(file.read_bytes(), media_type=_TYPES[file.suffix])


class Key(Message):
    key: str


@router.post("/pair", response_model=Key)
async def pair(
    request: Request,
    engine: TheEngine,
    # In a header, which no form can set, so that a web page cannot use up the guesses.
    code: Annotated[str, Header(alias="Tagveil-Code", max_length=_LONGEST_CODE)],
    lasting: bool = False,
) -> Key | Response:
    keys: pairing.Keys = request.app.state.keys
    url = engine.services.settings.dashboard.url
    # No other program can come to hold the published origin, as it can a port.
    published = url is not None and request.headers.get("origin") == origin_of(url)
    if key := keys.redeem(code, lasting=lasting or published):
        return Key(key=key)
    return JSONResponse(
        {"error": "That code is mistyped, used or over five minutes old. Get a new one."}, 401
    )


@router.get("/proxy.pac")
async def get_pac(engine: TheEngine, key: str = "") -> Response:
    """Any page could run this as a script and read off the sites, so its address is a secret."""
    services = engine.services
    if engine.ports is None or not secrets.compare_digest(
        key.encode(), pairing.pac_key(services.home).encode()
    ):
        return JSONResponse({"error": "`tagveil pac` prints the address of the PAC file."}, 401)
    script = pac.pac_script(services.settings, engine.ports.proxy)
    return Response(script, media_type="application/x-ns-proxy-autoconfig")
