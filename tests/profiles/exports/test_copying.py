from dataclasses import replace

import pytest

from profiles.exports.copying import without_tags
from profiles.exports.reading import read_source
from tests.support import export_files as write
from tests.support.export_files import WRITERS, as_bytes, post, save

POSTS = [
    post(1, "Jazz", "küche", "R&D", title='"tags": jazz, <b>', notes='TAGS="jazz"\nmore'),
    post(2, "jazz", "piano"),
    post(3, "piano", public=False),
]


def copy(tmp_path, content, removals):
    return without_tags(read_source(save(tmp_path, content)), removals)[0]


@pytest.mark.parametrize("writer", WRITERS)
def test_the_copy_is_the_file_that_the_site_would_have_written(tmp_path, writer):
    expected = [replace(POSTS[0], tags=("küche", "R&D")), POSTS[1], replace(POSTS[2], tags=())]
    assert copy(tmp_path, writer(POSTS), {0: {"jazz"}, 2: {"piano"}}) == as_bytes(writer(expected))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "\ufeffTitle\r\n\r\nURL;Tags;X\r\na.org;a|b;'7'\r\n",
            "\ufeffTitle\r\n\r\nURL;Tags;X\r\na.org;b;'7'\r\n",
        ),
        ("url,tags\na.org,a,b,c\n", 'url,tags\na.org,"b,c"\n'),
        ("url,tags,,\na.org,a|b,,\n", "url,tags,,\na.org,b,,\n"),
        ("url,tags\na.org,a|=1+1\n", "url,tags\na.org, =1+1\n"),
        ("<dt><a href=a.org icon='x' tags=A,b,a>a</a>", "<dt><a href=a.org icon='x' tags=\"b\">a</a>"),
        ('<DT><A HREF="a.org" TAGS="a,it\'s">', '<DT><A HREF="a.org" TAGS="it\'s">'),
        (
            '[ {"Tags" :\t"a b","href":"a.org\\/", "n":1.50} ]',
            '[ {"Tags" :\t"b","href":"a.org\\/", "n":1.50} ]',
        ),
        # What is left must not read as a table that separates its tags with spaces.
        ('url,tags\na.org,"a,free jazz"\n', 'url,tags\na.org,"free jazz,"\n'),
        ("url,tags\na.org,a|b\nb.org,free jazz\n", "url,tags\na.org,b|\nb.org,free jazz\n"),
    ],
)
def test_everything_else_keeps_its_spelling(tmp_path, before, after):
    assert copy(tmp_path, before, {0: {"a"}}).decode() == after


def test_every_export_in_a_zip_is_edited_and_other_files_are_kept(tmp_path):
    def archive(posts):
        members = {"a.csv": write.raindrop_csv(posts), "a.html": write.netscape(posts), "b.png": b"\xff"}
        return write.zipped(members)

    assert copy(tmp_path, archive([post(1, "a")]), {0: {"a"}, 1: {"a"}}) == archive([post(1)])
