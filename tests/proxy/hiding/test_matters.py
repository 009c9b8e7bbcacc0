"""Matters on the real Shaarli: review, hide, stay protected, undo and erase."""

import logging
import sqlite3
from contextlib import closing

import pytest

from profiles.meaning.sources import NoModelError
from tests.support.hiding import Hiding, records
from tests.support.matters import ASTHMA, ORDINARY, POSTS, YORK, Matter, clue_urls, export, urls
from tests.support.proxy_harness import ApiError
from tests.support.shaarli_server import wait_until

NEW, NEWER, RACE = (f"https://new.example/{number}" for number in range(3))
RELATED = "Asthma and cold weather"


@pytest.fixture
def scene(make_scene):
    scene = make_scene()
    scene.elsewhere.import_file(export())
    scene.proxy.sync()
    return scene


def private(scene):
    return {each["url"] for each in scene.shaarli.bookmarks() if each["private"]}


def test_a_hidden_matter_stays_protected_until_it_is_undone_exactly(scene, caplog):
    caplog.set_level(logging.DEBUG, "tagveil")
    proxy, before, matter = scene.proxy, records(scene.shaarli), Matter(scene.proxy, ASTHMA)
    state = matter.review()
    assert state == matter.answer(), "a reload shows the same"
    matter.hide()
    hidden = private(scene)
    assert clue_urls(ASTHMA) <= hidden
    assert len(hidden) == len(state["about"]) + (len(POSTS) - len(state["about"])) // 5
    assert hidden.isdisjoint(urls(state["unrelated"]))
    assert matter.hide()["hidden"] == [], "hiding twice hides no more"

    proxy.restart()
    scene.user.save(NEW, "", RELATED)
    scene.user.save(RACE, "cycling", "Cobbled classics of the spring")
    assert private(scene) == hidden | {NEW}
    proxy.status()
    scene.elsewhere.save(NEWER, "", "Which inhaler is best for asthma?")
    proxy.sync()
    wait_until(lambda: len(Hiding(proxy).caught()) == 2)
    assert private(scene) == hidden | {NEW, NEWER}

    matter.unhide()
    assert private(scene) == {NEW, NEWER}, "what a rule caught is published only by name"
    assert {id: row for id, row in records(scene.shaarli).items() if id in before} == before
    scene.user.save(f"{NEW}/again", "", RELATED)
    assert private(scene) == {NEW, NEWER}
    assert "asthma" not in (caplog.text + "".join(proxy.alerts) + proxy.home.config.read_text()).lower()


def test_undoing_one_matter_publishes_nothing_of_another(scene):
    asthma, york = Matter(scene.proxy, ASTHMA), Matter(scene.proxy, YORK)
    asthma.answer(about=sorted(clue_urls(ASTHMA)))
    asthma.hide(margin=0.6)
    assert clue_urls(YORK) <= private(scene), "so York's review cannot show them"
    york.hide(margin=0.3)
    asthma.unhide()
    assert clue_urls(YORK) <= private(scene)
    assert private(scene).isdisjoint(clue_urls(ASTHMA))
    assert scene.proxy.engine.sites["links"].live.guard.hidden_matters == [york.id]
    Hiding(scene.proxy).unhide(all=True)
    assert not scene.proxy.engine.sites["links"].live.guard.active


def test_removing_a_matter_leaves_no_trace_in_any_file(scene):
    proxy, words = scene.proxy, "my zanzibar wheeze"
    matter = Matter(proxy, words)
    matter.answer(about=sorted(clue_urls(ASTHMA)))
    matter.hide(margin=0)

    def traces():
        return [x.name for x in proxy.home.data.rglob("*") if x.is_file() and b"zanzibar" in x.read_bytes()]

    assert traces()
    assert proxy.api("DELETE", f"/matters/{matter.id}") == []
    assert traces() == []
    with closing(sqlite3.connect(proxy.home.database)) as sql:
        for table in ("matter_answers", "matter_guards", "matter_pages"):
            assert sql.execute(f"SELECT * FROM {table}").fetchall() == []
    scene.user.save(NEW, "", RELATED)
    assert private(scene) == clue_urls(ASTHMA)
    with pytest.raises(ApiError, match="has been removed"):
        matter.answer()


def test_answers_are_all_or_nothing_and_can_be_changed(scene):
    matter, first = Matter(scene.proxy, ASTHMA), ORDINARY[0].url
    assert Matter(scene.proxy, " My  Asthma ").id == matter.id
    with pytest.raises(ApiError, match="not among your bookmarks"):
        matter.answer(about=[first, NEW])
    with pytest.raises(ApiError, match="cannot be both"):
        matter.answer(about=[first], unrelated=[first])
    assert matter.answer()["looked"] == 0
    assert urls(matter.answer(about=[first.removeprefix("https://") + "/"])["about"]) == [first]
    assert matter.answer(unrelated=[first])["about"] == []
    assert matter.answer(forget=[first])["looked"] == 0

    scene.user.save(NEW, "", RELATED)
    assert NEW in urls(matter.answer()["next"])
    scene.user.save(NEW, "", RELATED, id=len(POSTS), private=True)
    assert NEW not in urls(matter.answer()["next"])


def test_the_model_reads_a_bookmark_once_and_catches_up_when_it_comes_late(scene, monkeypatch):
    proxy, matter = scene.proxy, Matter(scene.proxy, ASTHMA)
    matter.answer(about=sorted(clue_urls(ASTHMA)))
    matter.hide(margin=0)
    embedder, asked, missing = proxy.engine.services.embedder, [], False

    def embed(texts, real=embedder.embed):
        if missing and texts:
            raise NoModelError("It is not here yet.")
        asked.extend(texts)
        return real(texts)

    monkeypatch.setattr(embedder, "embed", embed)
    proxy.api("PATCH", "/findings", {"words": ["origami"]})
    found = proxy.api("POST", "/sites/links/findings/scan")["findings"]
    assert "watch-words" in [each["topic"] for each in found]
    assert asked == []

    missing = True
    scene.elsewhere.save(NEW, "", "Wheezing and short of breath after exercise")
    proxy.sync()
    with pytest.raises(ApiError, match="needs the language model"):
        matter.answer()
    assert proxy.api("GET", f"/sites/links/review/{matter.id}")["unread"] == 1
    assert "It has yet to finish reading 1 bookmark." in proxy.status()["coverage"]
    missing = False
    wait_until(lambda: NEW in private(scene))
