from datetime import UTC, datetime

import pytest

from lab import folksonomy
from lab.folksonomy import load_folksonomy
from profiles.errors import TagveilError
from profiles.posts import Post
from tests.support.helpers import shared_data

CLEAN = "user,item,tag\nann,1,Café\nann,1,python\nann,1,PYTHON\nbob,2,music\n"
POSTS = {"ann": [Post("1", tags=("Café", "python"))], "bob": [Post("2", tags=("music",))]}


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "data.csv").write_bytes(text.encode(encoding))
    return load_folksonomy(tmp_path / "data.csv")


def seconds(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace("é", "e\u0301"), "utf-8"),
        ("".join(f'"a, b",{line}\n' for line in CLEAN.splitlines()), "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", ";"), "utf-8"),
        (CLEAN.replace(",", "\t"), "utf-8"),
        ("Tags, 2024\n\n" + CLEAN + ",,\n\n", "utf-8"),
        (CLEAN.replace("user,item,tag", '"User ID", movieId ,TAG').replace(",", ", "), "utf-8"),
        ('tags,user,url\n"Café, python",ann,1\nmusic,bob,2\n,cy,3\n', "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    data = load(tmp_path, text, encoding)
    assert (data.posts, data.dated) == (POSTS, False)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_and_not_misread(tmp_path, encoding):
    with pytest.raises(TagveilError, match="not UTF-8"):
        load(tmp_path, CLEAN, encoding)


def test_a_table_is_utf8_whatever_its_suffix(tmp_path):
    (tmp_path / "mine.dat").write_text(CLEAN, encoding="utf-8")
    assert load_folksonomy(tmp_path / "mine.dat").posts == POSTS


def test_a_quote_in_an_unquoted_tsv_does_not_swallow_rows(tmp_path):
    data = load(tmp_path, 'user\titem\ttag\nann\t1\t"social\nann\t1\tweb"\n')
    assert data.posts["ann"][0].tags == ('"social', 'web"')


@pytest.mark.parametrize(
    "text",
    [
        "1706659200",
        "1706659200000",
        "2024-01-31",
        "20240131",
        "45322",
        "2024-01-31T01:00+01:00",
        "31/01/2024",
        "31 Jan 2024",
    ],
)
def test_dates_in_common_forms(tmp_path, text):
    data = load(tmp_path, f"user,item,tag,time\nann,1,x,{text}\n")
    assert data.dated
    assert data.posts["ann"][0].saved_at == seconds(2024, 1, 31)


@pytest.mark.parametrize(
    "dates", [("02/03/2024", "31/03/2024"), ("3/2/2024 0:00", "3/31/2024 0:00"), ("02.03.2024", "31.03.2024")]
)
def test_one_plain_date_settles_the_order_of_day_and_month(tmp_path, dates):
    posts = load(tmp_path, "user,item,tag,time\nann,1,x,{}\nann,2,x,{}\n".format(*dates)).posts["ann"]
    assert [post.saved_at for post in posts] == [seconds(2024, 3, 2), seconds(2024, 3, 31)]


def test_posts_come_oldest_first_and_date_from_their_first_tag(tmp_path):
    rows = "ann,1,x,2024-03-01,10:00\nann,2,x,2024-02-01,10:00\nann,1,y,2024-01-01,09:30\n"
    posts = load(tmp_path, "user,item,tag,date,time\n" + rows).posts["ann"]
    assert [(post.url, post.saved_at) for post in posts] == [
        ("1", seconds(2024, 1, 1, 9, 30)),
        ("2", seconds(2024, 2, 1, 10)),
    ]


def test_titles_notes_and_visibility_are_kept(tmp_path):
    data = load(tmp_path, "user,item,tag,title,notes,private\nann,1,x,Home,mine,yes\n")
    assert data.posts["ann"] == [Post("1", "Home", ("x",), "mine", public=False)]


def test_hetrec_folder_and_files(tmp_path):
    (tmp_path / "tags.dat").write_bytes("id\tvalue\r\n7\tespañol\r\n".encode("latin-1"))
    (tmp_path / "bookmarks.dat").write_text("id\tmd5\ttitle\turl\n1\tab\tIFLA\thttp://ifla.example/\n")
    head = "userID\tbookmarkID\ttagID\t"
    calendar = head + "day\tmonth\tyear\thour\tminute\tsecond\n8\t1\t7\t8\t11\t2010\t22\t29\t22\n"
    (tmp_path / "user_taggedbookmarks.dat").write_text(calendar)
    (tmp_path / "user_taggedbookmarks-timestamps.dat").write_text(
        head + "timestamp\n8\t1\t7\t1289255362000\n"
    )
    expected = {"8": [Post("1", "IFLA", ("español",), saved_at=1289255362.0)]}
    assert load_folksonomy(tmp_path).posts == expected
    assert load_folksonomy(tmp_path / "user_taggedbookmarks-timestamps.dat").posts == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("ann,1,python\n", "no header"),
        ("user,item,tag\n", "no tagged items"),
        ("user,item,tagID\nann,1,7\n", "tags.dat"),
        ("user,item,tag\nann,,x\n", "line 2: the user or the item is empty"),
        ("user,item,tag\nann,1,x,y\n", "line 2: there are 4 cells"),
        ('user,item,tag\nann,1,"x\nbob,2,y\n', "quotes"),
        ("user,item,tag,time\nann,1,x,01/02/2024\n", "line 2: .* more than one way"),
        ("user,item,tag,time\na,1,x,31/01/2024\na,2,x,01/31/2024\na,3,x,01/02/2024\n", "line 4: .* one way"),
        ('user\titem\ttag\nann\t1\t"x\ny"\n', "line 3: there is one cell .* save the file as CSV"),
        ("user,item,tag,time\nann,1,x,March\n", "more than one way"),
        ("user,item,tag,time\nann,1,x,2024-01-31 10:00 EST\n", "line 2: the time zone .* needs an offset"),
        ("user,item,tag,time\nann,1,x,1.7E+09\n", "rounded by a spreadsheet"),
        ("user,item,tag,time\nann,1,x,2024-01-31\nann,2,x,\n", "line 3: '' is not a date"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, text, message):
    with pytest.raises(TagveilError, match=message):
        load(tmp_path, text)


def test_an_oversized_file_and_an_empty_folder_are_refused(tmp_path, monkeypatch):
    with pytest.raises(TagveilError, match="holds no user_tagged"):
        load_folksonomy(tmp_path)
    monkeypatch.setattr(folksonomy, "MAX_BYTES", 10)
    with pytest.raises(TagveilError, match="larger than"):
        load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("name", "users", "tags", "dated", "timed"),
    [
        ("delicious.tsv", 1837, 271417, False, False),
        ("bibsonomy.tsv", 788, 161501, True, True),
        ("lastfm", 1892, 186479, True, False),
    ],
)
def test_research_data(name, users, tags, dated, timed):
    data = load_folksonomy(shared_data(f"folksonomies/{name}"))
    count = sum(len(post.tags) for posts in data.posts.values() for post in posts)
    assert (len(data.posts), count, data.dated, data.timed) == (users, tags, dated, timed)
