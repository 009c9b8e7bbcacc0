"""Requests to public names are only built here, and never sent."""

import asyncio

import httpx
import pytest

from profiles.errors import TagveilError
from proxy.config.home import Home
from proxy.config.settings import Settings
from proxy.decoys import downloads
from tests.support.front_server import FrontServer


def request_for(url, monkeypatch, addresses, upstream=None):
    async def look_up(host):
        assert not upstream, "a look-up would go round the user's proxy"
        return addresses

    async def build():
        fetcher = downloads.Downloads(Home(), Settings(proxy={"upstream": upstream}))
        async with fetcher.client:
            return await fetcher._public(httpx.URL(url))

    monkeypatch.setattr(downloads, "addresses_of", look_up)
    return asyncio.run(build())


@pytest.mark.parametrize("private", ["127.0.0.1", "192.168.1.1", "100.64.0.1", "::1", "::ffff:10.0.0.1"])
def test_a_public_name_for_a_private_address_is_refused(monkeypatch, private):
    with pytest.raises(TagveilError, match="public web"):
        request_for("https://example.net/feed", monkeypatch, ["93.184.215.14", private])


@pytest.mark.parametrize("upstream", [None, "http://127.0.0.1:9"])
@pytest.mark.parametrize(
    "url", ["http://nas/", "http://nas.local/", "http://10.0.0.1/", "https://example.net:8443/"]
)
def test_an_address_for_home_use_is_refused(monkeypatch, url, upstream):
    with pytest.raises(TagveilError, match="public web"):
        request_for(url, monkeypatch, ["93.184.215.14"], upstream)


def test_the_request_goes_over_tls_to_the_address_that_was_checked(monkeypatch):
    request = request_for("http://example.net/feed", monkeypatch, ["93.184.215.14"])
    assert str(request.url) == "https://93.184.215.14/feed"
    assert request.headers["Host"] == request.extensions["sni_hostname"] == "example.net"
    assert (
        request_for("http://example.net/", monkeypatch, [], "http://127.0.0.1:9").url
        == "https://example.net/"
    )


def test_downloads_go_through_the_users_own_proxy():
    async def get(upstream, url):
        fetcher = downloads.Downloads(Home(), Settings(proxy={"upstream": upstream}))
        async with fetcher.client:
            return await fetcher.get(url, vouched=url)

    with FrontServer() as upstream, FrontServer() as site:
        upstream.interfere = lambda arrival, _: (200, [], arrival.path.encode())
        assert asyncio.run(get(upstream.url, site.url + "/feed")) == f"{site.url}/feed".encode()
    assert site.arrivals == []
