"""The gateway behind the real Caddy, before a linkding with two accounts."""

import json

import pytest

from tests.support.gateway import behind_gateway, files_of
from tests.support.hiding import DIAGNOSIS, Hiding
from tests.support.shaarli_server import wait_until
from tests.support.stand_ins.linkding import Linkding
from tests.support.users import LinkdingApi, LinkdingForms

TITLES = {"https://example.org/1": DIAGNOSIS, "https://example.org/2": "Mountain stages of the Tour"}


class FetchingTitles(Linkding):
    def save(self, user, fields, item=None):
        if item is None and not fields.get("title"):
            fields = fields | {"title": TITLES[fields["url"]]}
        if isinstance(fields.get("tag_names"), str):  # from a form
            fields = fields | {"tag_names": [fields["tag_names"]], "shared": fields["shared"] == "true"}
        return super().save(user, fields, item)


@pytest.fixture
def site():
    with FetchingTitles() as site:
        yield site


@pytest.fixture
def scene(proxy, site, tmp_path):
    settings = {
        "kind": "linkding",
        "token": "token-alice",
        "keep_private": ["health"],
        "audience": "operator",
    }
    with behind_gateway(proxy, site.url, tmp_path, server="caddy", **settings) as scene:
        yield scene


def shown(user):
    return {each.url: each.public for each in user.bookmarks()}


def test_only_the_owners_saves_are_touched_and_nothing_of_another_account_is_kept(scene):
    for name, public in (("bob", True), ("alice", False)):
        users = [LinkdingApi(scene.url, name), LinkdingForms(scene.url, name)]
        urls = [f"https://{name}.example.org/{way}" for way in ("api", "form", "linkdy")]
        for user, url in zip(users, urls, strict=False):
            user.save(url, ["hiv", f"tag-of-{name}"], DIAGNOSIS)
        linkdy = {"url": urls[2], "title": "Notes", "tag_names": "hiv,aids", "shared": "true"}
        reply = users[0].http.post(
            "/api/bookmarks/", files={key: (None, each) for key, each in linkdy.items()}
        )
        assert sorted(reply.json()["tag_names"]) == ["aids", "hiv"]
        assert shown(users[0]) == dict.fromkeys(urls, public)
    wait_until(lambda: len(Hiding(scene.proxy).caught()) == 3)
    assert (scene.proxy.status()["all_bookmarks"], scene.proxy.status()["problems"]) == (3, [])
    files = files_of(scene.proxy)
    assert b"tag-of-alice" in files
    assert not any(each in files for each in (b"bob.example", b"tag-of-bob", b"token-bob"))
    assert len(scene.proxy.engine.sites["links"].live.connection.held_logins()) == 1


def test_an_address_alone_is_private_until_its_title_has_been_judged(scene):
    phone = LinkdingApi(scene.url)
    replies = [phone.http.post("/api/bookmarks/", json={"url": url, "shared": True}).json() for url in TITLES]
    assert [(each["title"], each["shared"]) for each in replies] == list(
        zip(TITLES.values(), (False, True), strict=True)
    )
    assert shown(phone) == dict(zip(TITLES, (False, True), strict=True))
    hiding = Hiding(scene.proxy)
    [entry] = wait_until(hiding.caught)
    assert (entry["title"], entry["cause"]) == (DIAGNOSIS, "caught")
    assert (scene.proxy.status()["problems"], len(scene.proxy.alerts)) == ([], 1)


def test_an_address_alone_stays_private_and_is_announced_if_publishing_fails(scene, site):
    site.interfere = lambda arrival, _: (500, [], b"") if arrival.method == "PATCH" else site.answer(arrival)
    phone, url = LinkdingApi(scene.url), "https://example.org/2"
    assert phone.http.post("/api/bookmarks/", json={"url": url, "shared": True}).json()["shared"] is False
    assert [json.loads(each.body)["shared"] for each in site.arrivals if each.body] == [False, True]
    wait_until(lambda: any("saved as private" in each for each in scene.proxy.alerts))
