"""Folding, on the pages of the real Shaarli."""

import time

import pytest
from selectolax.lexbor import LexborHTMLParser

from profiles.posts import Post
from proxy.events import Bookmark
from proxy.sites.shaarli.folding import fold_page
from tests.support.shaarli_server import ShaarliServer, ShaarliUser

TAG_PAGES = [
    "/",
    "/daily",
    "/tags/cloud",
    "/tags/list",
    "/admin/tags",
    "/admin/add-shaare",
    "/admin/shaare/0",
]


def folded(html):
    return [line.text() for line in LexborHTMLParser(html).css("details.tagveil-decoy > summary")]


def offered_tags(html):
    page = LexborHTMLParser(html)
    tags = {tag for field in page.css("[data-list]") for tag in field.attributes["data-list"].split(", ")}
    tags |= {node.text() for node in page.css("datalist option, #cloudtag a[style], .tag-link")}
    return tags - {""}


def test_only_the_owner_hiding_from_the_public_sees_decoys_folded(proxy, start_shaarli):
    shaarli = start_shaarli(general={"timezone": "Asia/Kathmandu"})
    proxy.add_site(kind="shaarli", url=shaarli.url)
    user = ShaarliUser(shaarli.url, **proxy.client_options()).log_in()
    for number in range(4):
        user.save(f"https://example.org/{number}", "cycling tennis football", notes="\n\nMine")
    proxy.set_site(mode="forge", audience="public", rate=0.4)
    assert proxy.send()["done"] >= 2
    decoys = proxy.decoys("posted")
    lines = sorted(f"Tagveil decoy · {decoy['title']}" for decoy in decoys)

    listing = user.http.get("/").text
    assert sorted(folded(listing)) == sorted(folded(user.http.get("/daily").text)) == lines
    assert len(LexborHTMLParser(listing).css(".linklist-item")) == len(shaarli.bookmarks())
    permalink = LexborHTMLParser(listing).css_first('details a[title="Permalink"]').attributes["href"]
    assert len(folded(user.http.get(permalink).text)) == 1
    for path in TAG_PAGES:
        assert offered_tags(user.http.get(path).text) <= {"cycling", "tennis", "football", "nomarkdown"}, path
    assert offered_tags(user.http.get("/tags/cloud").text) == {"cycling", "tennis", "football"}
    assert "Tag list - 3 tags" in user.http.get("/tags/list").text
    assert ">\n\nMine</textarea>" in user.http.get("/admin/shaare/0").text

    assert not folded(ShaarliUser(shaarli.url, **proxy.client_options()).http.get("/").text)
    proxy.set_site(audience="operator")
    untouched = user.http.get("/").text
    assert not folded(untouched)
    assert offered_tags(untouched) >= set(decoys[0]["tags"])


@pytest.fixture(scope="module")
def two_copies(tmp_path_factory):
    """The list and the daily page of an account that holds one URL under the ids 0 and 1."""
    shaarli = ShaarliServer(tmp_path_factory.mktemp("shaarli"))
    try:
        user = ShaarliUser(shaarli.url).log_in()
        for title in ("First", "Second"):
            user.save("https://example.org/?a=1&b=2", "r&d <i>", title)
        return time.time(), [user.http.get(path).text for path in ("/", "/daily")]
    finally:
        shaarli.stop()


@pytest.mark.parametrize(
    ("id", "url", "count"),
    [
        ("1", "https://example.org/?a=1&b=2", 1),
        ("2", "https://example.org/?a=1&b=2", 0),
        ("1", "https://example.org/", 0),
    ],
)
def test_id_and_url_must_both_match(two_copies, id, url, count):
    saved_at, pages = two_copies
    decoy = Bookmark(Post(url, "<script>", saved_at=saved_at), id)
    for page in pages:
        html = fold_page(page, [decoy], set())
        assert folded(html) == ["Tagveil decoy · <script>"] * count
        assert all("Second" in item.text() for item in LexborHTMLParser(html).css("details"))


def test_tags_with_markup_characters_are_matched(two_copies):
    assert len(offered_tags(two_copies[1][0])) == 2
    assert not offered_tags(fold_page(two_copies[1][0], [], {"r&d", "<i>"}))
