"""A rate limit in the middle of a long history."""

from tests.support.stand_ins.raindrop import USERS
from tests.support.users import RaindropToken


def test_a_sync_resumes_where_a_pause_stopped_it(make_scene, monkeypatch):
    monkeypatch.setattr("proxy.live.rate_limit._FIRST_BACKOFF", 0.01)
    scene, refused = make_scene(RaindropToken), []
    scene.save_many(1)
    for number in range(120):
        scene.server.add(USERS["alice"], {"link": f"https://example.org/old/{number}"})

    def refuse_each_later_page_once(arrival, forward):
        if "page=" not in arrival.path or "page=0" in arrival.path or arrival.path in refused:
            return forward()
        refused.append(arrival.path)
        return 429, [], b""

    scene.front.interfere = refuse_each_later_page_once
    scene.front.arrivals.clear()
    assert scene.proxy.sync()["added"] == 120
    assert (len(refused), sum(each.path.endswith("&page=0") for each in scene.front.arrivals)) == (2, 1)


def test_the_pause_starts_afresh_once_the_site_has_worked_though_no_decoy_is_due(make_scene, monkeypatch):
    scene, failures = make_scene(RaindropToken), []
    monkeypatch.setattr("proxy.live.rate_limit.growing_pause", lambda count, *_: failures.append(count) or 0)
    scene.save_many(1)
    for _ in range(3):
        scene.front.interfere = lambda *_: scene.front.behave() or (429, [], b"")
        scene.proxy.sync()
    assert failures == [1, 1, 1]
