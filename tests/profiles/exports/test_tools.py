"""The exports of the read-it-later tools and of Mastodon."""

import json
from dataclasses import replace

import pytest

from profiles.exports import read_export
from profiles.exports.copying import without_tags
from profiles.exports.reading import read_source
from tests.support import tool_exports as write
from tests.support.export_files import as_bytes, post, save
from tests.support.tool_exports import TOOLS

POSTS = [
    post(19, "jazz", "c++", "küche", '12"', "it's", title='Fish & "chips", <b>', notes="One\ntwo; three"),
    post(20, "free jazz", "jazz", "piano", "web", url="https://example.org/?a=1&copy=2", public=False),
    post(21),
]


@pytest.mark.parametrize("writer", TOOLS)
def test_every_tool_gives_the_same_bookmarks(tmp_path, writer):
    name, lacking = TOOLS[writer]
    export = read_export(save(tmp_path, writer(POSTS)))
    expected = [replace(p, **lacking) for p in POSTS]
    if export.posting:
        expected = [
            replace(p, title=f"Hello {''.join(f'#{tag}' for tag in p.tags)}".strip()) for p in expected
        ]
    assert export.posts == expected
    assert (export.format, export.skipped, export.remarks) == (name, 0, [])


@pytest.mark.parametrize("writer", TOOLS)
def test_the_copy_is_the_file_that_the_tool_would_have_written(tmp_path, writer):
    expected = [
        replace(POSTS[0], tags=POSTS[0].tags[1:]),
        replace(POSTS[1], tags=("free jazz", "web")),
        POSTS[2],
    ]
    data, _ = without_tags(read_source(save(tmp_path, writer(POSTS))), {0: {"jazz"}, 1: {"jazz", "piano"}})
    assert data == as_bytes(writer(expected))


@pytest.mark.parametrize(
    ("writer", "folders"),
    [
        (write.karakeep_json, ("Music",)),
        (write.linkwarden_json, ("Music",)),
        (write.instapaper_csv, ()),
        (write.readeck_html, ()),
    ],
)
def test_only_the_users_own_folders_can_be_tags(tmp_path, writer, folders):
    assert read_export(save(tmp_path, writer([post(1)])), folder_tags=True).posts[0].tags == folders


def test_instapapers_older_table_has_only_folders(tmp_path):
    path = save(tmp_path, "URL,Title,Selection,Folder,Timestamp\nhttp://a.org,A,,Jazz,1700000000\n")
    assert "--folder-tags" in read_export(path).remarks[0]
    assert read_export(path, folder_tags=True).posts[0].tags == ("Jazz",)


def test_boosts_and_unsaved_feed_items_are_skipped(tmp_path):
    boost = {"type": "Announce", "object": "https://example.org/theirs"}
    outbox = json.dumps({"orderedItems": [write.mastodon_activity(post(1)), boost]})
    assert read_export(save(tmp_path, outbox)).skip_reasons == {"a boost": 1}
    feed = read_export(save(tmp_path, write.readwise_csv([post(1), post(2, "kept")]).replace("new", "feed")))
    assert ([p.tags for p in feed.posts], feed.skipped) == ([("kept",)], 1)


def test_linkwardens_pinned_copy_is_an_entry_too(tmp_path):
    source = read_source(save(tmp_path, write.linkwarden_json([post(1, "jazz")], pinned=[post(1, "jazz")])))
    assert ([p.tags for p in source.posts], source.export().posts) == ([("jazz",)] * 2, [post(1, "jazz")])


def test_diigos_mark_for_no_tags_is_in_no_combination(tmp_path):
    assert read_source(save(tmp_path, write.diigo_csv([post(1)]))).posts == [post(1)]
