"""What the modules make of single requests, replies and pages."""

import json

import pytest
from mitmproxy import http
from selectolax.lexbor import LexborHTMLParser

from profiles.posts import Post
from proxy.events import Bookmark, BulkEdited, Marked, Stale, Unchanged
from proxy.sites import KINDS, site_class
from proxy.sites.base import Route
from tests.support.traffic import Whole

NOWHERE = "http://127.0.0.1:9"  # never contacted
BACK = http.Response.make(302, b"", {"location": "/bookmarks"})
NOTHING, ONE = [Unchanged()], [BulkEdited(("7",))]


def ok(body, status=200):
    return http.Response.make(status, body if isinstance(body, str) else json.dumps(body))


def request_of(line, body=""):
    method, path = line.split()
    kind = "x-www-form-urlencoded" if isinstance(body, str) else "json"
    text = body if isinstance(body, str) else json.dumps(body)
    return http.Request.make(method, NOWHERE + path, text, {"content-type": f"application/{kind}"})


@pytest.mark.parametrize(
    ("kind", "line", "body", "reply", "events"),
    [
        ("linkding", "POST /tags/3/edit", "name=taken", ok("<turbo-stream>"), NOTHING),
        ("linkding", "POST /bookmarks/action", "archive=7", BACK, ONE),
        ("linkding", "POST /bookmarks/action", "bulk_execute=&bulk_action=bulk_unread&bookmark_id=7", BACK, ONE),
        ("linkding", "POST /bookmarks/action", "bulk_execute=&bulk_action=bulk_novel&bookmark_id=7", BACK, []),
        ("linkding", "POST /bookmarks/action", "upload_asset=7", BACK, [Marked("7", "an uploaded file")]),
        (
            "linkding", "POST /bookmarks/action", "update_state=7&unread=on", BACK,
            [BulkEdited(("7",), public=False), Marked("7", "an unread mark")],
        ),
        ("linkding", "POST /api/bookmarks/7/unarchive/", "", ok("", 204), ONE),
        ("linkding", "POST /api/bookmarks/7/assets/upload/", "", ok("", 201), [Marked("7", "an uploaded file")]),
        ("pinboard", "GET /v1/posts/add?url=u", "", ok({"result_code": "item already exists"}), NOTHING),
        ("pinboard", "GET /v1/posts/delete?url=u", "", ok('<result code="item not found" />'), NOTHING),
        ("pinboard", "GET /v1/posts/add?url=u", "", ok({"result_code": "something went wrong"}), []),
        ("raindrop", "POST /v1/raindrop", {}, ok({"result": False}), NOTHING),
        ("raindrop", "POST /v1/raindrop", {}, ok({}), []),
        ("raindrop", "PUT /v1/collection/5", {"expanded": True}, ok({"result": True}), NOTHING),
        ("raindrop", "DELETE /v1/raindrops/-99", {}, ok({"result": True}), NOTHING),
        ("raindrop", "PUT /v1/raindrops/0", {"ids": [7], "collectionId": 5}, ok({"result": True}), [Stale()]),
    ],
)  # fmt: skip
def test_a_write_says_what_it_did_or_nothing_if_that_is_unknown(kind, line, body, reply, events):
    site, request = Whole(kind, NOWHERE), request_of(line, body)
    route = site.route(request)
    assert route.writes
    assert list(site.events(route, request, reply)) == events


@pytest.mark.parametrize(
    ("kind", "lines"),
    [
        ("linkding", ["POST /bookmarks", "POST /settings/update", "POST /toasts/acknowledge", "PUT /api/bundles/1/"]),
        ("raindrop", ["POST /v1/auth/email/login", "PUT /v1/user", "POST /rest/v1/raindrop/suggest"]),
    ],
)  # fmt: skip
def test_frequent_harmless_requests_are_known_not_to_write(kind, lines):
    assert not any(Whole(kind, NOWHERE).route(request_of(line)).writes for line in lines)


@pytest.mark.parametrize("given", ["https://api.flickr.com", "https://www.flickr.com", "https://flickr.com"])
@pytest.mark.parametrize("host", ["api", "www"])
def test_flickrs_api_is_watched_on_both_its_hosts(given, host):
    site, request = (
        Whole("flickr", given),
        http.Request.make("POST", f"https://{host}.flickr.com/services/rest/"),
    )
    assert site.base_of(request)
    assert site.route(request).name == "call"


@pytest.mark.parametrize(
    ("page", "path", "found"),
    [
        ('<html data-api-base-url="/api/">', "/login/?next=/bookmarks", {"linkding": ""}),
        ('<html data-api-base-url="/my/links/api/">', "/my/links/login/", {"linkding": "/my/links"}),
        ('<div class="app-holder" id="mastodon" data-props="{}">', "/@alice/1", {"mastodon": ""}),
        ('<svg class="logo logo--wordmark"><title>Mastodon</title></svg>', "/auth/sign_in", {"mastodon": ""}),
        ('<h1 id="mastodon">linkding and Mastodon, compared</h1>', "/blog", {}),
    ],
)
def test_a_page_gives_away_its_kind_and_base_url(page, path, found):
    bases = {kind: site_class(kind).recognise(ok(page), NOWHERE + path) for kind in KINDS}
    assert {kind: base for kind, base in bases.items() if base} == {k: NOWHERE + v for k, v in found.items()}


def test_linkdings_cloud_keeps_its_initial_and_its_tag_page_counts_decoys_apart():
    site, decoys = Whole("linkding", NOWHERE), [Bookmark(Post("u", tags=("maps", "music")), "1")]
    cloud = (
        '<div class="tag-cloud"><p class="group"><a data-is-tag-item><span class="highlight-char">m</span>'
        "<span>aps</span></a><a data-is-tag-item><span>m&lt;b&gt;</span></a></p></div>"
    )
    page = LexborHTMLParser(site.fold(Route("list"), cloud, decoys, {"maps"}))
    assert [each.text() for each in page.css(".group a, .highlight-char")] == ["m<b>", "m"]

    row = '<tr><td>{0}</td><td><a href="/bookmarks?q=%23{0}">\n {1}\n</a></td></tr>'
    table = f"<table>{row.format('maps', 1)}{row.format('Music', 5)}{row.format('golf', 2)}</table>"
    page = LexborHTMLParser(site.fold(site.route(request_of("GET /tags")), table, decoys, {"maps"}))
    assert [each.text(strip=True) for each in page.css("a")] == ["0 (and 1 decoy)", "4 (and 1 decoy)", "2"]
