import json
import os

import pytest
from typer.testing import CliRunner

from lab.sanitise import ranking
from profiles.errors import TagveilError
from profiles.exports import read_export
from tagveil.commands.sanitise import app
from tests.support.export_files import WRITERS, netscape, pocket_zip, post, save

POSTS = [
    post(1, "Design", "Haskell", "web"),
    post(2, "design", "haskell", title="Haskell design \x1b[2J"),
    post(3, "design", day=4, public=False),
    post(4, "haskell"),
    post(5, "haskell", "web"),
    post(6, "design", "#haskell"),
]
HIDDEN = [("Design", "web"), ("design",), ("design",), (), ("haskell", "web"), ("design", "#haskell")]


@pytest.fixture
def export(tmp_path):
    return save(tmp_path, netscape(POSTS))


def sanitise(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def figures(*arguments):
    return json.loads(sanitise(*arguments, "--json").stdout)


@pytest.mark.parametrize("writer", WRITERS)
def test_by_default_no_bookmark_and_no_day_keeps_the_combination(tmp_path, writer):
    path, out = save(tmp_path, writer(POSTS)), tmp_path / "copy"
    original = path.read_bytes()
    sanitise(path, "--hide", "design+HASKELL", "--out", out)
    assert [p.tags for p in read_export(out).posts] == HIDDEN
    assert read_export(out).format == read_export(path).format
    assert path.read_bytes() == original
    assert out.stat().st_mode & 0o077 == 0


def test_the_listing_leads_with_what_top_would_hide(export):
    first = figures(export)["combinations"][0]
    assert (first["tags"], first["periods"], first["bookmarks"]) == (["design", "haskell"], 3, 2)
    assert figures(export, "--top", 1)["hidden"] == [
        {"tags": first["tags"], "score_before": first["score"], "score_after": 0}
    ]
    assert "design+haskell" in sanitise(export).stdout


def test_a_threshold_removes_less(export):
    score = figures(export)["combinations"][0]["score"]
    result = figures(export, "--top", 1, "--threshold", score)
    assert (result["tags_removed"], 0 < result["hidden"][0]["score_after"] < score) == (1, True)


def test_changes_side_effects_and_leftovers_are_all_shown(export):
    result = figures(export, "--hide", "design+haskell")
    assert [(c["url"][-1], c["removed"]) for c in result["changes"]] == [
        ("1", ["Haskell"]),
        ("2", ["haskell"]),
        ("4", ["haskell"]),
    ]
    assert [pair["tags"] for pair in result["side_effects"]["weakened"]] == [["haskell", "web"]]
    assert result["side_effects"]["untagged_bookmarks"] == 1
    visible = result["still_visible"]
    assert visible["tag_uses"] == {"design": 4, "haskell": 1}
    assert visible["other_spellings"] == ["#haskell"]
    assert visible["mentions"][0]["urls"] == [POSTS[1].url, POSTS[5].url]
    text = sanitise(export, "--hide", "design+haskell")
    for phrase in ("lacks 3 tags, on 3 bookmarks", POSTS[3].url, "1 private bookmark", "can still see"):
        assert phrase in text.stdout
    assert "Nothing was written" in text.stderr


def test_a_zips_other_files_are_named(tmp_path):
    result = figures(save(tmp_path, pocket_zip(POSTS)), "--hide", "web")
    assert result["still_visible"]["unread_files"] == ["annotations/part_000000.json"]
    assert result["side_effects"]["lost_tags"] == ["web"]


def test_a_combination_that_never_occurs_gives_an_identical_copy(export, tmp_path):
    assert "None is needed" in sanitise(export, "--hide", "web+#haskell", "--out", tmp_path / "copy").stdout
    assert (tmp_path / "copy").read_bytes() == export.read_bytes()


def test_the_input_is_never_overwritten(export, tmp_path):
    (tmp_path / "soft").symlink_to(export)
    (tmp_path / "hard").hardlink_to(export)
    for name in (export.name, "soft", "hard"):
        with pytest.raises(TagveilError, match="would be overwritten"):
            sanitise(export, "--top", 1, "--out", tmp_path / name, "--force")
    assert export.read_text() == netscape(POSTS)


def test_a_pipe_is_not_replaced(export, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(TagveilError, match="device or a pipe"):
        sanitise(export, "--top", 1, "--out", tmp_path / "pipe")


def test_another_file_is_replaced_only_by_force(export, tmp_path):
    out = save(tmp_path, "precious", "copy")
    with pytest.raises(TagveilError, match="--force"):
        sanitise(export, "--top", 1, "--out", out)
    assert out.read_text() == "precious"
    sanitise(export, "--top", 1, "--out", out, "--force")
    assert [p.tags for p in read_export(out).posts] == HIDDEN


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "Nothing is chosen"),
        (["--hide", "design+haskel"], "Did you mean"),
        (["--top=1", "--size=4"], "no comb"),
    ],
)
def test_no_copy_is_written_that_hides_nothing_by_mistake(export, tmp_path, options, cause):
    with pytest.raises(TagveilError, match=cause):
        sanitise(export, *options, "--out", tmp_path / "copy")
    assert not (tmp_path / "copy").exists()


@pytest.mark.parametrize("limit", ["MAX_CANDIDATES", "MAX_PATTERNS"])
def test_too_many_combinations_stop_a_listing_but_not_a_named_hiding(export, monkeypatch, limit):
    monkeypatch.setattr(ranking, limit, 0)
    with pytest.raises(TagveilError, match="shorter --period"):
        sanitise(export)
    assert figures(export, "--hide", "design+haskell")["tags_removed"] == 3
