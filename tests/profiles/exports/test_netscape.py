import tracemalloc

import pytest

from profiles.errors import TagveilError
from profiles.exports import netscape, read_export
from profiles.exports.netscape import NetscapeReader, read_netscape
from profiles.posts import Post
from tests.support import export_files as write
from tests.support.export_files import post, save

HEAD = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<H1>Bookmarks</H1>"


def link(name, rest=""):
    return f'<DT><A HREF="http://{name}.org/" {rest}>{name}</A>\n'


def folder(name, content, rest=""):
    return f"<DT><H3 {rest}>{name}</H3>\n<DL><p>\n{content}</DL><p>\n"


def test_entries_stand_unmerged_and_unfiltered():
    posts = [post(1, "a"), post(1, "b", public=False), post(2, url="?Ab1"), post(3, url="place:x")]
    assert list(read_netscape(write.netscape(posts))) == posts
    assert list(read_netscape("")) == []


def test_shaarlis_unescaped_export_is_read_exactly():
    posts = [
        post(1, 'say"what', "r&amp;d", url="http://a.org/?a&amp;b", title=' <a>x</A> &lt; "y"> '),
        post(2, notes="  code\r\n</DL><p> <DT><A HREF='x'> &amp;\n"),
        post(3, notes="last </DL><p> one\r"),
    ]
    assert list(read_netscape(write.shaarli(posts))) == posts


def test_older_shaarli_exports_are_escaped():
    text = write.shaarli([post(1, title="&quot;x&quot;")]).replace("Jul 23", "Jul 16")
    assert next(read_netscape(text)).title == '"x"'


@pytest.mark.parametrize(
    ("written", "tags"),
    [("free jazz,piano", ("free jazz", "piano")), ("a,b,c", ("a", "b", "c")), (" a , b ,", ("a", "b"))],
)
def test_only_commas_separate_tags(written, tags):
    assert next(read_netscape(link("a", f'TAGS="{written}"'))).tags == tags


def test_a_file_that_may_use_spaces_gets_a_remark(tmp_path):
    export = read_export(save(tmp_path, link("a", 'TAGS="free jazz"') + link("b", 'TAGS="x y"')))
    assert export.posts[0].tags == ("free jazz",)
    assert "splits at commas" in export.remarks[0]


@pytest.mark.parametrize(
    "markup",
    [
        "<script>",
        "<!--",
        '<a href="http://wrong.org/">x</a> y',
        "1 < 2 >\n3",
        "<dl><dt>a<dd>b</dl> c",
        "<hr>x",
    ],
)
def test_bare_markup_in_a_note_loses_nothing(markup):
    first, second = read_netscape(f"{link('a')}<DD>{markup}\n{link('b')}</DL>")
    assert (first.url, first.notes, second.url) == ("http://a.org/", markup, "http://b.org/")


@pytest.mark.parametrize("markup", ["<script>", "On <dd> lists", 'See <a href="http://wrong.org/">x</a> y'])
def test_bare_markup_in_a_title_loses_nothing(markup):
    posts = read_netscape(f'<DT><A HREF="a">{markup}</A>\n<DD>note\n{link("b")}')
    assert list(posts) == [Post("a", markup, notes="note"), Post("http://b.org/", "b")]


def test_an_unclosed_quote_damages_one_entry_only():
    assert list(read_netscape(f'<DT><A HREF="a" TAGS="x>a</A>\n{link("b")}'))[1] == Post("http://b.org/", "b")


def test_line_layout_and_letter_case_do_not_matter():
    text = HEAD + "<dt><a\nhref='a' tags=x,y>A</a><dd>note</dd></dt><A HREF=b ADD_DATE=1600000000>B</A>"
    assert list(read_netscape(text)) == [Post("a", "A", ("x", "y"), "note"), Post("b", "B", saved_at=1.6e9)]


def test_folders_are_tags_only_on_request(tmp_path):
    inner = folder("seeds, raised beds", link("a")) + folder("empty", "") + link("b")
    toolbar = folder("Bar", folder("garden tools", inner), 'PERSONAL_TOOLBAR_FOLDER="true"')
    path = save(tmp_path, f"{HEAD}<DL><p>{toolbar}{link('c')}</DL>")
    assert [p.tags for p in read_export(path).posts] == [(), (), ()]
    tags = [p.tags for p in read_export(path, folder_tags=True).posts]
    assert tags == [("garden tools", "seeds, raised beds"), ("garden tools",), ()]


def test_googles_folder_for_each_tag_gives_one_bookmark(tmp_path):
    text = folder("jazz", link("a")) + folder("piano", link("a")) + folder("Unlabeled", link("b"))
    posts = read_export(save(tmp_path, text), folder_tags=True).posts
    assert [p.tags for p in posts] == [("jazz", "piano"), ()]


def test_raindrops_html_is_private_and_survives_an_empty_folder(tmp_path):
    body = folder("Empty", "", 'ADD_DATE="0"') + folder(
        "Music", link("a", 'TAGS="free jazz"'), 'ADD_DATE="0"'
    )
    export = read_export(save(tmp_path, f"<TITLE>Raindrop.io Bookmarks</TITLE>{body}"))
    assert export.posts == [Post("http://a.org/", "a", ("free jazz",), public=False)]


@pytest.mark.parametrize("tags", [('12"', "jazz"), ("jazz", '12"'), ('12" vinyl records', '"live"', "jazz")])
@pytest.mark.parametrize("rest", ["", ' PRIVATE="0"', " hidden"])
def test_a_bare_quote_stays_in_its_value(tags, rest):
    text = f'<DT><A HREF="http://a.org/?q="x"" TAGS="{",".join(tags)}"{rest}>A "b"</A>'
    assert list(read_netscape(text)) == [Post('http://a.org/?q="x"', 'A "b"', tags)]


def test_a_comma_written_as_a_reference_is_part_of_its_tag():
    assert next(read_netscape(link("a", 'tags="jazz&#44; live,piano"'))).tags == ("jazz, live", "piano")


@pytest.mark.parametrize("size", [1, 7, 500, 10**6])
@pytest.mark.parametrize("writer", [write.netscape, write.shaarli, write.pocket_html])
def test_a_file_reads_the_same_in_pieces_of_any_size(writer, size):
    text = writer([post(n, "küche", "🎷", notes="<a href=x> é\n" * n, public=n % 2) for n in range(40)])
    assert len(expected := list(read_netscape(text))) == 40
    for data in (text, text.encode("utf-8-sig")):
        reader = NetscapeReader()
        posts = [p for at in range(0, len(data), size) for p in reader.feed(data[at : at + size])]
        assert len(posts) >= 38
        assert posts + reader.close() == expected


def test_a_stream_is_not_kept_in_memory():
    reader, chunk = NetscapeReader(), f"<DL>{link('a')}<DD>{'x' * 50_000}".encode()
    tracemalloc.start()
    count = sum(len(reader.feed(chunk)) for _ in range(400)) + len(reader.close())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 400
    assert peak < 1_000_000


def test_an_endless_entry_is_refused(monkeypatch):
    monkeypatch.setattr(netscape, "MAX_ENTRY", 10_000)
    reader = NetscapeReader()
    with pytest.raises(TagveilError, match="One entry is over"):
        any(map(reader.feed, [link("a"), *["x" * 1000] * 25]))
