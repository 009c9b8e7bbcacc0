"""Recordings of the real sites: the stand-ins must answer as they did, and the site modules must read them."""

import json
import re
from urllib.parse import urlsplit
from xml.etree import ElementTree

import httpx
import pytest
from mitmproxy import http

from proxy.events import BulkEdited, Deleted, Saved, Seen
from proxy.sites.pinboard import replies
from tests.support.helpers import shared_data
from tests.support.stand_ins import linkding, pinboard, raindrop, watched
from tests.support.traffic import Whole
from tests.support.users import LinkdingForms, PinboardToken, RaindropToken

LOOPBACK = "http://127.0.0.1:9"  # never contacted


def recording(name):
    return shared_data(f"recordings/{name}").read_bytes()


def path_of(url):
    return url.partition(urlsplit(url).netloc)[2]


def events(kind, method, url, body, headers, status, reply, reply_headers):
    site = Whole(kind, LOOPBACK)
    request = http.Request.make(method, LOOPBACK + path_of(url), body, headers)
    route = site.route(request)
    return (
        list(site.events(route, request, http.Response.make(status, reply, reply_headers))) if route else []
    )


def json_events(kind, name):
    return [
        event
        for each in json.loads(recording(f"{kind}/{name}.json"))
        for event in events(
            *(kind, each["method"], each["url"], json.dumps(each["request_body"] or {})),
            *({"content-type": "application/json"}, each["status"], json.dumps(each["response_body"]), {}),
        )
    ]


def linkding_entries():
    for entry in json.loads(recording("linkding.har"))["log"]["entries"]:
        request, response = entry["request"], entry["response"]
        sent, received = (
            {each["name"].lower(): each["value"] for each in x["headers"]} for x in (request, response)
        )
        body, reply = request.get("postData", {}).get("text", ""), response["content"].get("text", "")
        yield request["method"], request["url"], body, sent, response["status"], reply, received


def test_the_linkding_stand_in_replays_the_recording(running):
    server = running(linkding.Linkding())
    page = "http://127.0.0.1:18109"
    for id, name in ((7, "real1.html"), (8, "real2.html"), (12, "12"), (13, "13"), (17, "17")):
        item = server.save("alice", {"url": f"{page}/{name}", "tag_names": ["old"], "shared": id > 7})
        item["id"] = id
    server.save("alice", {"title": "Real one", "notes": "precious notes", "unread": True}, server.items[0])
    browser = LinkdingForms(server.url).http
    entries = list(linkding_entries())
    assert len(entries) == 17
    for method, url, body, sent, status, reply, received in entries:
        headers = {
            name: sent[name]
            for name in ("content-type", "accept", "authorization", "x-csrftoken")
            if name in sent
        }
        headers = {
            k: v.replace("Token SCRUBBED", "Token token-alice").replace("SCRUBBED", linkding.CSRF)
            for k, v in headers.items()
        }
        if status == 401:  # recorded after logging out
            browser.cookies.delete("ld_sessionid")
        answer = browser.request(
            method, path_of(url), content=body.replace("SCRUBBED", linkding.CSRF), headers=headers
        )
        assert (answer.status_code, answer.headers.get("location")) == (status, received.get("location")), url
        if reply:
            assert answer.headers["content-type"] == received["content-type"]
        if reply.startswith("{"):
            ours, theirs = answer.json(), json.loads(reply)
            assert ours.keys() == theirs.keys()
            ours, theirs = (each.get("bookmark") or each for each in (ours, theirs))
            for name in ("url", "title", "description", "notes", "shared", "detail", "bookmark"):
                assert ours.get(name) == theirs.get(name), (url, name)
            assert status != 201 or (ours["tag_names"], ours["id"] == 7) == (
                theirs["tag_names"],
                theirs["id"] == 7,
            )


def test_linkdings_recording_is_read():
    found = [event for entry in linkding_entries() for event in events("linkding", *entry)]
    assert [(each.bookmark.id, each.bookmark.post.tags) for each in found if isinstance(each, Saved)] == [
        (None, ("one", "two")),
        ("8", ("diabetes", "insulin")),
        ("10", ("a", "b", "cooking", "two-words")),
        ("7", ("decoytag",)),
    ]
    rest = [each for each in found if not isinstance(each, Saved | Seen)]
    assert rest == [
        Deleted("12"),
        Deleted("13"),
        BulkEdited(None, add=("private-thing",)),
        BulkEdited(("17",)),
    ]
    assert {each.author for each in found if isinstance(each, Seen)} == {None, "bob"}


@pytest.mark.parametrize("name", ["create", "update", "delete", "url_exists", "list_with_duplicates", "tags"])
def test_the_raindrop_stand_in_replays_the_recording(running, name):
    def gist(value):
        """What is not a date, or of no concern to Tagveil."""
        if isinstance(value, list):
            return list(map(gist, value))
        names = ("result", "item", "items", "ids", "duplicates", "count", "_id", "link", "title", "tags")
        names += ("excerpt", "note", "collection", "$id", "creatorRef", "removed")
        return {key: gist(value[key]) for key in names if key in value} if isinstance(value, dict) else value

    server = running(raindrop.Raindrop())
    client = RaindropToken(server.url).http
    for each in json.loads(recording(f"raindrop/{name}.json")):
        recorded = each["response_body"]
        server.last_id = recorded.get("item", {}).get("_id", 1) - 1
        answer = client.request(each["method"], server.url + path_of(each["url"]), json=each["request_body"])
        assert answer.status_code == each["status"]
        assert each["response_headers"].keys() <= answer.headers.keys()
        assert each["url"].endswith("/collection") or gist(answer.json()) == gist(recorded)


def test_raindrops_recordings_are_read():
    created, edited = json_events("raindrop", "update")
    assert (created.new, edited.new, created.bookmark.id) == (True, False, edited.bookmark.id)
    assert edited.bookmark.post.tags == ("raindrop",)
    assert json_events("raindrop", "delete")[1] == Deleted("1210213881")
    copies = [each for each in json_events("raindrop", "list_with_duplicates") if isinstance(each, Saved)]
    assert len({each.bookmark.id for each in copies if each.new}) == 3


def test_the_pinboard_stand_in_replays_the_samples(running):
    def sample(name):
        return json.loads(recording(f"pinboard/{name}.json"))

    def xml(content):
        return [(each.tag, each.attrib) for each in ElementTree.fromstring(content).iter()]

    user = PinboardToken(running(pinboard.Pinboard()).url, "someuser")
    assert (
        user.call("/posts/get", url="x", format="json").json().keys()
        == sample("posts_get_empty_response").keys()
    )
    assert user.call("/posts/update", format="json").json().keys() == sample("posts_update_response").keys()
    assert user.call("/posts/delete", url="x", format="json").json() == sample("error_response")
    assert xml(user.call("/posts/delete", url="x").content) == xml(recording("pinboard/not_found.xml"))
    for post in sample("export"):
        fields = post | {"url": post["href"], "dt": post["time"]}
        assert xml(user.call("/posts/add", **fields).content) == xml(recording("pinboard/created.xml"))
        assert user.call("/posts/add", **fields, format="json").json() == sample("posts_add_response")
    unsigned = [
        [post | {"meta": ""} for post in each]
        for each in (user.call("/posts/all", format="json").json(), sample("export"))
    ]
    assert unsigned[0] == unsigned[1]
    assert xml(re.sub(rb' meta="\w+"', b"", user.export())) == xml(recording("pinboard/export.xml"))


def test_pinboards_samples_are_read():
    def reply(name, status=200):
        return http.Response.make(status, recording(f"pinboard/{name}"))

    assert [each.post.public for each in replies.posts(reply("export.json"))] == [False, False]
    assert replies.posts(reply("posts_get_bom.json"))[0].post.tags[:2] == ("generations", "generationz")
    assert replies.posts(reply("posts_get_empty_response.json")) == []
    assert replies.update_time(reply("posts_update_response.json")) == "2020-09-03T13:07:19Z"
    assert (
        replies.result(reply("created.xml"))
        == replies.result(reply("posts_add_response.json", 500))
        == "done"
    )
    assert (
        replies.result(reply("not_found.xml"))
        == replies.result(reply("error_response.json"))
        == "item not found"
    )
    assert [(each.author, set(each.post.tags)) for each in replies.rss_feed(reply("feed.rss"))] == [
        ("someuser", {"keyboard", "gadget", "diy"}),
        ("someuser", {"firmware", "keyboard"}),
    ]


def test_mastodons_recordings_are_replayed_and_read(running):
    server = running(watched.Mastodon())
    headers = {"Authorization": "Bearer token-alice", "Content-Type": "application/x-www-form-urlencoded"}
    for each in (
        *json.loads(recording("mastodon/hashtag_status.json")),
        *json.loads(recording("mastodon/status_422.json")),
    ):
        url = server.url + re.sub(r"\d{9,}", "1", path_of(each["url"]))
        answer = httpx.request(
            each["method"], url, content=each["request_body"], headers=headers, trust_env=False
        )
        assert answer.status_code == each["status"]
        assert ('"name": "hoot"' in answer.text) == ('"name": "hoot"' in json.dumps(each["response_body"]))
    posted, deleted = json_events("mastodon", "hashtag_status")
    assert (posted.bookmark.post.tags, deleted) == (("hoot",), Deleted(posted.bookmark.id))
    assert json_events("mastodon", "status_422") == json_events("mastodon", "followed_tags") == []
