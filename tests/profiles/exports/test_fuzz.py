"""No file may crash a reader or make it hang."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab.sanitise.history import History
from lab.sanitise.proof import prove_hidden
from profiles.errors import TagveilError
from profiles.exports.copying import without_tags
from profiles.exports.files import unpack
from profiles.exports.netscape import read_netscape
from profiles.exports.reading import Source
from tests.support import export_files as write
from tests.support.export_files import WRITERS, as_bytes, post
from tests.support.tool_exports import TOOLS

SAMPLES = [as_bytes(writer([post(1, "a", "b c", notes="n"), post(2, "d")])) for writer in [*WRITERS, *TOOLS]]
PIECES = [
    *"\"'<>&,;|=\\/[]{}: \t\r\n\0-9é",
    *("<DT><A ", "<a ", "</A>", "<DD>", "<DL>", "</DL>", "<DT><H3>", "<post ", "<!--", "&#", "&#xd800;"),
    *(' TAGS="', '" ADD_DATE="', '">', '"tags":', "\\ud800", "null", "1e999", "9" * 30, '""'),
]
junk = st.lists(st.sampled_from(PIECES), max_size=4).map("".join).map(str.encode) | st.binary(max_size=3)


@st.composite
def damaged(draw):
    data = draw(st.sampled_from(SAMPLES))
    for _ in range(draw(st.integers(1, 4))):
        at, piece = draw(st.integers(0, len(data))), draw(junk)
        data = data[:at] + piece + data[at + draw(st.sampled_from([0, len(piece), 9])) :]
    return data


def parse(data):
    return Source.parse(Path("export"), unpack(data))


@settings(max_examples=300, deadline=None)
@given(damaged() | st.binary())
def test_damaged_files_are_read_and_copied_or_refused(data):
    assert all(isinstance(p.url, str) for p in read_netscape(data.decode(errors="replace")))
    with suppress(TagveilError):
        source = parse(data)
        export = source.export(folder_tags=True)
        assert len(export.posts) + export.skipped + export.merged == len(source.entries)
        _, copy = without_tags(source, {0: {"a"}})
        assert "a" not in copy.entries[0].post.tag_keys
        prove_hidden(copy, History(copy.posts, "day"), [("a", "d")])


words = st.text(st.characters(exclude_categories=["Cs"]), max_size=12).map(str.strip)
tags = st.lists(words.filter(lambda tag: tag and "," not in tag), max_size=3)


@settings(deadline=None)
@given(st.lists(st.tuples(words, words, words, tags, st.booleans()), max_size=3))
def test_any_text_survives_a_netscape_file(fields):
    posts = [
        post(1, *tags, url=url, title=title, notes=notes, public=public)
        for url, title, notes, tags, public in fields
    ]
    assert list(read_netscape(write.netscape(posts))) == posts


OPENINGS = [
    '<DT><A HREF="a.org" ',
    '<DT><A HREF="a.org">a</A><DD>',
    write.shaarli([]).removesuffix("</DL><p>\n") + '<DT><A HREF="a" ADD_DATE="1" PRIVATE="0" TAGS="',
    "<posts><post ",
    '[{"href": ',
    "url,tags\n",
    "url,tags\na.org,[",
]


@pytest.mark.timeout(60)  # linear readers need a second or two; a quadratic one would need many minutes
@pytest.mark.parametrize("opening", OPENINGS, ids=range(len(OPENINGS)))
@pytest.mark.parametrize(
    "piece", [" ", "<a ", "<DL ", 'a="', 'a="x", ', '\\"', '">', "&#1", "</A> ", '" ADD_DATE="1" ']
)
def test_a_long_run_of_one_piece_does_not_hang_a_reader(opening, piece):
    with suppress(TagveilError):
        assert len(parse((opening + piece * (200_000 // len(piece))).encode()).entries) <= 1
