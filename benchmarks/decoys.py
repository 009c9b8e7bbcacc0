"""The proxy's planner on a real history, with a directory and its feeds on loopback.

python -m benchmarks.decoys DATA [supply] [still] [overlap] [speed]

The feeds hold the links in DATA/pages. Each shows 20, and gains one every three days for as long as it has more;
under `still`, it gains none. Each category has at most as many feeds as the real lists give it. Decoys go into the
ledger, and to no site, at the daily cap. Exits with 1 if a figure misses its limit.
"""

import asyncio
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from forgery.account import Decoy
from forgery.lists import category_of
from forgery.strategies import plan
from forgery.supply.directory import own_feeds
from forgery.timing import DAY
from lab.simulation.web import SHOWN, Web
from profiles.exports import read_export
from proxy.config import file as config_file
from proxy.config.home import Home
from proxy.engine.engine import Engine
from proxy.live.services import Services
from proxy.mirror.risk import standing
from proxy.store import ledger
from proxy.sync.importing import import_posts
from tests.support.feed_web import FeedWeb, rss

RATE = 0.2
LINKS_A_DAY = 1 / 3
PATIENCE_DAYS = 7  # without a decoy
# The harmless English feeds of the two real directories.
LISTED = Counter(
    Computers=458,
    Sports=443,
    Arts=154,
    Science=181,
    Games=157,
    Recreation=109,
    Home=61,
    Business=55,
    Shopping=25,
    Society=7,
)


class Clock:
    """Shared by the installation of the moment and the feeds."""

    days, links_a_day = 0, 0

    def __call__(self):
        return time.time() + self.days * DAY


CLOCK = Clock()


def serve(server, links):
    feeds, room = (
        list(links.items.items()),
        LISTED + Counter(category_of(feed.subject) for feed in own_feeds()),
    )
    random.Random(0).shuffle(feeds)
    served = {}
    for number, (feed, items) in enumerate(feeds):
        if room[category := category_of(feed.subject)]:
            room[category] -= 1
            served[f"/{number}"] = items
            server.add(f"/{number}", [], feed.subject)
    server.stand_in(setattr)

    def answer(arrival, _):
        if arrival.path not in served:
            return server.answers[arrival.path]
        return 200, [], rss(served[arrival.path][: SHOWN + int(CLOCK.days * CLOCK.links_a_day)][-SHOWN:])

    server.interfere = answer


@asynccontextmanager
async def installation(posts, links_a_day=LINKS_A_DAY):
    CLOCK.days, CLOCK.links_a_day = 0, links_a_day
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        config_file.edit(home, ("proxy",), {"upstream": "none"})
        site = {
            "kind": "shaarli",
            "url": "http://127.0.0.1:9",
            "mode": "forge",
            "audience": "operator",
            "rate": RATE,
        }
        config_file.edit(home, ("sites", "links"), site)
        import_posts(home, "links", posts, time.time(), lambda *_: None)
        engine = Engine(Services(home, clock=CLOCK))
        yield engine, engine.sketch("links", engine.services.settings)
        await engine.stop()


async def forge(site, most=None):
    """The decoys' addresses, and the CPU seconds that each took to plan."""
    urls, seconds, clock, last_day = [], [], CLOCK, 0
    while len(urls) != most:
        began = time.process_time()
        decoy = await site.planner.next_decoy()
        if not isinstance(decoy, Decoy):
            if decoy.reason != "no_pages" or clock.days >= last_day + PATIENCE_DAYS:
                clock.days = last_day
                break
            clock.days += 0.25
            continue
        seconds.append(time.process_time() - began)
        entry = ledger.Entry(decoy.post, decoy.source, "posted", sent_at=clock())
        await site.live.store.write(partial(ledger.save, entry=entry))
        urls.append(decoy.post.url)
        clock.days = last_day = clock.days + 1 / site.live.settings.daily_cap
    return urls, seconds


async def pay(posts, links_a_day=LINKS_A_DAY):
    async with installation(posts, links_a_day) as (engine, site):
        settings = engine.services.settings
        promised = (await site.planner.rehearse(settings)).owed.posts
        urls, _ = await forge(site)
        now = await site.live.store.read(partial(standing, settings=settings))
        reached = now.decoy.categories.sum() / now.apparent.sum()
        best = now.actual_bits - plan(now.real.categories, now.population, RATE).risk_bits
        print(
            f"{len(posts):,} bookmarks: {promised} decoys promised, {len(urls)} made "
            f"in {engine.services.clock.days:.0f} days from "
            f"{sum(bool(feed.pages) for feed in await engine.feeds.report())} feeds; rate {reached:.3f}; "
            f"{(now.actual_bits - now.apparent_bits) / best:.0%} of the closed form's cut; "
            f"{now.decoy.categories.sum() / len(urls):.1f} tags a decoy, "
            f"against {now.real.categories.sum() / len(posts):.1f}"
        )
        return set(urls), reached > RATE - 0.005 and abs(promised - len(urls)) <= len(urls) / 4


async def supply(posts):
    return (await pay(posts[-5000:]))[1]


async def still(posts):
    await pay(posts[-5000:], links_a_day=0)
    return True  # it has no limit


async def overlap(posts):
    runs = [await pay(posts[-400:]) for _ in range(4)]
    shares = [len(one & other) / len(one) for at, (one, _) in enumerate(runs) for other, _ in runs[:at]]
    print(
        f"Two installations share {statistics.mean(shares):.1%} of their pages, and at most {max(shares):.1%}"
    )
    return statistics.mean(shares) < 0.1 and all(kept for _, kept in runs)


async def speed(posts):
    many = [replace(post, url=f"{post.url}?{at}") for at, post in enumerate(islice(cycle(posts), 50_000))]
    async with installation(many) as (_, site):
        first, *rest = (await forge(site, 50))[1]
    print(
        f"50,000 bookmarks: {statistics.median(rest):.3f} CPU seconds a decoy (median), and {first:.0f} for the first, "
        "which fetches and reads the feeds"
    )
    return statistics.median(rest) < 0.3


if __name__ == "__main__":
    data, parts = Path(sys.argv[1]), {"supply": supply, "still": still, "overlap": overlap, "speed": speed}
    history = sorted(read_export(data / "exports/delicious-large.html").posts, key=lambda post: post.saved_at)
    with FeedWeb() as feed_web:
        serve(feed_web, Web(data / "pages"))
        sys.exit(not all([asyncio.run(parts[name](history)) for name in sys.argv[2:] or parts]))  # noqa: C419
