import pytest

from lab.sanitise.history import History
from lab.sanitise.job import sanitise_copy
from lab.sanitise.proof import prove_hidden
from profiles.errors import TagveilError
from profiles.exports.reading import read_source
from tests.support import export_files as write
from tests.support import tool_exports as tools
from tests.support.export_files import WRITERS, post, save
from tests.support.helpers import shared_data

EVERY_WRITER = [*WRITERS, *tools.TOOLS]


def hide(tmp_path, content, *tags, period="day"):
    source = read_source(save(tmp_path, content))
    return sanitise_copy(source, History(source.posts, period), [tags], 1)


@pytest.mark.parametrize("writer", EVERY_WRITER)
@pytest.mark.parametrize("tag", ["tinnitus", "küche", "c++", "r&d", "🎷"])
def test_a_hidden_tag_is_nowhere_in_the_copy(tmp_path, writer, tag):
    result = hide(tmp_path, writer([post(1, "piano", tag), post(2, tag), post(3, "piano")]), tag)
    assert (len(result.changes), result.effects.text_uses) == (2, {tag: 0})


@pytest.mark.parametrize("writer", EVERY_WRITER)
def test_the_second_reading_sees_what_a_blind_reader_misses(tmp_path, writer):
    copy = read_source(save(tmp_path, writer([post(1, "piano", "küche")])))
    blind = read_source(save(tmp_path, writer([post(1, "piano")])))
    for (_, entries), (_, seen) in zip(copy.parts, blind.parts, strict=True):
        entries[:] = seen
    with pytest.raises(TagveilError, match="'küche' stands among tags"):
        prove_hidden(copy, History(copy.posts, "day"), [("küche",)])


@pytest.mark.parametrize(
    "content",
    [
        write.shaarli([post(1, "jazz"), post(2, 'a">b', "jazz")]),
        tools.karakeep_html([post(1, "jazz"), post(2, '1" x=y', "jazz")]),
        '<DT><A HREF="a.org" TAGS="jazz" TAGS="jazz">a</A>',
        "<DT><A HREF=a.org TAGS=jazz>a</A><DT><A HREF=b.org TAGS=piano, jazz>b</A>",
        "url,tags,labels\na.org,jazz,jazz\n",
        '[{"url": "a.org", "tags": ["jazz"], "Tags": ["jazz"]}]',
        '[{"url": "a.org", "tags": ["jazz"], "highlights": [{"labels": [{"name": "J\\u0061zz"}]}]}]',
        write.zipped({"a.csv": "url,tags\na.org,jazz", "notes.json": '{"tag_list": "jazz piano"}'}),
        tools.mastodon_outbox([post(1, "jazz")]).replace("</span></a>", "</span> </a>"),
    ],
    ids=range(9),
)
def test_a_tag_that_would_stay_in_the_copy_is_refused(tmp_path, content):
    with pytest.raises(TagveilError, match="'jazz' stands among tags"):
        hide(tmp_path, content, "jazz")


@pytest.mark.parametrize(
    "content",
    [
        "url,tags,date\na.org,jazz,01/02/2024\nb.org,tennis,01/02/2024\n",
        "url,tags,gespeichert\na.org,jazz,2024-01-31\nb.org,tennis,2024-01-31\n",
        '[{"url": "a.org", "tags": "jazz", "ts": 1700000000}, {"url": "b.org", "tags": "tennis"}]',
    ],
)
def test_dates_that_were_not_read_prove_nothing_about_a_day(tmp_path, content):
    with pytest.raises(TagveilError, match="cannot read dates such as"):
        hide(tmp_path, content, "jazz", "tennis")
    assert hide(tmp_path, content, "jazz", "tennis", period="bookmark").changes == []
    assert len(hide(tmp_path, content, "jazz").changes) == 1


def test_a_date_in_an_address_is_not_an_unread_date(tmp_path):
    assert hide(tmp_path, "url,tags\na.org/2024/01/31/x,jazz\nb.org,tennis\n", "jazz", "tennis").changes == []


def test_wallabags_dates_join_a_days_tags(tmp_path):
    content = tools.wallabag_json([post(1, "jazz"), post(2, "tennis", day=1)])
    assert len(hide(tmp_path, content, "jazz", "tennis").changes) == 1


def test_a_longer_tag_or_an_article_is_no_reason_to_refuse_but_is_counted(tmp_path):
    result = hide(tmp_path, tools.wallabag_json([post(1, "jazz", "free jazz")]), "jazz")
    assert (result.effects.remaining_uses, result.effects.text_uses) == ({"jazz": 0}, {"jazz": 2})


def test_the_two_readings_agree_on_every_tag_of_the_real_exports():
    paths = [path for path in shared_data("exports").rglob("*") if path.suffix[1:4] in ("htm", "csv", "jso")]
    assert len(paths) > 40
    for path in paths:
        source = read_source(path)
        history = History(source.posts, "day")
        prove_hidden(source, history, [tuple(history.entries_with)])
