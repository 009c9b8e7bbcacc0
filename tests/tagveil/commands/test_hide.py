"""`hide`, `unhide` and `hidden`, as a user runs them."""

import json

import pytest

from profiles.errors import TagveilError
from tagveil import control
from tagveil.commands import hide
from tests.support.helpers import tagveil
from tests.support.hiding import DIAGNOSIS, Hiding
from tests.support.proxy_harness import ApiError

CLINIC = "https://example.org/clinic"


def answer(*arguments):
    result = tagveil(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def private(scene):
    return [each["url"] for each in scene.shaarli.bookmarks() if each["private"]]


def test_review_hide_move_to_another_machine_and_undo(scene, tmp_path):
    scene.proxy.set_site(audience="operator")
    scene.save_many(2)
    scene.user.save(CLINIC, "hiv", f"{DIAGNOSIS} \x1b[31m")
    assert answer("hide", "links", "--topic", "health", "--dry-run")["hidden"][0]["url"] == CLINIC
    declined = tagveil("hide", "links", "--topic", "Health", input="n\n")
    assert (declined.returncode, private(scene)) == (1, [])
    assert CLINIC in declined.stdout
    assert "\x1b" not in declined.stdout
    for truth in (
        "not from whoever runs the site",
        "archives keep",
        "gaps in",
        "findings and its risk will stay",
    ):
        assert truth in declined.stderr

    done = tagveil("hide", "links", "--topic", "health", "--yes", "--json")
    assert [each["url"] for each in json.loads(done.stdout)["hidden"]] == private(scene) == [CLINIC]
    assert "--audience public" in done.stderr
    assert "--keep-private health" in done.stderr
    assert scene.proxy.status()["keep_private"] == [], "--yes changes no setting"

    assert tagveil("decoys", "export", "links", tmp_path / "ledger").returncode == 0
    forgotten = tagveil("forget", "links", "--yes")
    assert "stay private" in forgotten.stdout + forgotten.stderr
    assert (Hiding(scene.proxy).journal(), private(scene)) == ([], [CLINIC])
    assert tagveil("decoys", "import", "links", tmp_path / "ledger").returncode == 0
    scene.user.http.get("/")
    assert CLINIC in tagveil("hidden", "links").stdout
    assert [each["url"] for each in answer("unhide", "links", "--tag", "HIV", "--yes")["restored"]] == [
        CLINIC
    ]
    assert private(scene) == []


def test_a_bad_choice_is_explained_and_changes_nothing(scene):
    scene.save_many(1)
    scene.proxy.add_site("toots", kind="mastodon", url="https://toots.test")
    hiding = Hiding(scene.proxy)
    for call, message in [
        (lambda: hiding.preview(topics=["helth"]), "no topic 'helth'. Choose from health"),
        (lambda: hiding.preview(tags=["cycling", "nothing"]), "has the tag 'nothing'"),
        (lambda: hiding.preview(urls=["https://example.org/none"]), "not among your bookmarks"),
        (hiding.preview, "Say what to hide"),
        (lambda: hiding.preview(tag="cycling"), "tag: Extra inputs"),
        (lambda: hiding.call("hide", urls=[]), "at least 1"),
        (lambda: hiding.call("unhide/preview"), "Say what to make public"),
        (lambda: hiding.call("unhide/preview", urls=["https://example.org/0"]), "did not hide"),
        (lambda: hiding.call("publish", id=99), "not being kept private"),
        (
            lambda: Hiding(scene.proxy, "toots").preview(tags=["a"]),
            "cannot make anything private on Mastodon",
        ),
    ]:
        with pytest.raises(ApiError, match=message):
            call()
    assert "--to-threshold" in tagveil("hide", "links", "--yes").stderr
    assert (hiding.journal(), private(scene)) == ([], [])


def test_hide_all_leaves_only_what_is_named_and_the_visitors_list_agrees(scene):
    for url, tags, created in [
        ("https://example.org/old", ["cooking"], "2015-05-05T12:00:00+00:00"),
        ("https://forum.example.net/new", ["cooking"], "2024-05-05T12:00:00+00:00"),
        ("https://example.org/code", ["python", ".secret"], "2020-05-05T12:00:00+00:00"),
    ]:
        scene.user.api(
            "POST", "/links", json={"url": url, "title": "A page", "tags": tags, "created": created}
        )
    scene.proxy.sync()

    def visible(query=""):
        found = scene.proxy.api("GET", f"/sites/links/visible{query}")
        return found["total"], [(each["url"].rpartition("/")[2], each["tags"]) for each in found["bookmarks"]]

    assert visible("?offset=1&limit=1") == (3, [("code", ["python"])])
    assert visible("?search=COOKING+forum") == (1, [("new", ["cooking"])])
    assert len(answer("hide", "links", "--all", "--except-tag", "python", "--yes")["hidden"]) == 2
    assert sorted(private(scene)) == ["https://example.org/old", "https://forum.example.net/new"]
    assert visible() == (1, [("code", ["python"])])
    answer("unhide", "links", "--before", "2016", "--yes")
    assert private(scene) == ["https://forum.example.net/new"]
    answer("unhide", "links", "--host", "example.net", "--yes")
    assert private(scene) == []


def test_a_hide_that_tagveil_dies_in_says_that_it_will_carry_on(monkeypatch):
    def die(*_):
        raise control.StoppedError("Tagveil stopped before it answered.")

    monkeypatch.setattr(control, "call", die)
    with pytest.raises(TagveilError, match="will then carry on with this by itself"):
        hide._wait_for("links", "hide", {})
