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


@pytest.mark.parametrize(
    ("cells", "tags"),
    [
        (['["a, b", "\\u00e9"]', "[]"], [("a, b", "é"), ()]),
        (["""['a', "it's"]""", "b"], [("a", "it's"), ("b",)]),
        (["[a, b c]", "[d]", "null"], [("a", "b c"), ("d",), ()]),
        (["[draft]", "a,b"], [("[draft]",), ("a", "b")]),
    ],
)
def test_a_list_inside_a_cell(tmp_path, cells, tags):
    text = write.table("url,tags", [(f"http://a.org/{number}", cell) for number, cell in enumerate(cells)])
    assert [p.tags for p in read_export(save(tmp_path, text)).posts] == tags


def test_one_plain_date_settles_the_order_of_day_and_month(tmp_path):
    text = "url,tags,date\na.org,x,01/02/2024\nb.org,x,\nc.org,x,31/01/2024\n"
    assert [p.saved_at for p in read_export(save(tmp_path, text)).posts] == [1706745600, None, 1706659200]


@pytest.mark.parametrize("heading", ["Visibility", "is_public", "Private"])
def test_visibility_in_words(tmp_path, heading):
    text = f"url,tags,{heading}\na.org,x,Public\nb.org,x,private\n"
    assert [p.public for p in read_export(save(tmp_path, text)).posts] == [True, False]


def test_an_unclear_visibility_is_public_and_named(tmp_path):
    export = read_export(save(tmp_path, "url,tags,shared\na.org,x,WAHR\nb.org,x,no\nTotal,,7\n"))
    assert [p.public for p in export.posts] == [True, False]
    assert "unclear: 1, such as 'wahr'" in export.remarks[0]
