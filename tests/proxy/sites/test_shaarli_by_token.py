"""Hiding with the API secret alone, on the real Shaarli, whose PUT tidies what it is sent."""

import json
from datetime import date, timedelta
from itertools import count

import pytest

from proxy.store import bookmarks
from tests.support.front_server import FrontServer
from tests.support.hiding import DIAGNOSIS, Hiding, records
from tests.support.scene import settled
from tests.support.shaarli_server import API_SECRET, ShaarliUser, wait_until

KEPT = [
    *(
        "https://example.org/a b?x=1&&y=[2]#top",
        "http://me:pw@[::1]:8080/é",
        "https://Example.org",
        "http://example.org?q",
    ),
    *("https://example.org/?p=1", "https://example.org/shaare/abcdef", ""),  # the last is a note
]
REWRITTEN = [
    *("ftp://host/a", "file:///home/a.txt", "/?searchtags=x", "magnet:?xt=urn:btih:abc", "/shaare/abcdef"),
    *("https://example.org/?utm_source=x", "https://example.org:080/", "https://example.org:99999/"),
]


@pytest.fixture
def site(proxy, start_shaarli):
    server = start_shaarli(security={"allowed_protocols": ["ftp", "magnet"]})
    server.owner = ShaarliUser(server.url).log_in()

    def connect(url=server.url, **settings):
        proxy.add_site(kind="shaarli", url=url, **settings)
        proxy.api("PUT", "/sites/links/token", {"token": API_SECRET})
        settled(proxy)
        return Hiding(proxy)

    server.connect = connect
    return server


def test_only_what_comes_back_unchanged_is_sent_and_the_rest_is_skipped_with_the_reason(site):
    for url in [*KEPT, *REWRITTEN]:
        site.owner.save(url, "a", "Kept" if url in KEPT else "At risk")
    site.owner.save("https://example.org/dash", "---a", "At risk")
    hiding, before = site.connect(), records(site)
    outcome = hiding.hide(all=True)
    assert records(site) == {id: x | {"private": x["title"] == "Kept"} for id, x in before.items()}
    assert ["Shaarli's API would" in each["reason"] for each in outcome["skipped"]] == [True] * (
        len(REWRITTEN) + 1
    )
    assert len(hiding.unhide(all=True)["restored"]) == len(KEPT)
    assert records(site) == before


def split_a_lone_tag(arrival, forward):
    """As Shaarli does in versions after Debian's."""
    if arrival.method == "PUT" and len((link := json.loads(arrival.body))["tags"]) == 1:
        arrival.body = json.dumps(link | {"tags": link["tags"][0].split()}).encode()
        arrival.headers.replace_header("Content-Length", str(len(arrival.body)))
    return forward()


def test_a_lone_tag_with_a_space_is_kept_private_whole(site, running):
    front = running(FrontServer(site.port))
    front.interfere = split_a_lone_tag
    hiding = site.connect(front.url, keep_private=["health"], poll_minutes=0.002)
    link = {"url": "https://example.org/clinic", "title": DIAGNOSIS, "tags": ["à lire", ""], "private": False}
    site.owner.api("POST", "/links", json=link)
    wait_until(hiding.caught)
    assert [(each["private"], each["tags"]) for each in site.bookmarks()] == [(True, ["à lire"])]


def test_a_note_whose_permalink_starts_with_a_dash_is_found(site, proxy):
    """Shaarli's search takes such a word for one to leave out. One permalink in 64 is like that."""
    for day in count():
        created = f"{date(2020, 1, 1) + timedelta(day)}T00:00:00+00:00"
        note = site.owner.api("POST", "/links", json={"title": "A note", "created": created}).json()
        if note["shorturl"].startswith("-"):
            break
        site.owner.api("DELETE", f"/links/{note['id']}")
    hiding = site.connect()
    # As after a sync under a browser's login.
    proxy.engine.services.run(bookmarks.forget_ids, "links", write=True)
    assert (len(hiding.hide(all=True)["hidden"]), site.bookmarks()[0]["private"]) == (1, True)


def test_the_copy_of_an_address_that_the_api_cannot_change_is_skipped_with_the_reason(site):
    for title in ("First", "Second"):
        site.owner.save("https://example.org/twice", "a", title)
    site.owner.save("https://example.org/once", "a")
    outcome = site.connect().hide(all=True)
    [skipped] = outcome["skipped"]
    assert "this address twice" in skipped["reason"]
    assert [each["title"] for each in site.bookmarks() if not each["private"]] == [skipped["title"]]
