"""The printed configurations in the real servers, with a stand-in where Tagveil would be."""

import httpx
import pytest

from proxy.gateway.web_servers import PING, for_site
from tests.support.front_server import FrontServer
from tests.support.shaarli_server import free_port
from tests.support.web_servers import WebServer

WRITES = [("POST", b"a=1"), ("POST", b"x" * 2**21), ("PUT", b"{}"), ("DELETE", b""), ("GET", b"")]


def answer_with(tagveil, answer):
    tagveil.interfere = lambda arrival, forward: forward() if arrival.path == PING else answer


@pytest.fixture(params=["nginx", "caddy"])
def served(request, tmp_path):
    with FrontServer() as site, FrontServer() as tagveil:
        url = f"http://127.0.0.1:{(port := free_port())}/links"
        text = for_site(request.param, "links", url, tagveil.server_port, site.url)
        with (
            WebServer(request.param, tmp_path, port, text),
            httpx.Client(base_url=url, trust_env=False) as client,
        ):
            yield client, tagveil, site


def test_with_tagveil_down_each_request_reaches_the_site_once_and_whole(served):
    client, tagveil, site = served
    client.get("/")
    tagveil.__exit__()
    for method, body in WRITES:
        assert client.request(method, "/a%2Fb?c=d", content=body).text == "hello"
    assert [(each.method, each.body) for each in site.arrivals] == WRITES
    assert {each.path for each in site.arrivals} == {"/links/a%2Fb?c=d"}
    # Shaarli ends a session when these change.
    for name in ("host", "x-forwarded-for", "x-forwarded-proto", "x-forwarded-host"):
        assert site.arrivals[-1].headers[name] == tagveil.arrivals[0].headers[name] is not None


def test_what_tagveil_received_is_never_sent_again_and_the_next_request_still_goes_to_it(served):
    client, tagveil, site = served
    for method, body in WRITES:
        tagveil.behave()
        assert client.get("/").status_code == 200
        answer_with(tagveil, None)
        assert client.request(method, "/write", content=body).status_code == 502
    answer_with(tagveil, (502, [], b"the site failed"))
    assert client.post("/last").status_code == 502
    assert [(each.method, each.body) for each in tagveil.arrivals if "write" in each.path] == WRITES
    assert site.arrivals == []
    assert not any("x-forwarded-for" in each.headers for each in tagveil.arrivals if each.path == PING)
