"""Real client libraries, through the proxy and over HTTPS, against the stand-ins."""

import asyncio

import pytest

from profiles.exports import read_export
from proxy.sync.importing import import_posts
from tests.support.front_server import make_certificate
from tests.support.proxy_harness import ApiError
from tests.support.scene import settled
from tests.support.stand_ins import linkding, pinboard, raindrop, watched


@pytest.fixture
def watch(proxy, running, tmp_path, monkeypatch):
    def start(kind, stand_in):
        certificate, tls = make_certificate(tmp_path)
        server = running(stand_in(tls))
        proxy.add_site(kind=kind, url=server.url, ca_file=str(certificate))
        for name in ("no_proxy", "NO_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.delenv(name, raising=False)
        for name in ("https_proxy", "HTTPS_PROXY"):
            monkeypatch.setenv(name, proxy.client_options()["proxy"])
        for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
            monkeypatch.setenv(name, str(proxy.home.ca_certificate))
        return server

    return start


def test_pinboard(watch, counted, proxy, monkeypatch):
    from pinboard import pinboard as library

    server = watch("pinboard", pinboard.Pinboard)
    monkeypatch.setattr(library, "PINBOARD_API_ENDPOINT", f"{server.url}/v1/")
    client = library.Pinboard("alice:token-alice")
    client.posts.update()
    assert counted() == {}
    synced_at = proxy.status()["synced_at"]
    client.posts.add(url="https://example.org/1", description="One", tags=["c++", "Café"], shared=False)
    client.posts.add(url="https://example.org/2", description="Two", tags=["golf", ".hidden"])
    with pytest.raises(Exception, match="already exists"):
        client.posts.add(url="https://example.org/2", description="Two", tags=["chess"], replace=False)
    assert counted() == {"c++": 1, "café": 1, "golf": 1, ".hidden": 1}
    assert counted("public") == {"golf": 1}
    [second] = client.posts.get(url="https://example.org/2")["posts"]
    second.tags = ["golf", "c++"]
    second.save()
    client.tags.rename(old="C++", new="cpp")
    assert counted() == {"cpp": 2, "café": 1, "golf": 1}
    second.delete()
    client.tags.delete(tag="Café")
    assert counted() == {"cpp": 1}
    assert proxy.status()["synced_at"] == synced_at


async def test_aiolinkding(watch, counted, proxy):
    import aiohttp
    from aiolinkding import Client

    server, options = watch("linkding", linkding.Linkding), proxy.client_options()
    connector = aiohttp.TCPConnector(ssl=options["verify"])
    async with aiohttp.ClientSession(connector=connector, proxy=options["proxy"]) as session:
        bookmarks = Client(server.url, "token-alice", session=session).bookmarks
        await bookmarks.async_get_all()
        synced_at = (await asyncio.to_thread(settled, proxy))["synced_at"]
        first = await bookmarks.async_create("https://example.org/1", tag_names=["two words", "a,b"])
        assert counted() == {"two-words": 1, "a": 1, "b": 1}
        await bookmarks.async_create("https://example.org/1/", tag_names=["golf"], shared=True)
        second = await bookmarks.async_create("https://example.org/2", tag_names=["chess"])
        await bookmarks.async_update(second["id"], tag_names=["Golf", "poker"])
        await bookmarks.async_archive(second["id"])
        assert (counted(), counted("public")) == ({"golf": 2, "poker": 1}, {"golf": 1})
        await bookmarks.async_delete(first["id"])
    assert counted() == {"golf": 1, "poker": 1}
    assert proxy.status()["synced_at"] == synced_at


def test_raindrop_cli(watch, counted, proxy):
    from rd_cli.client import RaindropClient

    server = watch("raindrop", raindrop.Raindrop)
    client = RaindropClient("token-alice", base_url=f"{server.url}/rest/v1")
    client.get_user()
    synced_at = settled(proxy)["synced_at"]
    first = client.create_raindrop("https://example.org/1", tags=["two words"])["_id"]
    second = client.create_raindrop("https://example.org/1", collection_id=raindrop.PUBLIC)["_id"]
    client.update_raindrop(second, tags=["golf"])
    assert (counted(), counted("public")) == ({"two words": 1, "golf": 1}, {"golf": 1})
    client.update_raindrops(0, ids=[first, second], tags=["chess"])
    client.rename_tag("two words", "poker")
    assert counted() == {"chess": 2, "golf": 1, "poker": 1}
    client.delete_raindrop(second)
    client.delete_tags(["poker"])
    assert counted() == {"chess": 1}
    assert proxy.status()["synced_at"] == synced_at


def test_mastodon_py(watch, counted, proxy):
    from mastodon import Mastodon, MastodonAPIError

    server = watch("mastodon", watched.Mastodon)

    def connect(token):
        return Mastodon(access_token=token, api_base_url=server.url, version_check_mode="none")

    client = connect("write-alice")
    first = client.status_post("Out on the #Bike")
    second = client.status_post("#golf", visibility="private")
    client.status_post("No tags, and a secret", visibility="direct")
    with pytest.raises(MastodonAPIError):
        client.status_post("")
    assert (counted(), counted("public")) == ({"bike": 1, "golf": 1}, {"bike": 1})
    client.status_update(first["id"], "#chess and #poker")
    client.status_delete(second["id"])
    assert counted() == {"chess": 1, "poker": 1}
    assert not [each for each in server.arrivals if each.method == "GET" and "/accounts/" in each.path]

    bobs = server.post("bob", "#baking is a secret")
    server.post("alice", "#baking", reblog=bobs)
    client.timeline_hashtag("baking")
    assert settled(proxy)["population_posts_seen"] == 0
    client.timeline_public()
    assert settled(proxy)["population_posts_seen"] == 1

    for _ in range(45):
        server.post("alice", "#rowing")
    assert proxy.sync()["added"] == 45
    assert counted() == {"chess": 1, "poker": 1, "rowing": 45}
    connect("token-bob").status_post("#knitting")
    assert settled(proxy)["bookmarks"] == 47
    database = proxy.home.database
    assert b"a secret" not in b"".join(
        path.read_bytes() for path in database.parent.glob(f"{database.name}*")
    )


def test_every_part_of_a_mastodon_post_gives_findings_that_link_to_it(watch, proxy):
    server = watch("mastodon", watched.Mastodon)
    parts = {
        "content": "<p>Third round of chemotherapy today</p>",
        "spoiler_text": "Chemotherapy",
        "media_attachments": [{"description": None}, {"description": "Me during chemotherapy"}],
        "poll": {"options": [{"title": "More chemotherapy"}]},
    }
    for name, value in parts.items():
        server.post("alice", "Hello").update({name: value})
    public = {each["url"] for each in server.items}
    server.post("alice", "New strings on the old guitar")
    for visibility in ("private", "direct"):
        server.post("alice", "Started antidepressants this week", visibility)
    proxy.api("PUT", "/sites/links/token", {"token": "token-alice"})
    proxy.sync()

    def found(audience):
        proxy.set_site(audience=audience)
        proxy.api("POST", "/sites/links/findings/scan")
        findings = proxy.api("GET", "/sites/links/findings")["findings"]
        return {each["url"] for finding in findings for each in finding["bookmarks"]}

    assert found("public") == public
    assert found("operator") == public | {each["url"] for each in server.items[-2:]}


def test_pylast(watch, counted, proxy, monkeypatch):
    import pylast

    server = watch("lastfm", watched.LastFm)
    network = pylast.LastFMNetwork(api_key="key", api_secret="secret", session_key="session")
    network.ws_server = (server.url.removeprefix("https://"), "/2.0/")
    monkeypatch.setattr(pylast, "SSL_CONTEXT", proxy.client_options()["verify"])
    network.get_artist("AC/DC").add_tags(["hard rock", "seen live"])
    network.get_artist("Björk").add_tag("seen live")
    network.get_track("AC/DC", "T.N.T.").add_tag("hard rock")
    network.get_album("Björk", "Post").add_tag("pop")
    with pytest.raises(pylast.WSError):
        network.get_artist("Nobody").add_tag("jazz")
    network.get_album("Björk", "Post").remove_tag("pop")
    assert counted() == {"hard rock": 2, "seen live": 2}
    assert proxy.status()["bookmarks"] == 3

    with pytest.raises(ApiError, match="NAME:KEY"):
        proxy.sync()
    server.items.append(("album", "Björk", "Debut", "pop"))
    monkeypatch.setenv("TAGVEIL_TOKEN_LINKS", "alice:key")
    proxy.api("POST", "/sites/links/refresh")
    proxy.sync()
    assert counted() == {"hard rock": 2, "seen live": 2, "pop": 1}
    assert proxy.status()["bookmarks"] == 4


def test_flickrapi(watch, counted, proxy, tmp_path):
    import flickrapi
    from flickrapi.auth import FlickrAccessToken

    server = watch("flickr", watched.Flickr)
    token = FlickrAccessToken("token", "token-secret", "write")
    client = flickrapi.FlickrAPI("key", "secret", token=token, store_token=False)
    client.REST_URL = f"{server.url}/services/rest/"
    client.photos.addTags(photo_id="1", tags='Cycling "new york"')
    client.photos.addTags(photo_id="1", tags="cycling bridge", format="parsed-json")
    client.photos.addTags(photo_id="2", tags="golf", format="json")
    for format in ("etree", "parsed-json"):
        with pytest.raises(flickrapi.FlickrError):
            client.photos.addTags(photo_id="0", tags="chess", format=format)
    assert counted() == {"cycling": 1, "new york": 1, "bridge": 1, "golf": 1}
    client.photos.removeTag(tag_id=client.tags.getListPhoto(photo_id="1").find(".//tag").get("id"))
    client.photos.setTags(photo_id="2", tags="bridge poker")
    assert counted() == {"new york": 1, "bridge": 2, "poker": 1}
    client.photos.delete(photo_id="1")
    assert counted() == {"bridge": 1, "poker": 1}
    with pytest.raises(ApiError, match="cannot read a history"):
        proxy.sync()

    rows = (f"https://www.flickr.com/photo.gne?id={id},bridge\n" for id in (2, 3))
    (tmp_path / "photos.csv").write_text("url,tags\n" + "".join(rows))
    import_posts(proxy.home, "links", read_export(tmp_path / "photos.csv").posts, 0, lambda *_: None)
    client.photos.addTags(photo_id="3", tags="bridge golf")
    assert counted() == {"bridge": 2, "poker": 1, "golf": 1}
    proxy.api("POST", "/sites/links/forget")
    assert counted() == {}


@pytest.mark.parametrize(
    ("kind", "reason"), [("mastodon", "spam"), ("lastfm", "mislabel"), ("flickr", "real photo")]
)
@pytest.mark.parametrize("mode", ["suggest", "forge"])
def test_forging_is_refused_with_the_reason(proxy, kind, reason, mode):
    with pytest.raises(ApiError, match=reason):
        proxy.add_site(kind=kind, url="http://127.0.0.1:9", mode=mode, audience="public")
