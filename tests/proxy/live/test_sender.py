"""The sender drives mitmproxy's internals, so these tests are the first to run on a new mitmproxy."""

import asyncio
import gzip
import threading

import pytest
from mitmproxy import http

from proxy.errors import SiteError
from proxy.live.sender import Sender
from tests.support.front_server import FrontServer, make_certificate


@pytest.fixture
def send(proxy):
    def run(*urls, timeout=60):
        async def over_one_sender():
            requests = [http.Request.make("POST", url, b"sent", {"Host": "site"}) for url in urls]
            sender = Sender(requests[0], None, ())
            try:
                return [(await sender.send(request, timeout)).content for request in requests]
            finally:
                await sender.close()

        return asyncio.run_coroutine_threadsafe(over_one_sender(), proxy.loop).result()

    return run


@pytest.fixture
def server():
    with FrontServer() as server:
        yield server


def test_requests_share_a_connection_and_replies_are_unpacked(send, server):
    server.interfere = lambda arrival, _: (
        200,
        [("Content-Encoding", "gzip")],
        gzip.compress(arrival.path.encode() + arrival.body),
    )
    assert send(f"{server.url}/a", f"{server.url}/b") == [b"/asent", b"/bsent"]
    assert len({each.connection for each in server.arrivals}) == 1


def test_a_silent_server_times_out(send, server):
    over = threading.Event()
    server.interfere = lambda *_: over.wait() and None
    with pytest.raises(SiteError, match="did not answer"):
        send(server.url, timeout=0.2)
    over.set()


def test_a_dropped_connection_is_not_retried(send, server):
    server.interfere = lambda *_: None
    with pytest.raises(SiteError, match=r"connection to 127\.0\.0\.1 failed"):
        send(server.url)
    assert len(server.arrivals) == 1


def test_an_untrusted_server_gets_nothing(send, tmp_path):
    with FrontServer(tls=make_certificate(tmp_path)[1]) as server:
        with pytest.raises(SiteError, match="not trusted"):
            send(server.url)
        assert server.arrivals == []


def test_a_reply_past_the_limit_is_refused(send, server, monkeypatch):
    monkeypatch.setattr("proxy.live.sender.REPLY_LIMIT", 4)
    with pytest.raises(SiteError, match="damaged or over"):
        send(server.url)
