import pytest

from profiles.errors import TagveilError
from profiles.exports import read_export
from profiles.posts import Post
from tests.support.export_files import save

PAGE, PERMALINK = "https://a.org/?a=1&amp;b=2", "https://links.example/shaare/x0"
ATOM = (
    '<?xml version="1.0"?>\n<feed xmlns="x"><generator>Shaarli</generator><entry><title>R&amp;B\x0b</title>'
    '<link href="{0}" /><id>{2}</id><published>2024-01-31T00:00:00+00:00</published><content type="html">'
    '<![CDATA[<b>Good</b>\n\n<br>&#8212; <a href="{1}" title="Link">Link</a>]]></content>'
    '<category term="jazz" label="Jazz" /></entry></feed>'
)
RSS = (
    '<rss version="2.0"><channel><generator>Shaarli</generator><item><title>R&amp;B\x0b</title><guid>{2}</guid>'
    "<link>{0}</link><pubDate>Wed, 31 Jan 2024 00:00:00 +0000</pubDate><description>"
    '<![CDATA[<b>Good</b>\n\n<br>&#8212; <a href="{1}" title="Link">Link</a>]]></description>'
    '<category domain="x">Jazz</category></item></channel></rss>'
)


@pytest.mark.parametrize("feed", [ATOM, RSS], ids=["atom", "rss"])
@pytest.mark.parametrize("links", [(PAGE, PERMALINK), (PERMALINK, PAGE)])
def test_a_feed_gives_the_page_whichever_link_comes_first(tmp_path, feed, links):
    export = read_export(save(tmp_path, feed.format(*links, PERMALINK)))
    assert export.posts == [Post("https://a.org/?a=1&b=2", "R&B", ("Jazz",), "Good", saved_at=1706659200)]
    assert "?nb=all" in export.remarks[0]


def test_a_feed_that_is_cut_short_is_refused(tmp_path):
    with pytest.raises(TagveilError, match="cut short"):
        read_export(save(tmp_path, ATOM[:-30]))
