"""What the modules ask of their sites, and what they make of the answers. No proxy runs."""

from dataclasses import replace
from types import SimpleNamespace

import httpx
import pytest

from profiles.posts import Post
from proxy.errors import SiteError
from proxy.sites.base import DeclinedError
from tests.support.stand_ins import linkding, pinboard, raindrop, watched
from tests.support.stand_ins.base import as_text
from tests.support.traffic import Direct, Whole
from tests.support.users import LinkdingApi, LinkdingForms, PinboardToken, RaindropToken

SITES = {
    "linkding": (linkding.Linkding, LinkdingApi),
    "pinboard": (pinboard.Pinboard, PinboardToken),
    "raindrop": (raindrop.Raindrop, RaindropToken),
}
every_site = pytest.mark.parametrize("kind", SITES)
DECOY = Post("https://example.net/story?a=b+c&d=1", "A story", ("maps",), "Some words.", public=True)


@pytest.fixture
def connect(running):
    def make(kind, server, token):
        site = Whole(kind, server.url)
        return site, Direct(site, token, running(httpx.Client(trust_env=False)))

    return make


@pytest.fixture
def account(running, connect):
    async def make(kind, size=8):
        stand_in, user_class = SITES[kind]
        server = running(stand_in())
        user = user_class(server.url)
        for number in range(size):
            user.save(f"https://example.org/{number}", ["golf"], f"Page {number}")
        site, client = connect(kind, server, user.token)
        client.login.belongs_to(await site.identify(client, None))

        async def history():
            return [each async for page in site.history(client) for each in page]

        def held(number):
            return next(each for each in user.bookmarks() if each.url == f"https://example.org/{number}")

        return SimpleNamespace(server=server, user=user, site=site, client=client, history=history, held=held)

    return make


@every_site
async def test_the_stamp_moves_with_each_kind_of_change_and_only_then(account, kind):
    a = await account(kind)
    acts = [
        lambda: a.user.save("https://example.org/new", ["chess"]),
        lambda: a.user.delete(a.held(0)),
        lambda: a.user.save(a.held(1).url, ["golf"], "Another title", id=a.held(1).id),
        lambda: a.user.bulk_visibility([a.held(2)], False),
        lambda: a.user.bulk_tag([a.held(3)], "rugby"),
        lambda: a.user.rename_tag("golf", "putting"),
        lambda: a.user.delete_tag("putting"),
    ]
    if kind == "linkding":  # which moves no date for this
        acts.append(lambda: a.user.browser.post("/bookmarks/action", unshare=a.held(4).id))
    stamps = [await a.site.stamp(a.client)]
    for act in acts:
        act()
        stamps.append(await a.site.stamp(a.client))
    assert len(set(stamps)) == len(stamps)
    type(a.user)(a.server.url, "bob").save("https://example.net/", ["chess"])
    a.client.sent.clear()
    assert await a.site.stamp(a.client) == stamps[-1]
    assert len(a.client.sent) == (3 if kind == "raindrop" else 2)  # its nested collections are apart
    assert not any(b"example.org/5" in reply.content for reply in a.client.sent), "only the newest are read"


async def test_mastodons_stamp_moves_with_a_post_an_edit_and_an_old_deletion(running, connect):
    server = running(watched.Mastodon())
    posts = [server.post("alice", "#golf") for _ in range(20)]
    site, client = connect("mastodon", server, "token-alice")
    stamps = [await site.stamp(client)]
    for act in (
        lambda: server.post("alice", "#chess"),
        lambda: posts[-1].update(tags=[]),
        lambda: server.items.remove(posts[0]),
    ):
        act()
        stamps.append(await site.stamp(client))
    server.post("bob", "#baking")
    assert (len(set(stamps)), await site.stamp(client)) == (4, stamps[-1])
    assert len(client.sent) == 2 * 5


@pytest.mark.parametrize(
    ("kind", "mark"),
    [("linkding", "an uploaded file"), ("pinboard", "a to-read mark"), ("raindrop", "a reminder")],
)
async def test_every_source_describes_a_bookmark_alike_and_a_lookup_shows_its_mark(account, kind, mark):
    a = await account(kind, 1)
    made = await a.site.create(a.client, DECOY)
    [found] = await a.site.find(a.client, DECOY.url)
    assert replace(found.post, saved_at=None) == DECOY
    assert made in (None, found)
    assert found in await a.history()
    assert (found.marks, found.modified_at is None, found.place is None) == (
        (), kind == "raindrop", kind != "raindrop"
    )  # fmt: skip
    a.user.mark(next(each for each in a.user.bookmarks() if each.url == DECOY.url))
    [marked] = await a.site.find(a.client, DECOY.url, found.id)
    assert marked.marks == (mark,)


async def test_raindrop_shows_a_move_and_takes_a_cleared_reminder_for_none(account):
    a = await account("raindrop", 1)
    [before] = await a.history()
    a.user.move([a.held(0)])
    a.user.http.put(f"/raindrop/{before.id}", json={"reminder": {"date": None}})
    assert await a.history() == [replace(before, place=str(raindrop.ALSO_PUBLIC))]


async def test_linkdings_unread_is_a_mark_only_when_it_was_not_set_in_bulk(account):
    a = await account("linkding", 2)
    for item in a.server.items:
        item["date_added"] = item["date_modified"] = "2020-01-01T00:00:00Z"
    browser = LinkdingForms(a.server.url)
    browser.post("/bookmarks/action", update_state=a.held(0).id, unread="on")
    browser.post("/bookmarks/action", bulk_execute="", bulk_action="bulk_unread", bookmark_id=a.held(1).id)
    assert {each.post.title: each.marks for each in await a.history() if each.marks} == {
        "Page 0": ("an unread mark",)
    }


async def test_a_snapshot_that_linkding_takes_by_itself_is_no_edit(account):
    a = await account("linkding", 1)
    a.server.add_asset(a.server.items[0], "snapshot")
    [found] = await a.site.find(a.client, a.held(0).url)
    assert (found.modified_at, found.marks) == (found.post.saved_at, ())
    assert await a.history() == [found]
    a.server.assets[0]["date_created"] = "2020-01-01T00:00:00Z"
    a.user.save_again(a.held(0))
    [again] = await a.site.find(a.client, found.post.url)
    assert again.modified_at > found.modified_at


async def test_linkding_fetches_no_page_for_a_decoy_and_its_rules_are_still_heeded(account):
    a = await account("linkding", 0)
    assert await a.site.find(a.client, DECOY.url) == []
    await a.site.delete(a.client, made := await a.site.create(a.client, DECOY))
    assert await a.site.find(a.client, DECOY.url, made.id) == []
    a.server.set_auto_tag("example.net", "secret-project")
    with pytest.raises(DeclinedError, match="auto-tagging"):
        await a.site.create(a.client, DECOY)
    assert a.server.fetched == []


@pytest.mark.parametrize("crowded", [False, True], ids=["by search", "among too many matches"])
async def test_linkding_is_never_sent_any_spelling_of_a_url_that_it_would_overwrite(
    account, monkeypatch, crowded
):
    a = await account("linkding", 0)
    if crowded:
        monkeypatch.setattr("proxy.sites.linkding.api._MOST_MATCHES", 1)
    for number in range(2):
        a.user.save(f"https://example.net/story/{number}", ["mine"])
    assert await a.site.find(a.client, DECOY.url) == []
    spellings = ("https://EXAMPLE.net/story/?d=1&a=b%20c", "https://example.net/story//?%61=b+c&d=1")
    for archived, url in enumerate(spellings):
        a.user.save(url, ["mine"])
        [mine] = (each for each in a.user.bookmarks() if each.url == url)
        if archived:
            a.user.http.post(f"/api/bookmarks/{mine.id}/archive/")
        assert [each.post.url for each in await a.site.find(a.client, DECOY.url)] == [url]
        with pytest.raises(DeclinedError, match="already"):
            await a.site.create(a.client, DECOY)
        a.user.delete(mine)


@pytest.mark.parametrize("kind", ["linkding", "pinboard"])
async def test_a_renamed_account_is_told_from_another_with_the_same_pages(account, connect, kind):
    a = await account(kind, 4)
    samples, user_class = await a.history(), type(a.user)
    bob = user_class(a.server.url, "bob")
    for each in samples:
        bob.save(each.post.url, list(each.post.tags), each.post.title)
    if kind == "pinboard":  # two in the very same second are still too few
        for each, mine in zip(a.server.items[4:], a.server.items, strict=False):
            each["time"] = mine["time"] if each["href"][-1] in "01" else "2020-01-01T00:00:00Z"
    a.server.rename_user("alice", "alicia")
    for name, ours in (("alicia", True), ("bob", False)):
        site, client = connect(kind, a.server, user_class(a.server.url, name).token)
        assert await site.identify(client, "alice") == name
        assert await site.holds(client, samples) is ours
        assert not await site.holds(client, [])
        assert not any("check" in reply.url.path for reply in client.sent)


@pytest.mark.parametrize("code", [11, 16])
async def test_lastfms_passing_faults_are_waited_out_but_not_for_ever(running, connect, monkeypatch, code):
    monkeypatch.setattr("proxy.sites.lastfm.RETRY_SECONDS", (0, 0))
    server = running(watched.LastFm())
    server.items.append(("artist", "Björk", "Björk", "pop"))
    site, client = connect("lastfm", server, "alice:key")
    fault = as_text(f'<lfm status="failed"><error code="{code}">Later</error></lfm>', "text/xml", 503)
    server.interfere = lambda arrival, _: fault if len(server.arrivals) % 3 else server.answer(arrival)
    assert [each.post.tags async for page in site.history(client) for each in page] == [("pop",)]
    server.interfere = lambda *_: fault
    with pytest.raises(SiteError, match="out of service"):
        await anext(site.history(client))
