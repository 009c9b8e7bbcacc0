"""A real Shaarli behind Tagveil's gateway, behind a real web server."""

from contextlib import contextmanager
from types import SimpleNamespace

import httpx

from proxy.gateway.web_servers import for_site
from tests.support.shaarli_server import API_SECRET, ShaarliUser, free_port, wait_until
from tests.support.web_servers import WebServer


@contextmanager
def behind_gateway(proxy, site_url, folder, *, server="nginx", kind="shaarli", token=API_SECRET, **settings):
    port, gateway_port = free_port(), free_port()
    url = f"http://127.0.0.1:{port}"
    text = for_site(server, "links", url, gateway_port, site_url)
    with (
        WebServer(server, folder / server, port, text),
        httpx.Client(base_url=url, trust_env=False) as visitor,
    ):
        proxy.add_site(kind=kind, url=url, gateway_port=gateway_port, gateway_to=site_url, **settings)
        if token:
            proxy.api("PUT", "/sites/links/token", {"token": token})
            wait_until(lambda: proxy.status()["synced_at"], 120)
        yield SimpleNamespace(proxy=proxy, url=url, port=gateway_port, visitor=visitor, user=ShaarliUser(url))


def files_of(proxy):
    return b"".join(path.read_bytes() for path in proxy.home.data.rglob("*") if path.is_file())
