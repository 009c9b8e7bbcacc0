"""`kill -9` while decoys go to and from the real Shaarli. TAGVEIL_KILLS sets how many times."""

import itertools
import os
import random
import threading
from collections import Counter
from contextlib import suppress

import httpx
import pytest

from tests.support.front_server import FrontServer
from tests.support.shaarli_scene import narrow_tags
from tests.support.shaarli_server import ShaarliUser, wait_until

KILLS = int(os.environ.get("TAGVEIL_KILLS", "3"))


@pytest.mark.timeout(300 + 60 * KILLS)
def test_the_ledger_matches_the_site_after_every_kill(shaarli, proxy_process):
    rng, proxy, tally = random.Random(6), proxy_process.start(), Counter()
    with FrontServer(shaarli.port) as front:
        proxy.add_site(kind="shaarli", url=front.url, audience="public", rate=0.25, daily_cap=9999)
        user = ShaarliUser(front.url, **proxy.client_options()).log_in()
        for number in range(12):
            user.save(f"https://example.org/{number}", narrow_tags(number))
        real = shaarli.bookmarks()

        def kill_near(request, delay, victim, busy):
            """Around one of the requests: as it arrives, as the site works on it, or as we record its answer."""
            arrivals, killer = itertools.count(), threading.Timer(delay, victim.kill)

            def interfere(arrival, forward):
                if next(arrivals) == request:
                    killer.start()
                with busy:
                    return forward()

            front.interfere = interfere
            return killer

        while tally["kills"] < KILLS:
            purging, busy = len(proxy.decoys("posted")) >= 3, threading.Lock()
            proxy.set_site(mode="watch" if purging else "forge")
            killer = kill_near(rng.randrange(12), rng.uniform(0, 0.06), proxy.process, busy)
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
