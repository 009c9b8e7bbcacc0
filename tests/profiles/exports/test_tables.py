import pytest

from profiles.errors import TagveilError
from profiles.exports import read_export
from profiles.posts import Post
from tests.support import export_files as write
from tests.support.export_files import post, save

EXPECTED = [Post("http://a.org", tags=("free jazz", "piano")), Post("http://b.org", tags=("slow food",))]


@pytest.mark.parametrize(
    "text",
    [
        'url,tags\nhttp://a.org,"free jazz,piano"\nhttp://b.org,slow food',
        "URL;Tags\r\nhttp://a.org;free jazz, piano\r\nhttp://b.org;slow food\r\n",
        "Labels\tLink\nfree jazz|piano\thttp://a.org\nslow food\thttp://b.org\n",
        'My links,,\n\n Url , TAGS ,\n,,\nhttp://a.org, "free jazz; piano",\n\nhttp://b.org, slow food,\n',
        "sep=,\rurl,tags\rhttp://a.org,free jazz,piano\rhttp://b.org,slow food\r",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    export = read_export(save(tmp_path, text))
    assert (export.posts, export.skipped) == (EXPECTED, 0)


def test_spaces_separate_tags_when_nothing_else_does(tmp_path):
    export = read_export(save(tmp_path, "url,tags\nhttp://a.org,jazz piano\n"))
    assert export.posts[0].tags == ("jazz", "piano")
    assert "split at spaces" in export.remarks[0]


def test_pockets_tags_split_at_the_bar_alone(tmp_path):
    posts = [
        post(1, "schöne Bücher", "salt, pepper", title="a, b", public=False),
        post(2, "x y", public=False),
    ]
    export = read_export(save(tmp_path, write.pocket_zip(posts)))
    assert (export.format, export.posts) == ("Pocket CSV in a ZIP", posts)


def test_raindrops_table_is_not_taken_for_pockets(tmp_path):
    posts = [post(1, "a|b", "free jazz", public=False, notes="long " * 40_000 + "note")]
    export = read_export(save(tmp_path, write.raindrop_csv(posts)))
    assert (export.format, export.posts) == ("Raindrop CSV", posts)


def test_a_footer_is_counted_as_skipped(tmp_path):
    assert read_export(save(tmp_path, "url,tags\nhttp://a.org,x\nTotal,1\n")).skip_reasons == {"no URL": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            'url,tags\nhttp://a.org,x\nhttp://b.org,"y\nhttp://c.org,z\n',
            "line 3 has a stray or unclosed quote",
        ),
        ("title,url,tags,date\na, b,http://a.org,x,2020-01-01\n", "line 2 has 5 cells"),
        ("title,url,tags\na, b,http://a.org,x\n", "line 2 has 4 cells"),
        ("url,title\nhttp://a.org,x\n", 'no "tags" column'),
        ("url,tag,tag\nhttp://a.org,x,y\n", "two columns of tags"),
    ],
)
def test_a_malformed_table_names_the_line(tmp_path, text, cause):
    with pytest.raises(TagveilError, match=cause):
        read_export(save(tmp_path, text))
