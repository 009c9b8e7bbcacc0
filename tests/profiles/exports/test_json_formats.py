import json

import pytest

from profiles.errors import TagveilError
from profiles.exports import read_export
from profiles.exports.copying import without_tags
from profiles.exports.reading import read_source
from profiles.posts import Post
from tests.support.export_files import save


def folder(title, *children, **fields):
    return {"type": "text/x-moz-place-container", "title": title, **fields} | (
        {"children": children} if children else {}
    )


def test_pinboards_one_string_is_split_into_words(tmp_path):
    text = '[{"href": "http://a.org", "description": false, "tags": "jazz  piano"}, 7, {"tags": null}]'
    export = read_export(save(tmp_path, text))
    assert (export.posts[0].tags, export.posts[0].title, export.skipped) == (("jazz", "piano"), "", 2)


def test_firefox_folders_may_be_empty_or_nested(tmp_path):
    music = folder("Music", folder("Jazz", {"uri": "http://a.org"}), folder("Empty"), {"uri": "http://b.org"})
    path = save(tmp_path, json.dumps(folder("", folder("toolbar", music, root="toolbarFolder"), root="root")))
    assert [p.tags for p in read_export(path).posts] == [(), ()]
    assert [p.tags for p in read_export(path, folder_tags=True).posts] == [("Music", "Jazz"), ("Music",)]


def test_an_old_firefox_backup_keeps_tags_as_folders(tmp_path):
    tags = folder("Tags", folder("jazz", {"uri": "http://a.org"}), root="tagsFolder")
    path = save(tmp_path, json.dumps(folder("", {"uri": "http://a.org"}, tags, root="placesRoot")))
    assert [p.tags for p in read_export(path).posts] == [("jazz",)]
    with pytest.raises(TagveilError, match="keeps its tags as folders"):
        without_tags(read_source(path), {1: {"jazz"}})


def test_chromes_own_file_has_folders_and_counts_from_1601(tmp_path):
    link = {"type": "url", "url": "https://a.org", "name": "A", "date_added": "13350000000000000"}
    bar = {
        "type": "folder",
        "name": "Bar",
        "children": [{"type": "folder", "name": "Jazz", "children": [link]}],
    }
    text = json.dumps({"roots": {"bookmark_bar": bar, "sync_transaction_version": "1"}})
    [found] = read_export(save(tmp_path, text), folder_tags=True).posts
    assert found == Post("https://a.org", "A", ("Jazz",), public=False, saved_at=1705526400)


def test_linkdings_reply_says_when_it_is_one_page_of_several(tmp_path):
    item = {"url": "https://a.org", "tag_names": ["jazz", "piano"], "description": "One", "notes": "Two"}
    path = save(tmp_path, json.dumps({"count": 250, "results": [item | {"shared": True}]}))
    export = read_export(path)
    assert export.posts == [Post("https://a.org", "", ("jazz", "piano"), "One\nTwo")]
    assert "1 of 250" in export.remarks[0]
    assert without_tags(read_source(path), {0: {"jazz"}})[1].posts[0].tags == ("piano",)
