"""Routes for connecting a browser."""

import asyncio
import time
from functools import lru_cache
from urllib.parse import urlsplit

from fastapi import APIRouter

from profiles.errors import TagveilError
from proxy.api.messages import Message
from proxy.api.needs import TheEngine
from proxy.config import certificates, other_proxies, pac, pairing
from proxy.config.addresses import is_loopback
from proxy.config.home import Ports
from proxy.engine.engine import Engine

router = APIRouter()


def _ports(engine: Engine) -> Ports:
    if engine.ports is None:
        raise TagveilError("This needs the proxy. Start it with `tagveil run`.")
    return engine.ports


@lru_cache(maxsize=1)
def _desktop_has_proxy(minute: int) -> bool:
    return other_proxies.desktop_has_proxy()


def _is_always_direct(origin: str) -> bool:
    """Browsers keep loopback and link-local addresses away from such rules."""
    host = urlsplit(origin).hostname or ""
    return is_loopback(host) or host.startswith(("169.254.", "fe80:"))


class Authority(Message):
    name: str
    file: str
    hosts: list[str]


class Routes(Message):
    proxy_port: int
    origins: list[str]
    unroutable: list[str]  # of those, the ones that neither an extension nor a PAC file can route
    bases: dict[str, list[str]]
    upstream: str | None
    desktop_has_proxy: bool
    pac_url: str
    authorities: list[Authority]
    notify: bool


@router.get("/routes")
async def get_routes(engine: TheEngine) -> Routes:
    services, ports = engine.services, _ports(engine)
    settings = services.settings
    origins = pac.routed_origins(settings)
    return Routes(
        proxy_port=ports.proxy,
        origins=origins,
        unroutable=list(filter(_is_always_direct, origins)),
        bases={name: pac.base_urls(settings, name) for name in settings.sites},
        upstream=pac.upstream_address(settings),
        desktop_has_proxy=await asyncio.to_thread(_desktop_has_proxy, int(time.monotonic() / 60)),
        pac_url=f"http://127.0.0.1:{ports.dashboard}/proxy.pac?key={pairing.pac_key(services.home)}",
        authorities=[
            Authority(name=each.name, file=str(each.file), hosts=sorted(each.hosts))
            for each in await asyncio.to_thread(certificates.authorities, services.home)
        ],
        notify=settings.risk.notify,
    )


class Code(Message):
    code: str
    seconds: int = pairing.CODE_SECONDS


@router.post("/codes")
async def make_code(engine: TheEngine) -> Code:
    return Code(code=pairing.new_code(engine.services.home, _ports(engine).dashboard))
