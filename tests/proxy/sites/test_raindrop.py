"""What is particular to Raindrop.io."""

import pytest

from tests.support import users
from tests.support.hiding import DIAGNOSIS, Hiding
from tests.support.proxy_harness import ApiError
from tests.support.stand_ins.raindrop import PUBLIC, SHARED, USERS
from tests.support.users import RaindropApp, RaindropToken


@pytest.fixture
def scene(make_scene):
    return make_scene(RaindropToken)


def test_history_takes_every_page_keeps_copies_and_leaves_out_collaborators(scene):
    for number in range(120):
        scene.server.add(USERS["alice"], {"link": f"https://example.org/{number % 110}", "tags": ["golf"]})
    theirs = {"link": "https://example.org/bob", "tags": ["chess"], "collectionId": SHARED}
    id = scene.server.add(USERS["alice"], theirs, creator=USERS["bob"])["_id"]
    scene.user.http.get("/user")
    assert scene.status()["real_tags"] == 120
    scene.user.http.put(f"/raindrop/{id}", json={"tags": ["poker"]})
    assert scene.status()["real_tags"] == 120


def test_a_public_decoy_avoids_shared_collections_and_purge_leaves_none_in_the_trash(scene):
    scene.forge()
    assert {each["collectionId"] for each in scene.server.items} == {PUBLIC}
    scene.purge()
    assert len(scene.server.items) == 4
    assert not [
        each for each in scene.front.arrivals if each.method == "DELETE" and "/raindrops" in each.path
    ]


def test_without_a_public_collection_of_your_own_no_public_decoy_is_sent(scene):
    for collection in scene.server.collections:
        collection["collaborators"] = {"$id": "y"}
    scene.save_many()
    scene.start_forging()
    assert "public collection" in scene.why_not_sent()
    assert not scene.decoys()


def test_decoys_stay_decoys_through_edits_of_every_bookmark_and_a_restored_backup(scene):
    send, decoys = scene.user.http.request, scene.forge()
    send("PUT", f"/raindrops/{PUBLIC}", json={"tags": ["all"]})
    scene.status()
    send("PUT", f"/tags/{PUBLIC}", json={"tags": ["all"], "replace": "every"})
    send("PUT", f"/collection/{PUBLIC}", json={"public": False})
    assert scene.status()["real_tags"] == 0, "nothing is public now"
    backup = next(each for each in scene.server.items if each["_id"] == decoys[1].id)
    send(
        "POST",
        "/raindrops",
        json={"items": [{key: backup[key] for key in ("link", "title", "note", "tags")}]},
    )
    assert {"every"} < set(scene.held(decoys[0].url)[0].tags)
    assert {scene.state_of(decoy) for decoy in decoys} == {"posted"}
    scene.purge()
    assert (scene.decoys(), len(scene.elsewhere.bookmarks())) == ([], 4)


def test_a_highlight_made_elsewhere_makes_a_decoy_yours(scene):
    decoy = scene.forge()[0]
    scene.elsewhere.http.put(f"/raindrop/{decoy.id}", json={"highlights": [{"text": "Worth keeping"}]})
    scene.purge()
    assert scene.decoys() == [decoy]


def test_the_last_of_the_allowance_is_left_to_the_user(scene):
    scene.save_many(1)
    scene.server.remaining = 3
    scene.user.http.get("/user")
    scene.front.arrivals.clear()
    with pytest.raises(ApiError, match="rate limit"):
        scene.proxy.sync()
    assert not scene.front.arrivals


def test_the_apps_cookies_stay_on_its_prefix_and_are_dropped_when_refused_under_200(make_scene):
    scene = make_scene(RaindropApp)
    scene.forge()
    assert all(each.path.startswith("/v1/") for each in scene.front.arrivals)
    scene.front.interfere = lambda arrival, forward: (200, [], b'{"result":false,"auth":false}')
    scene.user.http.get("/raindrops/0")  # streamed unread, so it takes a request of ours to find out
    with pytest.raises(ApiError, match="login"):
        scene.proxy.sync()
    assert not scene.status()["connected"]


def test_decoys_stay_decoys_through_a_bulk_edit_made_during_a_long_sync(scene):
    decoys, edited = scene.forge(), []
    for number in range(1000):  # a shorter history is simply read again
        scene.server.add(USERS["alice"], {"link": f"https://example.org/old/{number}"})

    def edit_behind_the_last_page(arrival, forward):
        reply = forward()
        if "page=20" in arrival.path and not edited:
            edited.append(scene.user.http.put("/raindrops/0", json={"tags": ["all"]}))
        return reply

    scene.front.interfere = edit_behind_the_last_page
    scene.proxy.sync()
    assert edited
    scene.proxy.sync()
    assert {scene.state_of(decoy) for decoy in decoys} == {"posted"}


@pytest.mark.parametrize(
    "above", [{"public": True}, {"collaborators": {"$id": "x"}}], ids=["public", "shared"]
)
def test_a_bookmark_below_a_public_or_shared_collection_is_visible_and_can_be_hidden(make_scene, above):
    scene, url = make_scene(users.RaindropToken), "https://example.org/clinic"
    mine = {"user": {"$id": USERS["alice"]}, "public": False}
    scene.server.collections += [mine | {"_id": 701} | above] + [
        mine | {"_id": id, "parent": {"$id": id - 1}} for id in (702, 703)
    ]
    item = scene.server.add(USERS["alice"], {"link": url, "title": DIAGNOSIS, "collectionId": 703})
    scene.proxy.set_site(audience="public")
    scene.save_many(1)
    hiding = Hiding(scene.proxy)
    assert ([each["url"] for each in hiding.hide(topics=["health"])["hidden"]], item["collectionId"]) == (
        [url],
        -1,
    )
    assert (len(hiding.unhide(all=True)["restored"]), item["collectionId"]) == (1, 703)
