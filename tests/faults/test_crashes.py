"""`kill -9` while Tagveil writes to the real Shaarli. TAGVEIL_KILLS sets how many times."""

import itertools
import os
import random
import threading
from collections import Counter
from contextlib import suppress

import httpx
import pytest

from tests.support.front_server import FrontServer
from tests.support.hiding import DIAGNOSIS, Hiding, records
from tests.support.shaarli_scene import narrow_tags
from tests.support.shaarli_server import ShaarliUser, wait_until

KILLS = int(os.environ.get("TAGVEIL_KILLS", "3"))


def kill_near(front, request, delay, victim, busy):
    """Around one of the requests: as it arrives, as the site works on it, or as we record its answer."""
    arrivals, killer = itertools.count(), threading.Timer(delay, victim.kill)

    def interfere(arrival, forward):
        if next(arrivals) == request:
            killer.start()
        with busy:
            return forward()

    front.interfere = interfere
    return killer


@pytest.mark.timeout(300 + 60 * KILLS)
def test_the_ledger_matches_the_site_after_every_kill(shaarli, proxy_process):
    rng, proxy, tally = random.Random(6), proxy_process.start(), Counter()
    with FrontServer(shaarli.port) as front:
        proxy.add_site(kind="shaarli", url=front.url, audience="public", rate=0.25, daily_cap=9999)
        user = ShaarliUser(front.url, **proxy.client_options()).log_in()
        for number in range(12):
            user.save(f"https://example.org/{number}", narrow_tags(number))
        real = shaarli.bookmarks()

        while tally["kills"] < KILLS:
            purging, busy = len(proxy.decoys("posted")) >= 3, threading.Lock()
            proxy.set_site(mode="watch" if purging else "forge")
            killer = kill_near(front, rng.randrange(12), rng.uniform(0, 0.06), proxy.process, busy)
            with suppress(httpx.TransportError):
                proxy.purge() if purging else proxy.send()
                killer.cancel()
                front.behave()
                if not killer.is_alive() and proxy.process.poll() is None:
                    proxy.purge()  # it finished before the kill came
                    continue
                proxy.process.kill()
            proxy.process.wait()
            front.behave()
            with busy:  # the site finishes what it was given
                pass
            proxy.start()
            tally.update(["kills", "while purging" if purging else "while sending"])
            tally["left unsure"] += bool(proxy.decoys("sending"))
            user.http.get("/")
            wait_until(lambda: proxy.status()["connected"])
            proxy.sync()

            on_site = shaarli.bookmarks()
            assert [each for each in on_site if "example.org" in each["url"]] == real
            decoys = sorted((each["url"], each["tags"]) for each in on_site if each not in real)
            assert decoys == sorted((each["url"], each["tags"]) for each in proxy.decoys("posted"))
            assert (proxy.status()["bookmarks"], proxy.decoys("sending")) == (12, [])
        assert not proxy.purge()["failed"]
        assert shaarli.bookmarks() == real
        print(dict(tally))


@pytest.mark.timeout(300 + 60 * KILLS)
def test_hiding_carries_on_after_every_kill_and_publishes_nothing_unasked(shaarli, proxy_process):
    rng, proxy, tally = random.Random(6), proxy_process.start(), Counter()
    with FrontServer(shaarli.port) as front:
        proxy.add_site(kind="shaarli", url=front.url, audience="public", keep_private=["health"])
        owner, hiding = ShaarliUser(shaarli.url).log_in(), Hiding(proxy)
        for number in range(12):
            owner.save(f"https://example.org/{number}", narrow_tags(number), private=number < 2)
        user, before = ShaarliUser(front.url, **proxy.client_options()).log_in(), records(shaarli)
        proxy.sync()
        urls = [before[id]["url"] for id in range(10)]

        for action in itertools.islice(itertools.cycle(["hide", "save", "unhide"]), KILLS):
            busy, url = threading.Lock(), f"https://example.org/c{tally['kills']}"
            # The first few requests come before the change, then the change itself, then the reading back.
            request = 1 if action == "save" else rng.choice([0, 3, 5, 5, 5, 6, 8])
            killer = kill_near(front, request, rng.uniform(0, 0.06), proxy.process, busy)
            with suppress(httpx.TransportError, AssertionError):
                user.save(url, "hiv", DIAGNOSIS) if action == "save" else hiding.call(action, urls=urls)
            killer.cancel()
            proxy.process.kill()
            proxy.process.wait()
            front.behave()
            with busy:
                pass
            proxy.start()
            tally.update(["kills", action, *{each["state"] for each in hiding.journal()}])
            user.http.get("/")
            wait_until(
                lambda: (status := proxy.status())["connected"] and not status["hiding"]["pending"], 90
            )
            proxy.sync()

            now = records(shaarli)
            saved = [each for id, each in now.items() if id not in before]
            assert all(each["private"] for each in saved)
            assert sorted(x["url"] for x in hiding.caught()) == sorted(x["url"] for x in saved)
            hidden = urls[:2] if action == "unhide" else urls
            assert {id: now[id] for id in before} == {
                id: x | {"private": x["url"] in hidden} for id, x in before.items()
            }
        print(dict(tally))
