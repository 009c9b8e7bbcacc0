"""Particular replies that once hung a module or misled it, and what the user sees of a bad one."""

import json

import pytest
from mitmproxy import http

from forgery.feeds import read_entries
from profiles.posts import Post
from proxy.events import Bookmark
from proxy.sites import markup
from proxy.sites.base import Route
from tests.support import users
from tests.support.proxy_harness import ApiError
from tests.support.scene import creates, text_of
from tests.support.traffic import Whole

NOWHERE = "http://127.0.0.1:9"  # never contacted
BY_API = [users.ShaarliApi, users.LinkdingApi, users.PinboardToken, users.RaindropToken]
by_kind = pytest.mark.parametrize("way_in", BY_API, ids=lambda each: each.kind)


@pytest.mark.parametrize(
    "page",
    ["<div>" * 5000, "<span></div>" * 5000, f"<a {' '.join(f'a{n}=1' for n in range(5000))}>"],
    ids=["nested", "stray ends", "attributes"],
)
def test_a_page_that_would_take_quadratic_time_is_refused(page):
    with pytest.raises(ValueError, match="intricate"):
        markup.html(page)


def test_a_long_untidy_page_is_read():
    item = '<li><p>Text<br><svg><path d="M0"/></svg><option>tag<div></div></div>'
    assert len(markup.html(f'<input data-list="{"tag, " * 5000}">{item * 5000}').css("li")) == 5000


def test_xml_may_define_no_entities():
    with pytest.raises(ValueError, match="entities"):
        markup.xml('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>')


def test_a_feed_may_start_with_any_number_of_blank_lines():
    feed = b'<feed xmlns="x"><entry><link href="u"/><title>T</title><category term="a b"/></entry></feed>'
    assert list(read_entries(b"\n" * 10**6 + feed)) == [(Post("u", "T", ("a b",)), None)]


@pytest.mark.parametrize(
    ("kind", "item"),
    [
        ("linkding", '<li data-bookmark-id="1"><div class="title"><a href="u">T</a></div><ul>'),
        ("shaarli", '<div class="linklist-item" data-id="1"><h2><a href="u">T</a></h2>'),
    ],
)
def test_only_the_outermost_of_nested_items_is_an_item(kind, item):
    site, decoys = Whole(kind, NOWHERE), [Bookmark(Post("u", "T"), "1")]
    assert site.fold(Route("list"), item * 30, decoys, set()).count("<summary") == 1
    assert "<summary" not in site.fold(Route("list"), item.replace("1", "2") + item, decoys, set())


@pytest.mark.parametrize(
    ("kind", "path"),
    [("shaarli", "/"), ("pinboard", "/v1/posts/add"), ("lastfm", "/2.0/"), ("flickr", "/services/rest/")],
)
def test_a_query_and_cookies_are_not_parsed_again_for_each_field(kind, path, monkeypatch):
    """Any web page can make a browser send thousands of fields."""
    site, fields, parses = Whole(kind, NOWHERE), [f"a{number}=1" for number in range(100)], []
    method = "GET" if kind == "shaarli" else "POST"
    request = http.Request.make(
        method, f"{NOWHERE}{path}?{'&'.join(fields)}", "", {"cookie": "; ".join(fields)}
    )
    for name in ("_get_query", "_get_cookies"):
        read = getattr(request, name)
        monkeypatch.setattr(request, name, lambda read=read: parses.append(1) or read())
    route = site.route(request)
    site.login(request, None)
    site.events(route, request, http.Response.make(200))
    if route.names_pages:
        site.mentions(route, request)
    assert 0 < len(parses) < 10


def test_a_tag_that_is_not_text_never_reaches_the_store():
    site, as_json = Whole("raindrop", NOWHERE), {"content-type": "application/json"}
    request = http.Request.make("PUT", f"{NOWHERE}/v1/raindrops/0", '{"tags": [2024]}', as_json)
    with pytest.raises(ValueError, match="wrong type"):
        site.events(site.route(request), request, http.Response.make(200, '{"result": true}'))


@by_kind
def test_no_error_passes_for_an_empty_lookup_or_history(make_scene, way_in):
    scene = make_scene(way_in)
    scene.save_many()
    scene.start_forging()
    errors = [b"", b"{}", b"null", b'""', b'{"error": "busy", "posts": "", "ids": ""}', b"<html>Busy</html>"]

    def is_lookup(arrival):
        return any(word in text_of(arrival) for word in ("searchterm", "/?q=", "/posts/get", "/exists"))

    for error in errors:
        scene.front.arrivals.clear()
        scene.front.interfere = lambda arrival, forward, e=error: (
            (200, [], e) if is_lookup(arrival) else forward()
        )
        assert "does not understand" in scene.why_not_sent(), error
        assert not any(map(creates, scene.front.arrivals))
        scene.front.interfere = lambda *_, e=error: (200, [], e)
        with pytest.raises(ApiError, match="does not understand"):
            scene.proxy.sync()
    assert scene.proxy.status()["bookmarks"] == 4


@pytest.mark.parametrize("way_in", BY_API[1::2], ids=lambda each: each.kind)
def test_a_history_that_does_not_page_is_given_up(make_scene, way_in, monkeypatch):
    monkeypatch.setattr("proxy.sites.raindrop.PAGE", 2)
    scene = make_scene(way_in)
    scene.save_many(2)

    def first_page_again(arrival, forward):
        arrival.path = arrival.path.partition("?")[0]
        status, headers, body = forward()
        return status, headers, json.dumps(json.loads(body) | {"count": 10**9, "next": "more"}).encode()

    scene.front.interfere = first_page_again
    with pytest.raises(ApiError, match="does not understand"):
        scene.proxy.sync()


@pytest.mark.parametrize(
    "way_in", [each for each in BY_API if each.kind != "pinboard"], ids=lambda each: each.kind
)
def test_a_reply_that_cannot_be_read_reaches_the_user_and_is_reported(make_scene, way_in, caplog):
    scene, received = make_scene(way_in), []
    scene.save_many(1)
    garbled = f'{{"echo": "{scene.user.secret}'.encode()
    scene.front.interfere = lambda arrival, forward: (
        (*forward()[:2], garbled) if creates(arrival) else forward()
    )
    scene.user.http.event_hooks["response"].append(lambda reply: received.append(reply.read()))
    scene.user.save("https://example.org/garbled", ["golf"])
    status = scene.status()
    assert received == [garbled]
    assert "Your own requests are not affected" in status["problems"][0]
    assert status["bookmarks"] == 2, "the history was read instead"
    assert scene.user.secret not in f"{status} {caplog.text}"
