import pytest

from forgery import feeds
from forgery.feeds import LARGEST_FEED_BYTES, read_entries
from profiles.errors import TagveilError
from tests.support.helpers import shared_data

ITEM = "<item><title>{}</title><link>{}</link></item>"


def rss(items, head=""):
    return f'{head}<rss version="2.0"><channel><title>Feed</title>{items}</channel></rss>'


def read(text, encoding="utf-8"):
    return [post for post, _ in read_entries(text.encode(encoding))]


def test_an_rss_item_becomes_a_page_of_plain_text():
    ((post, _),) = read_entries(
        rss(
            "<item><title>Stars &amp;\n moons</title><category>Deep  Space</category>"
            "<link> https://nasa.gov/a?a=1&amp;id=2 </link>"
            "<description><![CDATA[<p>Far <b>away</b></p><script>alert(1)</script>]]></description></item>"
        ).encode()
    )
    assert (post.url, post.title) == ("https://nasa.gov/a?a=1&id=2", "Stars & moons")
    assert (post.tags, post.notes) == (("Deep Space",), "Far away")


def test_a_summarys_paragraphs_stay_apart():
    summary = "<p>A standfirst with no stop</p>\n<p>The first\n sentence.</p>"
    item = f"<item><link>https://nasa.gov/a</link><description><![CDATA[{summary}]]></description></item>"
    ((post, _),) = read_entries(rss(item).encode())
    assert post.notes == "A standfirst with no stop\nThe first sentence."


def test_atom_is_read():
    (post,) = read(
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><title type="html">&lt;i&gt;Io&lt;/i&gt;</title>'
        '<link href="https://nasa.gov/io"/><category term="moons"/></entry></feed>'
    )
    assert (post.url, post.title, post.tags) == ("https://nasa.gov/io", "Io", ("moons",))


@pytest.mark.parametrize("encoding", ["utf-8", "iso-8859-1", "utf-16"])
def test_the_declared_encoding_is_followed(encoding):
    text = rss(ITEM.format("Café", "https://nasa.gov/"), f'<?xml version="1.0" encoding="{encoding}"?>')
    assert read(text, encoding)[0].title == "Café"


def test_dropping_blank_lines_harms_no_character():
    text = rss("\r\n" * 5 + ITEM.format("Dvořák in Česko, čaj", "https://nasa.gov/"), '<?xml version="1.0"?>')
    assert read(text, "utf-16")[0].title == "Dvořák in Česko, čaj"


def test_bad_items_do_not_cost_the_good_ones():
    links = [
        ("No link", ""),
        ("Good", "https://nasa.gov/b"),
    ]
    text = rss("".join(ITEM.format(*link) for link in links) + "<item><title>Cut & of")
    assert [post.title for post in read(text)] == ["Good"]


def test_an_entry_comes_with_its_author_and_date():
    ((post, author),) = read_entries(
        b"<rdf:RDF><item><link>u</link><dc:creator>bob</dc:creator><dc:subject>a b</dc:subject>"
        b"<dc:date>1970-01-02T00:00:00Z</dc:date></item></rdf:RDF>"
    )
    assert (post.url, post.tags, post.saved_at, author) == ("u", ("a b",), 86400, "bob")


def test_ampersands_written_as_in_html_lose_nothing():
    items = ITEM.format("Q&A:&nbsp;caf&eacute;s", "https://a.org/?a=1&b=2") + ITEM.format(
        "<![CDATA[R&D]]>", "u"
    )
    assert [(post.title, post.url) for post in read(rss(items))] == [
        ("Q&A: cafés", "https://a.org/?a=1&b=2"),
        ("R&D", "u"),
    ]


@pytest.mark.parametrize(
    "item",
    [
        "<link>https://nasa.gov/a</link>",
        "<link>/a</link>",
        '<guid isPermaLink="true">https://nasa.gov/a</guid>',
        "<guid>https://nasa.gov/a</guid>",
        "<link>https://feeds.feedburner.com/~r/x</link><feedburner:origLink>https://nasa.gov/a</feedburner:origLink>",
        "<link>https://nasa.gov/a</link><description>A stray \x0b\x08 character</description>",
    ],
)
def test_each_usual_way_to_give_a_link_and_a_date_is_read(item):
    item = f"<item><title>T</title><pubDate>1970-01-02T00:00:00Z</pubDate>{item}</item>"
    text = rss(f"<link>https://nasa.gov/</link>{item}")
    text = text.replace("<rss", '<rss xmlns:feedburner="http://rssnamespace.org/feedburner/ext/1.0"')
    assert [(post.url, post.saved_at) for post in read(text)] == [("https://nasa.gov/a", 86400)]


def test_an_id_is_not_taken_for_a_link():
    assert read(rss("<link>https://nasa.gov/</link><item><title>T</title><guid>post-12</guid></item>")) == []


def test_a_feed_that_names_no_site_is_read_from_its_own_address():
    contents = feeds.read_feed(rss(ITEM.format("T", "a")).encode(), "https://nasa.gov/news/feed")
    assert (contents.site, contents.entries[0][0].url) == ("", "https://nasa.gov/news/a")


def test_a_feed_that_takes_too_long_is_given_up_and_the_next_is_read(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(feeds, "LONGEST_SECONDS", 0.01)
        with pytest.raises(TagveilError, match="too much time"):
            read(rss(ITEM.format("T", "u") * 100_000))
    assert read(rss(ITEM.format("T", "u")))[0].title == "T"


def test_an_empty_feed_has_no_pages():
    assert read(rss("")) == []


@pytest.mark.parametrize("data", [b"", b"<html><body>Not found</body></html>", b"{}", bytes(range(256))])
def test_what_is_not_a_feed_is_refused(data):
    with pytest.raises(TagveilError, match="not a readable"):
        read_entries(data)


@pytest.mark.parametrize("title", ["&#xD800;", "&#99999999999;", "<![foo[ x", "<b>" * 2000, "\x00"])
def test_broken_markup_gives_pages_or_a_clear_error(title):
    try:
        outcome = {post.url for post in read(rss(ITEM.format(title, "https://nasa.gov/")))}
    except TagveilError:
        outcome = set()
    assert outcome <= {"https://nasa.gov/"}


def test_an_oversized_feed_is_refused():
    with pytest.raises(TagveilError, match="over 5 MB"):
        read_entries(b" " * (LARGEST_FEED_BYTES + 1))


def test_a_feed_cannot_make_us_read_a_file(tmp_path):
    secret = tmp_path / "secret.xml"
    secret.write_text(rss(ITEM.format("hunter2", "https://nasa.gov/")))
    with pytest.raises(TagveilError):
        read(str(secret))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("value", ['SYSTEM "file:///nowhere"', '"' + "x" * 2000 + '"'], ids=["file", "bomb"])
def test_a_feed_with_its_own_entities_is_refused(encoding, value):
    head = f'<?xml version="1.0" encoding="{encoding}"?>\n<!DOCTYPE rss [\n<!ENTITY x {value}>\n]>'
    with pytest.raises(TagveilError, match="entities"):
        read(rss(ITEM.format("&x;" * 500, "https://nasa.gov/"), head), encoding)


@pytest.mark.parametrize("name", ["bbc.xml", "heise.atom"])
def test_real_feeds_are_read(name):
    data = shared_data(f"feeds/{name}").read_bytes()
    assert len(read_entries(data)) == data.count(b"</item>") + data.count(b"</entry>")
