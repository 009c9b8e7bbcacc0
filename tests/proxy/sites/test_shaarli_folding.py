"""Folding, on the pages of the real Shaarli."""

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

    user.http.get("/admin/logout")
    assert sorted(folded(user.log_in().http.get("/").text)) == lines, "the first page after a login"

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
        for title in ("First", "Second <script>"):
            user.save("https://example.org/?a=1&b=2", "r&d <i>", title)
        return [user.http.get(path).text for path in ("/", "/daily")]
    finally:
        shaarli.stop()


@pytest.mark.parametrize(
    ("id", "url", "title", "count"),
    [
        ("1", "https://example.org/?a=1&b=2", "Second <script>", 1),
        ("7", "https://example.org/?a=1&b=2", "Second <script>", 1),  # its id before a backup was restored
        ("7", "https://example.org/?a=1&b=2", "Third", 0),
        ("1", "https://example.org/", "Second <script>", 0),
    ],
)
def test_the_url_must_match_and_so_must_the_id_or_the_words(two_copies, id, url, title, count):
    for page in two_copies:
        html = fold_page(page, [Bookmark(Post(url, title, ("r&d",)), id)], set())
        assert folded(html) == [f"Tagveil decoy · {title}"] * count
        assert all("First" not in item.text() for item in LexborHTMLParser(html).css("details"))


def test_tags_with_markup_characters_are_matched(two_copies):
    assert len(offered_tags(two_copies[0])) == 2
    assert not offered_tags(fold_page(two_copies[0], [], {"r&d", "<i>"}))


def counts(html):
    page = LexborHTMLParser(html)
    names = [node.text() for node in page.css("#cloudtag a[style], .tag-link")]
    return dict(zip(names, (int(node.text()) for node in page.css("a.count")), strict=True))


def sizes(html):
    links = LexborHTMLParser(html).css("#cloudtag a[style]")
    return {link.text(): round(float(link.attributes["style"][10:-3]), 2) for link in links}


def test_the_counts_of_tags_are_as_they_would_be_without_decoys(shaarli):
    user = ShaarliUser(shaarli.url).log_in()
    for number, tags in enumerate(["jazz golf", "jazz golf", "jazz"]):
        user.save(f"https://example.org/{number}", tags, private=number > 0)
    without = user.http.get("/tags/cloud").text
    decoys = [Bookmark(Post(f"https://example.net/{n}", tags=("Golf", "maps"))) for n in range(3)]
    for decoy in decoys:
        user.save(decoy.post.url, "golf maps")

    def shown(path):
        return fold_page(user.http.get(path).text, decoys, {"maps"}, recount=True)

    assert counts(shown("/tags/cloud")) == counts(shown("/tags/list")) == {"jazz": 3, "golf": 2}
    assert sizes(shown("/tags/cloud")) == sizes(without)
    user.http.get("/admin/visibility/private")
    assert counts(shown("/tags/cloud")) == {"jazz": 2, "golf": 1}
