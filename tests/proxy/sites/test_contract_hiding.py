"""Hiding, undoing and keep_private, on every way in. Shaarli is the real server; the rest are stand-ins."""

import pytest

from proxy.sites import KINDS
from tests.proxy.sites.test_contract import WAYS_IN
from tests.proxy.sites.test_contract_token_only import SITES as TOKEN_ONLY
from tests.support import users
from tests.support.hiding import DIAGNOSIS, Hiding, private_urls
from tests.support.shaarli_server import wait_until
from tests.support.stand_ins.raindrop import ALSO_PRIVATE, ALSO_PUBLIC, PUBLIC

FIRST, SECOND, THIRD = (f"https://example.org/{number}" for number in range(3))
CLINIC = "https://example.org/clinic"
SAVED_TOGETHER = [(SECOND, "Race"), (CLINIC, DIAGNOSIS), (THIRD, "Race")]


@pytest.fixture(params=WAYS_IN, ids=lambda each: each.__name__)
def scene(request, make_scene):
    return make_scene(request.param)


@pytest.fixture
def hiding(scene):
    return Hiding(scene.proxy)


def test_every_site_that_can_hide_is_under_contract():
    assert {name for name, kind in KINDS.items() if kind.hider and not kind.takes_down} == {
        each.kind for each in WAYS_IN
    } | TOKEN_ONLY.keys()


def test_only_visibility_changes_and_only_what_we_hid_comes_back(scene, hiding):
    proxy = scene.proxy
    scene.elsewhere.save(CLINIC, ["hiv", "c++"], f"{DIAGNOSIS} & <co>")
    scene.elsewhere.save("https://example.org/diary", ["hiv"], "My HIV diary", public=False)
    scene.save_many()
    proxy.set_site(audience="public")
    before, tags = sorted(scene.elsewhere.bookmarks(), key=str), scene.status()["real_tags"]

    outcome = hiding.hide(topics=["health"], urls=[FIRST])
    assert {each["url"] for each in outcome["hidden"]} == {CLINIC, FIRST}, outcome
    hidden = [each._replace(public=False) if each.url in (CLINIC, FIRST) else each for each in before]
    assert sorted(scene.elsewhere.bookmarks(), key=str) == hidden
    status = scene.status()
    assert (status["hiding"]["hidden"], status["problems"]) == (2, [])
    assert status["real_tags"] < tags
    assert proxy.api("GET", "/sites/links/findings")["findings"] == []
    assert proxy.sync()["changed"] == 0, "our copy already had it"

    assert [each["url"] for each in hiding.unhide(topics=["health"])["restored"]] == [CLINIC]
    assert [each["url"] for each in hiding.unhide(all=True)["restored"]] == [FIRST]
    assert sorted(scene.elsewhere.bookmarks(), key=str) == before
    assert scene.status()["real_tags"] == tags


def test_what_the_user_has_made_private_or_changed_stays_private(scene, hiding):
    scene.save_many()
    reviewed = [each["url"] for each in hiding.preview(urls=[FIRST, SECOND, THIRD])["bookmarks"]]
    scene.elsewhere.bulk_visibility(scene.held(FIRST), public=False)
    outcome = hiding.call("hide", urls=reviewed)
    assert [each["url"] for each in outcome["skipped"]] == [FIRST], outcome

    [second] = scene.held(SECOND)
    scene.elsewhere.save(SECOND, second.tags, "Now with my name in it", public=False, id=second.id)
    for public in (True, False):
        scene.user.bulk_visibility(scene.held(THIRD), public=public)
        scene.status()
    outcome = hiding.call("unhide", urls=reviewed)
    assert (outcome["restored"], len(outcome["skipped"])) == ([], 3), outcome
    assert private_urls(scene) == {FIRST, SECOND, THIRD}


def test_keep_private_catches_a_sensitive_save_and_publishing_holds(scene, hiding):
    proxy, user = scene.proxy, scene.user
    scene.save_many(1)
    proxy.alerts.clear()
    user.save("https://example.org/before", ["hiv"], DIAGNOSIS)
    assert private_urls(scene) == set(), "it is off until asked for"
    wait_until(lambda: any("may give you away" in each for each in proxy.alerts))
    proxy.set_site(keep_private=["health"])
    proxy.alerts.clear()

    user.save(CLINIC, ["hiv"], DIAGNOSIS)
    assert [(each.title, each.tags, each.public) for each in scene.held(CLINIC)] == [
        (DIAGNOSIS, ["hiv"], False)
    ]
    user.save(SECOND, ["cycling"], "Mountain stages of the Tour")
    user.save(THIRD, ["bankruptcy", "debt"], "How to file for bankruptcy")
    assert private_urls(scene) == {CLINIC}
    [caught] = hiding.caught()
    assert (caught["url"], caught["cause"], caught["topics"]) == (CLINIC, "caught", ["health"])
    [alert] = wait_until(lambda: [each for each in proxy.alerts if "private" in each])
    assert not any(word in alert.lower() for word in ("hiv", "health", "clinic"))

    assert hiding.call("unhide/preview", all=True)["bookmarks"] == [], "it has never been public"
    assert hiding.call("publish", id=caught["id"])["restored"]
    [held] = scene.held(CLINIC)
    user.save(CLINIC, ["hiv", "aids"], f"{DIAGNOSIS}: what next", id=held.id)
    proxy.sync()
    assert (private_urls(scene), hiding.caught(), scene.status()["hiding"]["pending"]) == (set(), [], 0)


def test_only_public_leaves_public_only_the_new_saves_with_its_tags(scene, hiding):
    scene.save_many(1)
    scene.proxy.set_site(only_public=["Python"])
    scene.user.save(SECOND, ["python", "golf"], "Scoring golf")
    scene.user.save(THIRD, ["golf"], "A round at dawn")
    # Raindrop's app sends the tags after the save, and nothing is ever published unasked.
    private = {SECOND, THIRD} if isinstance(scene.user, users.RaindropApp) else {THIRD}
    assert private_urls(scene) == private
    scene.proxy.status()
    scene.elsewhere.save("https://example.org/typing", ["python"], "Typing")
    scene.elsewhere.save(CLINIC, ["cycling"], "Mountain stages of the Tour")
    scene.proxy.sync()
    wait_until(lambda: len(hiding.caught()) == len(private) + 1)
    assert private_urls(scene) == private | {CLINIC}


def test_a_save_from_another_device_is_made_private_at_the_next_check(scene, hiding):
    scene.elsewhere.save("https://example.org/old", ["hiv"], DIAGNOSIS)
    scene.proxy.set_site(keep_private=["health"])
    scene.save_many(1)
    scene.elsewhere.save(CLINIC, ["hiv"], DIAGNOSIS)
    scene.elsewhere.save(SECOND, ["cycling"], "Mountain stages of the Tour")
    scene.proxy.sync()
    [caught] = wait_until(hiding.caught)
    assert (caught["url"], caught["cause"]) == (CLINIC, "arrived")
    assert private_urls(scene) == {CLINIC}, "the history that was there first is the user's to review"


@pytest.mark.parametrize("way_in", [users.LinkdingForms, users.LinkdingApi], ids=lambda each: each.__name__)
def test_linkdings_auto_tagging_rules_never_add_a_tag(make_scene, way_in):
    scene = make_scene(way_in)
    scene.save_many(1)
    scene.server.set_auto_tag("example.org", "ruled")
    scene.user.save(SECOND, ["golf"])
    scene.proxy.sync()
    before, hiding = scene.elsewhere.bookmarks(), Hiding(scene.proxy)
    outcome = hiding.hide(urls=[FIRST, SECOND])
    skipped = {each["url"] for each in outcome["skipped"] if "auto-tagging" in each["reason"]}
    assert skipped == ({FIRST} if way_in is users.LinkdingApi else set())
    assert scene.elsewhere.bookmarks() == [each._replace(public=each.url in skipped) for each in before]
    hiding.unhide(all=True)
    assert scene.elsewhere.bookmarks() == before


def test_a_hidden_linkding_bookmark_that_is_marked_as_read_is_published_only_anyway(make_scene):
    scene = make_scene(users.LinkdingApi)
    scene.save_many(1)
    hiding, path = Hiding(scene.proxy), f"/api/bookmarks/{scene.held(FIRST)[0].id}/"
    scene.user.http.patch(path, json={"unread": True})
    hiding.hide(urls=[FIRST])
    scene.elsewhere.http.patch(path, json={"unread": False})
    [skipped] = hiding.unhide(all=True)["skipped"]
    assert skipped["changed"]
    assert skipped["reason"].endswith("saved or marked, with the same title, tags and notes.")
    assert hiding.call("unhide", urls=[FIRST], anyway=True)["restored"]
    assert private_urls(scene) == set()


def test_pinboard_keeps_the_date_the_notes_and_the_unread_flag(make_scene):
    scene = make_scene(users.PinboardToken)
    fields = {"description": "Race", "extended": "One\n& two", "dt": "2011-02-03T04:05:06Z", "toread": "yes"}
    scene.user.call("/posts/add", url=FIRST, tags="golf .own c++", **fields)
    scene.user.call("/posts/add", url=SECOND, description="Long", extended="é" * 2000)
    before = {each["href"]: dict(each) for each in scene.server.items}
    outcome = Hiding(scene.proxy).hide(urls=[FIRST, SECOND])
    assert "too long" in outcome["skipped"][0]["reason"]
    before[FIRST]["shared"] = "no"
    assert {each["href"]: each for each in scene.server.items} == before

    scene.proxy.set_site(keep_private=["health"])
    scene.user.call("/posts/add", url=CLINIC, description=DIAGNOSIS)
    assert not scene.held(CLINIC)[0].public, "a save that does not say is public by default"


def test_raindrop_returns_each_bookmark_to_its_own_collection_unless_the_user_has_filed_it(make_scene):
    scene = make_scene(users.RaindropToken)
    scene.proxy.set_site(keep_private=["health"])
    scene.save_many(1)
    items = [
        {"link": url, "title": title, "collection": {"$id": ALSO_PUBLIC}} for url, title in SAVED_TOGETHER
    ]
    scene.user.http.post("/raindrops", json={"items": items})
    assert private_urls(scene) == {CLINIC}
    hiding = Hiding(scene.proxy)
    hiding.hide(urls=[FIRST, SECOND, THIRD])
    scene.elsewhere.http.put(f"/raindrop/{scene.held(THIRD)[0].id}", json={"collectionId": ALSO_PRIVATE})
    hiding.call("unhide", urls=[FIRST, SECOND, THIRD, CLINIC])
    places = {each["link"]: each["collectionId"] for each in scene.server.items}
    assert places == {FIRST: PUBLIC, SECOND: ALSO_PUBLIC, THIRD: ALSO_PRIVATE, CLINIC: ALSO_PUBLIC}
