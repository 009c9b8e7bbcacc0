"""Sites that list and hide by token alone."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.support.front_server import FrontServer
from tests.support.hiding import DIAGNOSIS, Hiding
from tests.support.phones import KarakeepPhone, LinkwardenPhone
from tests.support.proxy_harness import ApiError
from tests.support.scene import settled
from tests.support.shaarli_server import wait_until
from tests.support.stand_ins.karakeep import Karakeep
from tests.support.stand_ins.linkwarden import USERS, Linkwarden

SITES = {"karakeep": (Karakeep, KarakeepPhone), "linkwarden": (Linkwarden, LinkwardenPhone)}
CLINIC, RACE, DIARY = (f"https://example.org/{name}" for name in ("clinic", "race", "diary"))
every_site = pytest.mark.parametrize("kind", SITES)


@pytest.fixture
def site(kind, proxy, running, monkeypatch):
    monkeypatch.setattr("proxy.sites.karakeep.PAGE", 2)
    server = running(SITES[kind][0]())
    phone = SITES[kind][1](server.url)
    front, private = running(FrontServer(server.port)), phone.place("Diary", public=False)
    phone.save(CLINIC, DIAGNOSIS, ["hiv", "à lire"])
    phone.save(RACE, "Mountain stages of the Tour", ["cycling"])
    phone.save(DIARY, "My HIV diary", ["hiv"], private)

    def connect(**settings):
        proxy.add_site(kind=kind, url=front.url, audience="public", **settings)
        proxy.api("PUT", "/sites/links/token", {"token": phone.token})
        return settled(proxy)

    yield SimpleNamespace(
        server=server, front=front, phone=phone, private=private, connect=connect, hiding=Hiding(proxy)
    )
    phone.http.close()


def urls(rows):
    return {each["url"] for each in rows}


def found(proxy):
    return {
        x["url"] for each in proxy.api("GET", "/sites/links/findings")["findings"] for x in each["bookmarks"]
    }


@every_site
def test_it_is_recognised_and_nothing_of_it_is_decrypted(kind, proxy, running):
    url = running(SITES[kind][0]()).url
    probed = proxy.api("POST", "/probe", {"url": f"{url}/?next=/dashboard"})
    assert (probed["kind"], probed["url"]) == (kind, url)
    proxy.add_site(kind=kind, url="https://links.test")
    assert proxy.engine.services.settings.hosts() == set()
    with pytest.raises(ApiError, match="posts no decoys"):
        proxy.set_site(mode="forge", audience="public")


@every_site
def test_a_finding_is_hidden_and_put_back_with_nothing_else_changed(site, proxy):
    status, before = site.connect(), site.phone.state()
    assert (proxy.sync()["unchanged"], status["problems"], found(proxy)) == (3, [], {CLINIC})
    assert "bookmark" in status["verdict"]["headline"], "these are no posts"
    with pytest.raises(ApiError, match="does not accept that token"):
        proxy.api("PUT", "/sites/links/token", {"token": "wrong"})

    outcome = site.hiding.hide(topics=["health"])
    assert (urls(outcome["hidden"]), "as a logged-out visitor, and found nothing" in str(outcome)) == (
        {CLINIC},
        True,
    )
    assert (site.phone.visible(), found(proxy), proxy.sync()["changed"]) == ({RACE}, set(), 0)
    assert site.phone.state()[CLINIC][:-1] == before[CLINIC][:-1]
    assert urls(site.hiding.unhide(all=True)["restored"]) == {CLINIC}
    assert site.phone.state() == before


@every_site
def test_polling_keeps_private_a_new_save_and_one_that_is_filed_in_public_later(site, proxy):
    site.connect(keep_private=["health"], poll_minutes=0.002)
    site.phone.save(f"{CLINIC}/2", DIAGNOSIS, ["hiv"])
    site.phone.save(f"{RACE}/2", "Time trials", ["cycling"])
    wait_until(site.hiding.caught)
    site.phone.file(DIARY, site.phone.public)
    wait_until(lambda: len(site.hiding.caught()) == 2)
    assert site.phone.visible() == {CLINIC, RACE, f"{RACE}/2"}

    site.phone.file(DIARY, site.phone.public)  # again, and so on purpose
    wait_until(lambda: DIARY in found(proxy))
    assert (settled(proxy)["hiding"]["pending"], DIARY in site.phone.visible()) == (0, True)


@every_site
def test_making_a_place_public_or_private_is_noticed_by_polling(site, proxy):
    site.connect(poll_minutes=0.002)
    site.phone.set_public(site.private, True)
    wait_until(lambda: found(proxy) == {CLINIC, DIARY})


@every_site
def test_what_is_gone_or_has_nowhere_to_return_to_is_skipped_with_the_reason(site, proxy):
    site.connect()
    site.phone.delete(RACE)
    outcome = site.hiding.call("hide", urls=[RACE, CLINIC])
    assert (urls(outcome["hidden"]), urls(outcome["skipped"])) == ({CLINIC}, {RACE})
    assert proxy.status()["has_token"], "Linkwarden's 401 for a deleted link is no revoked token"
    site.phone.set_public(site.phone.public, False)
    [skipped] = site.hiding.call("unhide", urls=[CLINIC])["skipped"]
    assert "is now private" in skipped["reason"]


@every_site
def test_a_write_that_fails_after_it_landed_can_still_be_undone_whole(site, kind, proxy):
    if kind == "karakeep":
        site.phone.file(CLINIC, site.phone.place("Second", public=True))
        site.phone.file(CLINIC, site.private)
    site.connect()
    before = site.phone.state()

    def fail_once(arrival, forward):
        answer = forward()
        if arrival.method in ("GET", "POST"):
            return answer
        site.front.behave()
        return 502, [], b""

    for action, visible in (("hide", {RACE}), ("unhide", {RACE, CLINIC})):
        site.front.interfere = fail_once
        site.hiding.call(action, urls=[CLINIC])
        wait_until(lambda: not proxy.status()["hiding"]["pending"])
        assert site.phone.visible() == visible
    assert site.phone.state() == before


@pytest.mark.parametrize("kind", ["karakeep"])
@pytest.mark.parametrize("query", ["#hiv", "-list:Reading"])
def test_a_smart_list_that_shows_it_or_would_gain_it_never_makes_a_hide_look_done(site, query):
    site.phone.place("Clever", public=True, type="smart", query=query)
    site.connect()
    before, outcome = site.phone.state(), site.hiding.hide(urls=[CLINIC])
    assert (outcome["hidden"], "“Clever”" in outcome["skipped"][0]["reason"]) == ([], True)
    assert site.phone.state() == before


@pytest.mark.parametrize("kind", ["linkwarden"])
def test_members_see_a_shared_collection_and_only_its_owner_can_move_a_link_out(site, proxy):
    site.server.page_size = 2
    bob = LinkwardenPhone(site.server.url, "token-bob")
    theirs = bob.place("Team", public=False, members=[{"userId": USERS["alice"]}])
    bob.save("https://example.org/bobs", DIAGNOSIS, ["hiv"], theirs)
    bob.http.close()
    site.phone.save(f"{CLINIC}/2", DIAGNOSIS, ["hiv"], theirs)
    site.phone.set_public(site.private, False, name="Private", members=[{"userId": USERS["bob"]}])
    assert (site.connect()["bookmarks"], found(proxy)) == (4, {CLINIC, DIARY, f"{CLINIC}/2"})
    outcome = site.hiding.hide(topics=["health"])
    assert (urls(outcome["hidden"]), "only its owner" in outcome["skipped"][0]["reason"]) == (
        {CLINIC, DIARY},
        True,
    )
    [shelter] = {each["collectionId"] for each in site.server.items if each["url"] in (CLINIC, DIARY)}
    assert site.server.collections[shelter]["members"] == []


@pytest.mark.parametrize("kind", ["linkwarden"])
def test_a_deletion_that_cuts_the_listing_short_loses_nothing_from_our_copy(site, proxy):
    site.connect()
    site.server.page_size = 1

    def delete_the_cursor(arrival, forward):
        if "cursor" in arrival.path:
            site.front.behave()
            site.phone.delete(DIARY)
        return forward()

    site.front.interfere = delete_the_cursor
    proxy.engine.services.limits, limits = replace(proxy.limits, patience_seconds=1), proxy.limits
    with pytest.raises(ApiError, match="Another device"):
        proxy.sync()
    proxy.engine.services.limits = limits
    assert found(proxy) == {CLINIC}
