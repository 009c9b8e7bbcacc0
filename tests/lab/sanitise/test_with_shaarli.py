"""Exports from the real Shaarli, and sanitised copies going back into it."""

import json

import pytest
from typer.testing import CliRunner

from profiles.exports import read_export
from profiles.exports.netscape import read_netscape
from tagveil.commands.sanitise import app
from tests.support.export_files import save
from tests.support.helpers import shared_data
from tests.support.shaarli_server import ShaarliUser


def sanitise(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def user(shaarli):
    return ShaarliUser(shaarli.url).log_in()


def test_shaarlis_own_export_is_read_exactly_and_goes_back_sanitised(shaarli, user, tmp_path):
    user.save("https://example.org/?a=1&copy=2", "jazz design", "Fish &amp; <b>chips</b>", notes=" a\r\n<b> ")
    user.save("https://example.org/2", "design r&d", 'A "quote"', private=True)
    user.save("", "design", "A note")
    stored = {
        (b["url"], b["title"], tuple(b["tags"]), b["description"], b["private"]) for b in shaarli.bookmarks()
    }
    exported = user.export()
    assert {
        (p.url, p.title, p.tags, p.notes, not p.public) for p in read_netscape(exported.decode())
    } == stored

    sanitise(save(tmp_path, exported), "--hide", "jazz+design", "--out", tmp_path / "copy")
    shaarli.wipe()
    user.import_file((tmp_path / "copy").read_bytes())
    imported = {(b["url"], tuple(b["tags"]), b["private"]) for b in shaarli.bookmarks()}
    assert imported == {
        (url, tuple(t for t in tags if t != "jazz"), private) for url, _, tags, _, private in stored
    }


def test_a_sanitised_real_export_imports_with_every_bookmark(shaarli, user, tmp_path):
    original, out = shared_data("exports/delicious-small.html"), tmp_path / "copy.html"
    result = sanitise(original, "--top", 3, "--hide", "life+thinking", "--out", out, "--json")
    hidden = [set(each["tags"]) for each in json.loads(result.stdout)["hidden"]]
    user.import_file(out.read_bytes())
    imported = shaarli.bookmarks()
    assert len(hidden) == 4
    assert len(imported) == 941
    assert {b["url"] for b in imported} == {p.url for p in read_export(original).posts}
    assert not any(tags <= set(b["tags"]) for tags in hidden for b in imported)
