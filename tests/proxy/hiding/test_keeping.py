"""keep_private on the real Shaarli: requests of every shape, and failures of ours."""

import asyncio

import pytest

from profiles.errors import TagveilError
from proxy.store.database import StoreError
from tests.support.hiding import DIAGNOSIS, Hiding
from tests.support.shaarli_server import wait_until

CLINIC, RACE = "https://example.org/clinic", "https://example.org/race"


@pytest.fixture
def scene(make_scene):
    scene = make_scene()
    scene.proxy.set_site(keep_private=["health"])
    return scene


def held(scene):
    return [(each["title"], bool(each["private"])) for each in scene.shaarli.bookmarks()]


@pytest.mark.parametrize("fault", ["missing", "slow"])
def test_a_save_that_cannot_be_judged_is_private_and_the_user_is_told(scene, monkeypatch, fault):
    async def judge(post):
        if fault == "missing":
            raise TagveilError("The language model is missing.")
        await asyncio.Event().wait()

    monkeypatch.setattr("proxy.hiding.keeping.JUDGE_SECONDS", 0.2)
    monkeypatch.setattr(scene.proxy.engine.sites["links"].live.guard, "judge", judge)
    scene.user.save(RACE, "cycling", "Race")
    assert held(scene) == [("Race", True)]
    wait_until(lambda: any("could not be checked in time" in each for each in scene.proxy.alerts))
    hiding = Hiding(scene.proxy)
    [entry] = hiding.caught()
    assert entry["cause"] == "unjudged"
    assert ("The language model is missing." in scene.proxy.status()["problems"]) == (fault == "missing")
    hiding.call("publish", id=entry["id"])
    assert held(scene) == [("Race", False)]


def test_a_save_is_private_even_if_the_journal_cannot_be_written(scene, monkeypatch):
    def full(*_):
        raise StoreError("The disk is full.")

    monkeypatch.setattr("proxy.store.journal.add", full)
    scene.user.save(CLINIC, "hiv", DIAGNOSIS)
    assert held(scene) == [(DIAGNOSIS, True)]
    assert any("saved as private" in each for each in scene.proxy.alerts)


def test_every_shape_of_request_is_caught_and_otherwise_left_as_it_was(scene):
    user, notes = scene.user, "Line one\r\n\r\nü + 100% & more"
    form = {"lf_url": f"{CLINIC}/1", "lf_title": DIAGNOSIS, "lf_description": notes, "lf_private": "off"}
    user.http.post("/admin/shaare", data=form | {"token": user.token()}, files={"extra": ("a", b"b")})
    user.api("POST", "/links", json={"url": f"{CLINIC}/2", "title": DIAGNOSIS, "description": notes})
    user.api("POST", "/links", data={"url": f"{CLINIC}/3", "tags[]": ["hiv", "aids"], "description": notes})
    user.save(f"{CLINIC}/4?utm_source=mail", "hiv", DIAGNOSIS, notes=notes, source="bookmarklet")
    user.save("", "hiv", f"{DIAGNOSIS}: a note", notes=notes)
    assert [(each["description"], each["private"]) for each in scene.shaarli.bookmarks()] == [
        (notes, True)
    ] * 5
    hiding = Hiding(scene.proxy)
    wait_until(lambda: len(hiding.caught()) == 5)
    for entry in hiding.caught():
        assert hiding.call("publish", id=entry["id"])["restored"], entry
    assert not any(private for _, private in held(scene))


def test_health_covers_mental_health_addiction_and_pregnancy(scene):
    titles = ["Coming off antidepressants", "Alcoholics Anonymous meetings", "Ovulation calculator"]
    for number, title in enumerate(titles):
        scene.user.save(f"{RACE}/{number}", "", title)
    assert held(scene) == [(title, True) for title in titles]
    topics = [each["topics"] for each in Hiding(scene.proxy).caught()]
    assert {"mental-health", "addiction", "pregnancy"} <= set().union(*topics)


def test_an_edit_is_caught_only_when_it_adds_the_subject(scene):
    user = scene.user
    user.save(RACE, "cycling", "Race")
    user.save(CLINIC, "hiv", DIAGNOSIS, private=True)
    scene.proxy.status()
    user.save(RACE, "cycling hiv", DIAGNOSIS, id=0)
    user.save(CLINIC, "hiv aids", DIAGNOSIS, id=1)
    scene.proxy.sync()
    assert held(scene) == [(DIAGNOSIS, True), (DIAGNOSIS, False)]


def test_a_second_click_on_save_is_caught_too_and_a_refused_save_is_not_announced(scene):
    hiding = Hiding(scene.proxy)
    scene.user.http.post("/admin/shaare", data={"lf_url": CLINIC, "lf_title": DIAGNOSIS, "token": "stale"})
    assert (hiding.caught(), hiding.journal(), scene.proxy.alerts) == ([], [], [])
    for _ in range(2):
        scene.user.save(CLINIC, "hiv", DIAGNOSIS)
        scene.proxy.status()
    assert held(scene) == [(DIAGNOSIS, True)] * 2
    assert hiding.call("keep", ids=[each["id"] for each in hiding.caught()]) == []


def test_a_tag_that_visitors_cannot_see_gives_nothing_away(scene):
    scene.user.save(RACE, "cycling .hiv", "Race")
    assert held(scene) == [("Race", False)]


def test_a_sync_that_brings_a_bookmark_of_the_same_title_does_not_pass_for_the_save(scene):
    scene.user.http.post("/admin/shaare", data={"lf_url": CLINIC, "lf_title": DIAGNOSIS, "token": "stale"})
    scene.elsewhere.save(RACE, "", DIAGNOSIS, private=True)
    scene.proxy.sync()
    assert Hiding(scene.proxy).journal() == []
