"""From a pasted address to a kind and a base URL. The fence is the only way out, as the user's `upstream`."""

import gzip
import threading

import pytest

from tests.support.fence import Fence
from tests.support.front_server import FrontServer, make_certificate
from tests.support.proxy_harness import ApiError
from tests.support.shaarli_server import free_port


@pytest.fixture
def fence(proxy):
    with Fence() as fence:
        proxy.configure("proxy", upstream=fence.url)
        yield fence


@pytest.fixture
def other():
    with FrontServer() as server:
        yield server


def probe(proxy, url, **more):
    return proxy.api("POST", "/probe", {"url": url, **more})


@pytest.mark.parametrize("path", ["", "/my/links"])
def test_any_page_of_a_site_gives_its_base(proxy, start_shaarli, path):
    url = start_shaarli(path=path).url
    ends = ["", "/", "/login", "/?", "/?page=2#top", "/tags/cloud", "/admin/tools"]
    typed = [url.replace("://", ":/"), url.replace("://", "//"), url.removeprefix("http://"), f" <{url}>\n"]
    for pasted in [url + end for end in ends] + typed:
        assert probe(proxy, pasted) == {"kind": "shaarli", "url": url, "warning": None}, pasted
    with pytest.raises(ApiError, match="a Shaarli site, not linkding"):
        probe(proxy, url, kind="Linkding")


def test_an_international_name_is_reached_through_the_upstream_with_no_query(proxy, fence, shaarli):
    fence.ports.add(shaarli.port)
    found = probe(proxy, f"http://Bücher.test:{shaarli.port}/login?key=secret")
    assert found["url"] == f"http://xn--bcher-kva.test:{shaarli.port}"
    assert fence.targets == [found["url"] + path for path in ("/login", "/open-search")]


def test_a_hosted_site_is_known_without_being_contacted(proxy, fence):
    pasted = {
        "pinboard.in/u:someone/": "pinboard",
        "https://app.raindrop.io/my/0": "raindrop",
        "https://www.last.fm/user/someone": "lastfm",
        "www.flickr.com/photos/someone": "flickr",
    }
    usual = proxy.api("GET", "/choices")["kinds"]
    for url, kind in pasted.items():
        assert probe(proxy, url) == {"kind": kind, "url": usual[kind]["default_url"], "warning": None}
    with pytest.raises(ApiError, match="Pinboard site, not Shaarli"):
        probe(proxy, "pinboard.in", kind="shaarli")
    assert probe(proxy, "links.test/login", kind="shaarli", check=False)["url"] == "https://links.test"
    with pytest.raises(ApiError, match="give the site's kind"):
        probe(proxy, "links.test", check=False)
    assert fence.hosts == []


def test_what_is_no_address_is_refused_unsent(proxy, fence):
    causes = {
        " ": "Give the site's address",
        "my links": "not a web address",
        "https://": "not a web address",
        "ftp://links.test": "must start with",
        "https://me@links.test": "no password",
    }
    for url, cause in causes.items():
        with pytest.raises(ApiError, match=cause):
            probe(proxy, url, kind="shaarli")
    assert fence.hosts == []


def test_a_site_that_is_down_needs_its_kind(proxy, other):
    other.interfere = lambda *_: (401, [], b"")
    for url, cause in ((f"http://127.0.0.1:{free_port()}", "cannot reach"), (other.url, "HTTP 401")):
        with pytest.raises(ApiError, match=f"{cause}.*give its kind"):
            probe(proxy, url)
        found = probe(proxy, f"{url}/login/?next=/", kind="linkding")
        assert (found["kind"], found["url"]) == ("linkding", url)
        assert cause in found["warning"]


def test_a_page_of_something_else_is_refused_however_large(proxy, other):
    bomb = gzip.compress(b" " * 2**25)
    other.interfere = lambda *_: (200, [], b"<p>" * 2**21)
    with pytest.raises(ApiError, match="does not see a Shaarli site"):
        probe(proxy, other.url, kind="shaarli")
    assert "cannot tell" in probe(proxy, other.url, kind="pinboard")["warning"]
    other.interfere = lambda *_: (200, [("Content-Encoding", "gzip")], bomb)
    with pytest.raises(ApiError, match="give its kind"):
        probe(proxy, other.url)


def test_a_redirect_to_another_host_is_named_and_not_followed(proxy, other):
    with FrontServer() as elsewhere:
        other.interfere = lambda *_: (302, [("Location", f"{elsewhere.url}/sso?key=secret")], b"")
        with pytest.raises(ApiError, match=f"sends visitors on to {elsewhere.url}/sso. If"):
            probe(proxy, other.url)
        assert elsewhere.arrivals == []
    other.interfere = lambda *_: (302, [("Location", "/again")], b"")
    with pytest.raises(ApiError, match="in a loop"):
        probe(proxy, other.url)


def test_a_silent_site_is_given_up(proxy, other):
    proxy.stop()
    proxy.start(request_seconds=0.2)
    finished = threading.Event()
    other.interfere = lambda *_: finished.wait() and None
    with pytest.raises(ApiError, match=r"did not answer within 0\.2 s"):
        probe(proxy, other.url)
    finished.set()


def test_a_home_servers_certificate_needs_its_file(proxy, shaarli, tmp_path):
    certificate, tls = make_certificate(tmp_path)
    with FrontServer(shaarli.port, tls) as front:
        bare = front.url.removeprefix("https://")
        with pytest.raises(ApiError, match="certificate is not trusted"):
            probe(proxy, bare)
        with pytest.raises(ApiError, match="holds no certificate"):
            probe(proxy, bare, ca_file=str(tmp_path / "missing.pem"))
        assert probe(proxy, bare, ca_file=str(certificate))["url"] == front.url
