"""A token alone is enough: no request of the user's goes through the proxy here."""

import pytest

from tests.support import users
from tests.support.proxy_harness import ApiError
from tests.support.shaarli_server import wait_until


@pytest.fixture(
    params=[users.ShaarliApi, users.LinkdingApi, users.PinboardToken, users.RaindropToken],
    ids=lambda each: each.kind,
)
def scene(request, make_scene):
    return make_scene(request.param)


def give(scene, token):
    return scene.proxy.api("PUT", "/sites/links/token", {"token": token})


def test_a_token_reads_polls_warns_forges_and_purges(scene):
    phone, proxy = scene.elsewhere, scene.proxy
    for number in range(4):
        phone.save(f"https://example.org/{number}", ["golf", "tennis"])
    with pytest.raises(ApiError, match="does not accept that token"):
        give(scene, phone.token + "x")
    assert not proxy.status()["has_token"]
    assert "only you can read" in give(scene, f" {phone.token}\n")["message"], "the tests have no keyring"
    status = scene.status()
    assert (status["bookmarks"], status["has_token"], status["problems"]) == (4, True, [])

    live, polls = proxy.engine.site("links").live, []
    stamp = live.site.stamp

    async def counting(client):
        before = len(scene.front.arrivals)
        found = await stamp(client)
        polls.append(len(scene.front.arrivals) - before)
        return found

    live.site.stamp = counting
    proxy.set_site(poll_minutes=0.003)
    wait_until(lambda: len(polls) >= 8)  # long enough for a stamp that counts in whole seconds to settle
    synced_at = proxy.status()["synced_at"]
    wait_until(lambda: len(polls) >= 12)
    assert (max(polls) <= 2 + (phone.kind == "raindrop"), proxy.status()["synced_at"]) == (True, synced_at)

    proxy.alerts.clear()
    phone.save("https://example.org/clinic", ["hiv"], "Newly diagnosed with HIV")
    [alert] = wait_until(lambda: proxy.alerts)
    assert ("may give you away" in alert, "hiv" in alert.lower()) == (True, False)
    assert [each["topic"] for each in proxy.status()["findings"]["topics"]] == ["health"]

    proxy.set_site(poll_minutes=5)
    scene.start_forging(daily_cap=2)
    assert proxy.send()["done"] == scene.purge()["done"] == 2
    assert not scene.decoys()


def test_a_revoked_token_is_reported_once_and_not_tried_again(scene):
    give(scene, scene.elsewhere.token)
    scene.status()
    scene.proxy.alerts.clear()
    scene.front.interfere = lambda arrival, forward: (401, [], b'"Not authorized"')
    scene.front.arrivals.clear()
    scene.proxy.set_site(poll_minutes=0.0001)
    wait_until(lambda: scene.proxy.alerts)
    with pytest.raises(ApiError, match="site token links"):
        scene.proxy.sync()
    status = scene.status()
    assert (len(scene.proxy.alerts), status["has_token"]) == (1, False)
    assert len(scene.front.arrivals) <= 2, "Shaarli is also asked for its time"
    assert "revoked" in status["problems"][0]
    scene.front.behave()
    give(scene, scene.elsewhere.token)
    assert not scene.status()["problems"]
