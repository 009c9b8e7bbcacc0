import json

import pytest

from profiles.errors import TagveilError
from proxy.sites.bluesky import handles
from tests.support.proxy_harness import ApiError


@pytest.mark.parametrize(
    "pasted",
    [
        "Alice.bsky.social ",
        "\u202a@alice.bsky.social\u202c",
        "https://bsky.app/profile/alice.bsky.social/post/3k",
    ],
)
def test_a_handle_is_known_however_it_was_copied(pasted):
    assert handles.handle_in(pasted) == "alice.bsky.social"


@pytest.mark.parametrize(
    "pasted", ["links.example.org", "https://social.example/@alice", "@alice@social.example"]
)
def test_other_addresses_are_no_handles(pasted):
    assert handles.handle_in(pasted) is None


def test_half_a_handle_is_refused():
    with pytest.raises(TagveilError, match="whole of it"):
        handles.clean("@alice")


@pytest.fixture
def probe(sky, monkeypatch):
    monkeypatch.setattr(handles, "RESOLVER", sky.front.url)
    monkeypatch.setattr(handles, "DIRECTORY", sky.server.directory)
    return lambda **pasted: sky.proxy.api("POST", "/probe", pasted)


def test_a_handle_leads_to_the_server_that_holds_it(sky, probe):
    found = probe(url=f"@{sky.me.handle}")
    assert (found["kind"], found["handle"]) == ("bluesky", sky.me.handle)
    assert found["url"] == f"http://localhost:{sky.server.port}"
    with pytest.raises(ApiError, match="knows no account called nobody"):
        probe(handle="nobody.test")


def test_a_handle_that_the_account_does_not_own_to_is_refused(sky, probe):
    sky.once("resolveHandle", lambda *_: (200, [], json.dumps({"did": sky.me.did}).encode()))
    with pytest.raises(ApiError, match="knows no account"):
        probe(handle="other.test")


def test_a_server_of_ones_own_is_asked_and_nobody_else(sky, probe):
    with pytest.raises(ApiError, match="needs your handle"):
        probe(url=sky.server.url)
    with pytest.raises(ApiError, match="does not hold an account"):
        probe(url=sky.server.url, handle="nobody.test")
    assert probe(url=sky.server.url + "/", handle=sky.me.handle)["url"] == sky.server.url
    assert sky.front.arrivals == []
