"""`matter`, `review` and hiding a matter, as a user runs them."""

import json
import os
import pty

import pytest

from profiles.errors import TagveilError
from tagveil.commands.review import numbers_in
from tests.support.helpers import tagveil
from tests.support.matters import ASTHMA, ORDINARY, clue_urls, export, urls


def answer(*arguments):
    result = tagveil(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def typing(keys, *arguments):
    ours, theirs = pty.openpty()
    try:
        os.write(ours, keys.encode())
        return tagveil(*arguments, stdin=theirs, input=None)
    finally:
        os.close(ours)
        os.close(theirs)


def test_name_review_hide_undo_and_erase(scene):
    scene.elsewhere.import_file(export())
    scene.proxy.sync()
    answer("matter", "add", "my", "asthma")
    assert [each["words"] for each in answer("matter", "list")] == [ASTHMA]
    assert "Did you mean “my asthma”" in tagveil("review", "links", "--matter", "my astma").stderr

    talk = typing("\n1 99\na\nb\n1-2\nq\n", "review", "links", "--matter", ASTHMA)
    assert "from 1 to 10" in talk.stderr
    assert "You have ticked 2 of 10." in talk.stdout
    assert f'tagveil hide links --matter "{ASTHMA}"' in talk.stdout

    ticks = [word for url in clue_urls(ASTHMA) for word in ("--about", url)]
    state = answer("review", "links", "--matter", ASTHMA, *ticks)
    assert (set(urls(state["about"])), state["worth_going_on"], len(state["next"])) == (
        clue_urls(ASTHMA),
        True,
        10,
    )
    assert set(
        urls(answer("hide", "links", "--matter", ASTHMA, "--margin", "0", "--dry-run")["hidden"])
    ) == clue_urls(ASTHMA)

    other = next(post.url for post in ORDINARY if post.url in urls(state["unrelated"]))
    hidden = answer("hide", "links", "--matter", ASTHMA, "--margin", "10%", "--url", other, "--yes")["hidden"]
    assert len(hidden) == 5 + 3 + 1
    restored = answer("unhide", "links", "--matter", ASTHMA, "--yes")["restored"]
    assert set(urls(restored)) == set(urls(hidden)) - {other}
    assert answer("matter", "remove", ASTHMA) == []


def test_an_export_is_ranked_and_reviewed_with_no_proxy(tmp_path, private_home):
    (file := tmp_path / "export.html").write_bytes(export())
    [ranking] = answer("report", file, "--matter", ASTHMA, "--html", tmp_path / "page.html")["matters"]
    assert set(urls(ranking["bookmarks"][:3])) <= clue_urls(ASTHMA)
    assert "Likeliest to give away" in (tmp_path / "page.html").read_text()
    assert list(private_home.iterdir()) == [], "a report stores no matter"

    (private_home / "config.toml").write_text('[sites.links]\nkind = "shaarli"\nurl = "http://127.0.0.1:9"\n')
    assert tagveil("import", "links", file).returncode == 0
    assert set(urls(answer("review", "links", "--matter", ASTHMA)["next"][:3])) <= clue_urls(ASTHMA)


@pytest.mark.parametrize(("typed", "meant"), [("1 3", {1, 3}), ("2,4 - 6,", {2, 4, 5, 6}), ("n", set())])
def test_numbers_as_people_type_them(typed, meant):
    assert numbers_in(typed, 10) == meant


@pytest.mark.parametrize("typed", ["11", "135", "3-1", "y", "1 0", ","])
def test_anything_else_is_asked_again(typed):
    with pytest.raises(TagveilError):
        numbers_in(typed, 10)
