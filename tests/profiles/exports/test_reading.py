import zipfile
from dataclasses import replace

import lz4.block
import pytest

from profiles.errors import TagveilError
from profiles.exports import files, read_export, reading
from tests.support import export_files as write
from tests.support.export_files import WRITERS, post, save
from tests.support.helpers import shared_data

POSTS = [
    post(1, "jazz", "c++", "küche", title='Fish & "chips", <b>', notes="One\ntwo; three"),
    post(2, "R&D", url="https://example.org/?a=1&copy=2", public=False),
    post(3),
]
PRIVATE = {write.pocket_html, write.pocket_csv, write.pocket_zip, write.raindrop_csv, write.firefox_json}


@pytest.mark.parametrize("writer", WRITERS)
def test_every_format_gives_the_same_bookmarks(tmp_path, writer):
    expected = POSTS
    if writer in PRIVATE:
        has_notes = writer is write.raindrop_csv
        expected = [replace(p, public=False, notes=p.notes * has_notes) for p in POSTS]
    export = read_export(save(tmp_path, writer(POSTS)))
    assert (export.posts, export.skipped, export.remarks) == (expected, 0, [])


@pytest.mark.parametrize("writer", WRITERS[:-1])
def test_a_byte_order_mark_and_windows_line_ends_change_nothing(tmp_path, writer):
    text = writer(POSTS).replace("\r\n", "\n")
    windows = read_export(save(tmp_path, "\ufeff" + text.replace("\n", "\r\n")))
    assert windows == read_export(save(tmp_path, text))


@pytest.mark.parametrize("writer", WRITERS)
def test_no_bookmarks_is_an_error(tmp_path, writer):
    with pytest.raises(TagveilError, match="no bookmarks found"):
        read_export(save(tmp_path, writer([])))


def test_repeats_of_a_url_become_one_post(tmp_path):
    copies = [post(1, "Jazz", day=9, public=False, title=""), post(1, "jazz", "piano", day=2)]
    export = read_export(save(tmp_path, write.netscape(copies)))
    assert (export.posts, export.merged, export.skipped) == ([post(1, "Jazz", "piano", day=2)], 1, 0)


def test_skipped_entries_are_counted_by_reason(tmp_path):
    posts = [post(1, url="place:sort=8"), post(2, url=""), post(3, url="/shaare/Ab1"), post(4)]
    export = read_export(save(tmp_path, write.netscape(posts)))
    assert export.posts == posts[2:]
    assert export.skip_reasons == {"a browser's saved search": 1, "no URL": 1}


def test_linkdings_archive_flag_is_no_tag(tmp_path):
    text = write.netscape([post(1, "jazz", "linkding:bookmarks.archived")])
    assert read_export(save(tmp_path, text)).posts[0].tags == ("jazz",)


def test_an_ambiguous_date_is_left_out_and_named(tmp_path):
    export = read_export(save(tmp_path, "url,tags,date\nhttp://a.org,x,01/02/2024\nhttp://b.org,y,\n"))
    assert [p.saved_at for p in export.posts] == [None, None]
    assert "1, such as '01/02/2024'" in export.remarks[0]


def test_firefoxs_compressed_backup_reads_as_the_plain_one(tmp_path):
    text = write.firefox_json(POSTS)
    packed = read_export(save(tmp_path, b"mozLz40\0" + lz4.block.compress(text.encode())))
    assert packed == read_export(save(tmp_path, text))


@pytest.mark.parametrize(
    ("content", "prefix"),
    [
        (write.pinboard_json(POSTS), "."),
        (write.pinboard_xml(POSTS), "."),
        (write.netscape(POSTS).replace("<TITLE>", "<TITLE>Pinboard "), "."),
        (write.netscape(POSTS), None),
    ],
    ids=range(4),
)
def test_pinboard_keeps_dot_tags_from_visitors(tmp_path, content, prefix):
    assert read_export(save(tmp_path, content)).hidden_prefix == prefix


def test_progress_ends_complete(tmp_path):
    steps = []
    read_export(save(tmp_path, write.netscape(map(post, range(1500)))), progress=lambda *s: steps.append(s))
    assert steps == [(1000, 1500), (1500, 1500)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty file"),
        ("Dear diary", "not a bookmark export"),
        ("<html><a href='http://a.org'>a page</a></html>", "not a bookmark export"),
        ('{"name": "x", "tags": [], "other": 1}', "this JSON is not a bookmark export"),
        ("url,tags\nhttp://a.org,küche".encode("latin-1"), "line 2 is not UTF-8"),
        ("url,tags\nhttp://a.org,x".encode("utf-16"), "not UTF-8"),
        (b"mozLz40\0\xff", "Firefox backup is damaged"),
        (b"mozLz40\0\xff\xff\xff\x7f", "over the limit"),
        (write.pinboard_json(POSTS)[:-9], "JSON is damaged or cut short at line 1"),
        ("// mine\n" + write.pinboard_json(POSTS), "comment or a code fence stands above the JSON"),
        ("[" * 100_000, "nested too deeply"),
        ('[{"url": "http://a.org", "tags": [{"id": 7}]}]', "tags are JSON objects"),
        (write.pinboard_xml(POSTS)[:-10], "XML is damaged or cut short"),
        (write.pocket_zip(POSTS)[:-30], "ZIP is damaged"),
        (write.zipped({"[Content_Types].xml": ""}), "spreadsheet"),
        (write.zipped({"photo.png": "x"}), "not a bookmark export"),
        (write.zipped({"a.csv": write.pocket_csv(POSTS), "b.csv": "junk"}), r"\(b.csv\)"),
        (write.zipped({"a.csv": "x"}, zipfile.ZIP_BZIP2), "Unpack it first"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_gets_a_message_that_names_the_cause(tmp_path, content, cause):
    with pytest.raises(TagveilError, match=cause):
        read_export(save(tmp_path, content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(TagveilError, match="absent: No such file"):
        read_export(tmp_path / "absent")


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (path := tmp_path / "huge").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(TagveilError, match="over the limit of 100 MB"):
        read_export(path)


def test_a_zip_is_measured_by_what_it_unpacks_to(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10_000)
    with pytest.raises(TagveilError, match="ZIP unpacks"):
        read_export(save(tmp_path, write.zipped({"a.csv": " " * 6000, "b.csv": " " * 6000})))


def test_a_zip_that_understates_its_size_is_refused(tmp_path):
    data = write.zipped({"a.csv": " " * 1_000_000})
    understated = data.replace((1_000_000).to_bytes(4, "little"), (10).to_bytes(4, "little"))
    with pytest.raises(TagveilError, match="ZIP is damaged"):
        read_export(save(tmp_path, understated))


def test_too_many_entries_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_ENTRIES", 2)
    with pytest.raises(TagveilError, match="limit of 2 entries"):
        read_export(save(tmp_path, write.netscape(POSTS)))


def test_real_html_exports_account_for_every_entry():
    paths = [path for path in shared_data("exports").rglob("*.htm*") if path.stat().st_size]
    assert len(paths) > 20
    for path in paths:
        export, text = read_export(path), path.read_text(encoding="utf-8").lower()
        assert len(export.posts) + export.merged + export.skipped == text.count("<dt><a"), path
        assert export.skipped == text.count('href="place:'), path


@pytest.mark.parametrize(
    ("name", "bookmarks", "tags"),
    [
        ("delicious-small.html", 941, 4177),
        ("wallabag/delicious_export.json", 3, 8),
        ("wallabag/firefox-bookmarks.json", 2, 2),
        ("wallabag/pinboard_export.json", 3, 9),
        ("wallabag/pocket.csv", 7, 0),
    ],
)
def test_real_exports_have_the_right_counts(name, bookmarks, tags):
    posts = read_export(shared_data(f"exports/{name}")).posts
    assert (len(posts), sum(len(p.tags) for p in posts)) == (bookmarks, tags)
    assert all(p.saved_at for p in posts)
