"""Damaged and made-up traffic for every site module. FUZZ_EXAMPLES=5000 looks harder, and differently each time."""

import os
import re
import time
from contextlib import contextmanager, suppress

import httpx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from profiles.errors import TagveilError
from profiles.posts import Post
from proxy.errors import MALFORMED
from proxy.events import Bookmark, Saved
from proxy.mirror import review
from proxy.mirror.learning import learn
from proxy.sites import KINDS
from proxy.store import ledger
from proxy.store.database import Database, Transaction
from tests.support import mutations, traffic, users
from tests.support.stand_ins import watched

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "0"))
fuzz = settings(
    max_examples=EXAMPLES or 60,
    derandomize=not EXAMPLES,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
PAGES = {
    users.ShaarliForms: [
        *("/", "/daily", "/tags/cloud", "/tags/list", "/feed/rss", "/feed/atom", "/admin/shaare/0"),
        "/admin/shaare/visibility?id=0&newVisibility=private",
    ],
    users.ShaarliApi: [],
    users.LinkdingForms: ["/bookmarks", "/bookmarks/shared", "/feeds/shared", "/api/tags/"],
    users.LinkdingApi: ["/api/bookmarks/shared/"],
    users.PinboardToken: ["/json/recent", "/rss/recent"],
    users.RaindropToken: [],
    users.RaindropApp: [],
}
PHOTO = "/services/rest/?photo_id=1&method=flickr"
CALLS = {
    "mastodon": [
        *(("POST", "/api/v1/statuses", "status=%23golf"),) * 2,
        ("PUT", "/api/v1/statuses/2", "status=%23chess"),
        ("DELETE", "/api/v1/statuses/3", ""),
        ("GET", "/api/v1/timelines/public", ""),
        ("GET", "/api/v1/accounts/verify_credentials", ""),
    ],
    "lastfm": [
        ("POST", "/2.0/", "method=track.addTags&artist=A&track=B&tags=pop,rock"),
        ("POST", "/2.0/", "method=track.removeTag&artist=A&track=B&tag=pop"),
    ],
    "flickr": [
        ("GET", f"{PHOTO}.tags.getListPhoto", ""),
        ("POST", f"{PHOTO}.photos.addTags", 'tags=a+"b+c"&format=json'),
        ("POST", f"{PHOTO}.photos.removeTag", "tag_id=156"),
        ("POST", f"{PHOTO}.photos.delete", ""),
    ],
}
WATCHED = {"mastodon": watched.Mastodon, "lastfm": watched.LastFm, "flickr": watched.Flickr}


@contextmanager
def contained():
    """The proxy turns these errors into advice. Only a parser that is worse than linear nears the limit."""
    started, advice = time.thread_time(), ""
    try:
        yield
    except TagveilError as error:
        advice = str(error)
    except MALFORMED:
        pass
    assert "token-alice" not in advice
    assert time.thread_time() - started < 10, "it hangs"


def use_a_bookmarking_site(way_in, make_scene):
    scene = make_scene(way_in)
    exchanges, user = traffic.record(scene.front), scene.user
    decoys = scene.forge()
    scene.proxy.sync()
    if way_in.kind != "shaarli":
        way_in(scene.proxy.status()["url"], "bob").save("https://example.net/", ["chess"])
    for path in PAGES[way_in]:
        user.http.get(scene.front.url + path)
    mine = scene.held("https://example.org/0")[0]
    user.save(mine.url, ["golf"], id=mine.id)
    user.rename_tag("golf", "rugby")
    if way_in is users.LinkdingForms:
        turbo = {"Accept": "text/vnd.turbo-stream.html"}
        user.post(
            "/bookmarks/action",
            turbo,
            bulk_execute="",
            bulk_action="bulk_tag",
            bookmark_id=1,
            bulk_tag_string="a",
        )
        user.post("/settings/import", files={"import_file": ("backup.html", scene.elsewhere.export())})
    elif way_in is users.ShaarliForms:
        user.http.post("/admin/import", files={"filetoupload": ("backup.html", scene.elsewhere.export())})
    elif way_in.kind == "raindrop":
        user.http.put("/raindrops/0", json={"ids": [mine.id], "tags": ["a"]})
        user.http.post("/raindrops", json={"items": [{"link": "https://example.org/9"}]})
    user.delete(mine)
    scene.purge()
    return exchanges, [
        Bookmark(Post(each.url, each.title, tuple(each.tags)), None if each.id is None else str(each.id))
        for each in decoys
    ]


def use_a_watched_site(kind, proxy, running, monkeypatch):
    server = running(WATCHED[kind]())
    exchanges = traffic.record(server)
    monkeypatch.setenv("TAGVEIL_TOKEN_LINKS", {"lastfm": "alice:token-alice"}.get(kind, "token-alice"))
    proxy.add_site(kind=kind, url=server.url)
    headers = {"Authorization": "Bearer token-alice", "Content-Type": "application/x-www-form-urlencoded"}
    if kind == "mastodon":
        server.post("bob", "#baking")
    with httpx.Client(
        base_url=server.url, headers=headers, trust_env=False, **proxy.client_options()
    ) as client:
        for method, path, body in CALLS[kind]:
            client.request(method, path, content=body).raise_for_status()
    if kind != "flickr":
        proxy.sync()
    return exchanges, [None]


def sort_of(request):
    called = request.query.get("method") or request.urlencoded_form.get("method")
    return request.method, re.sub(r"\d+|\?.*", "", request.path), called


@pytest.fixture
def store(tmp_path):
    database = Database(tmp_path / "fuzz.db")
    with database.connect(write=True) as sql:
        yield Transaction(sql, "links", dict.fromkeys, time.time())
    database.close()


def test_every_site_whose_traffic_is_read_is_fuzzed():
    assert {each.kind for each in PAGES} | WATCHED.keys() == {
        name for name, kind in KINDS.items() if kind.traffic
    }


@pytest.mark.parametrize("way_in", [*PAGES, *WATCHED], ids=lambda each: getattr(each, "__name__", each))
def test_no_message_hangs_a_module_or_gets_past_it(way_in, make_scene, proxy, running, store, monkeypatch):
    if way_in in WATCHED:
        exchanges, decoys = use_a_watched_site(way_in, proxy, running, monkeypatch)
    else:
        exchanges, decoys = use_a_bookmarking_site(way_in, make_scene)
    live = proxy.engine.sites["links"].live
    login = next(iter(live.connection.usable_logins()), None)
    proxy.set_site(mode="off")
    kind, url = live.settings.kind, live.site.url
    tags = {tag for decoy in filter(None, decoys) for tag in decoy.post.tag_keys}
    for decoy in filter(None, decoys):
        ledger.save(store, ledger.Entry(decoy.post, "starter", "posted", remote_id=decoy.id))

    def observe(request, reply):
        """The calls that the addon makes. One that fails does not stop the rest."""
        site, events, route = traffic.Whole(kind, url), [], None
        with contained():
            route = site.route(request)
        if route is None:
            return []
        calls = [
            lambda: site.login(request, reply).fingerprint,
            lambda: (site.turned_down(request, reply), site.spacing(request), site.exhausted_for(reply, 0)),
            lambda: events.extend(site.events(route, request, reply)),
        ]
        if route.names_pages:
            calls.append(lambda: list(site.mentions(route, request)))
        if route.shows_decoys:
            calls.append(lambda: site.fold(route, reply.raw_content.decode(), decoys, tags))
        for call in calls:
            with contained():
                call()
        return events

    def keep(events):
        """The proxy retries a write that the store refuses, and reads a stored edit at every sync."""
        with store.sql.begin_nested() as attempt:
            with suppress(UnicodeEncodeError):  # for a URL that is not UTF-8, it reads the history instead
                learn(store, events)
            review.settle(store, [], {})
            attempt.rollback()

    # One of each sort, so that the rare ones get their share.
    routed = {
        (route, sort_of(each.request)): each
        for each in exchanges
        if (route := live.traffic.route(each.request))
    }
    assert sum(bool(observe(each.request, each.reply)) for each in routed.values()) >= 2

    @fuzz
    @given(st.sampled_from(list(routed.values())), st.booleans(), st.data())
    def the_users_traffic(exchange, in_request, data):
        if in_request:
            keep(observe(data.draw(mutations.requests(exchange.request)), exchange.reply))
        else:
            keep(observe(exchange.request, data.draw(mutations.replies(exchange.reply))))

    @fuzz
    @given(st.integers(0, 6), st.integers(1, 4), st.booleans(), st.data())
    def our_own(job, position, from_then_on, data):
        site, found, changed = traffic.Whole(kind, url), [], []

        def change(number, reply):
            if number == position:
                changed.append(data.draw(mutations.replies(reply)))
            return changed[0] if number == position or (changed and from_then_on) else reply

        choices = traffic.jobs(site, decoys[0], found.extend)
        with contained():
            traffic.finish(choices[job % len(choices)](traffic.Playback(site, login, exchanges, change)))
        keep(map(Saved, found))

    async def inline(function, *arguments):
        return function(*arguments)

    the_users_traffic()
    if login:
        with monkeypatch.context() as patch:
            patch.setattr("asyncio.to_thread", inline)
            our_own()
