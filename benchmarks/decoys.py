"""The proxy's planner on a real history, with a directory and its feeds on loopback.

python -m benchmarks.decoys DATA [promise] [supply] [overlap] [speed]

The feeds hold the links in DATA/pages. Each shows 20, and gains one every three days for as long as it has more.
 Each category has at most as many feeds as the real lists give it. Decoys go into the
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
from lab.simulation.histories import load_history
from lab.simulation.web import SHOWN, Web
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
LARGE = "delicious-large.html"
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

    days = 0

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
        return 200, [], rss(served[arrival.path][: SHOWN + int(CLOCK.days * LINKS_A_DAY)][-SHOWN:])

    server.interfere = answer


@asynccontextmanager
async def installation(posts):
    CLOCK.days = 0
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
    """Until the first rest: the decoys' addresses, and the CPU seconds that each took to plan."""
    urls, seconds = [], []
    while len(urls) != most:
        began = time.process_time()
        decoy = await site.planner.next_decoy()
        if not isinstance(decoy, Decoy):
            break
        seconds.append(time.process_time() - began)
        state = "cancelled" if await site.planner.objection(decoy.post) else "posted"
        entry = ledger.Entry(decoy.post, decoy.source, state, sent_at=CLOCK())
        await site.live.store.write(partial(ledger.save, entry=entry))
        urls += [decoy.post.url] if state == "posted" else []
        CLOCK.days += 1 / site.live.settings.daily_cap
    return urls, seconds


async def keep_promise(engine, site, **keys):
    """Preview these keys, agree, and post to the end. Returns the addresses, the promise and whether it held."""
    services, began = engine.services, time.process_time()
    config_file.edit(services.home, ("sites", "links"), keys)
    services.adopt(settings := config_file.load(services.home))
    site.live.adopt(settings.site("links"))
    promised = await site.planner.preview(settings)
    seconds = time.process_time() - began
    urls, _ = await forge(site)
    now = await site.live.store.read(partial(standing, settings=settings))
    reached = now.decoy.categories.sum() / now.apparent.sum()
    best = now.actual_bits - plan(now.real.categories, now.population, reached).risk_bits
    print(
        f"  rate {keys['rate']}: promised {promised.decoys} decoys and {promised.risk_bits:.3f} bits "
        f"({promised.end} at {promised.rate:.3f}, in {seconds:.0f} CPU s); posted {len(urls)}, "
        f"from {now.actual_bits:.3f} to {now.apparent_bits:.3f} bits at {reached:.3f}, "
        f"{(now.actual_bits - now.apparent_bits) / max(best, 1e-9):.0%} of the closed form's cut",
        flush=True,
    )
    close = abs(len(urls) - promised.decoys) <= 0.05 * promised.decoys
    kept = close and abs(now.apparent_bits - promised.risk_bits) <= 0.01
    # A shortage was announced, and so was the going on as the feeds gain items.
    return set(urls), promised, kept or (promised.end == "no_pages" and len(urls) >= promised.decoys)


async def start_again(site):
    def erase(tx):
        for entry in ledger.entries(tx):
            ledger.discard(tx, ledger.save(tx, replace(entry, state="cancelled")))

    await site.live.store.write(erase)
    await site.planner.reset()


async def promise(histories):
    outcomes = []
    for name, posts in histories.items():
        print(name)
        async with installation(posts[-400:]) as (engine, site):
            settings = engine.services.settings
            bits = (await site.live.store.read(partial(standing, settings=settings))).actual_bits
            threshold = round(0.7 * bits, 2)  # so that every history needs a cure
            config_file.edit(engine.services.home, ("risk",), {"threshold_bits": threshold})
            for rate in (0.05, 0.1, 0.2, "advised", "auto"):
                await start_again(site)
                chosen = rate
                if rate == "advised":
                    cure = (await site.planner.preview(engine.services.settings)).cure
                    print(f"  for {threshold} bits: {cure}")
                    chosen = cure.rate
                _, _, kept = await keep_promise(engine, site, rate=chosen)
                now = await site.live.store.read(partial(standing, settings=settings))
                outcomes.append(kept and (isinstance(rate, float) or now.apparent_bits <= threshold))
    return all(outcomes)


async def pay(posts):
    print(f"{len(posts):,} bookmarks")
    async with installation(posts) as (engine, site):
        urls, _, kept = await keep_promise(engine, site, rate=RATE)
        return urls, kept


async def supply(histories):
    return (await pay(histories[LARGE][-5000:]))[1]


async def overlap(histories):
    runs = [await pay(histories[LARGE][-400:]) for _ in range(4)]
    shares = [len(one & other) / len(one) for at, (one, _) in enumerate(runs) for other, _ in runs[:at]]
    print(
        f"Two installations share {statistics.mean(shares):.1%} of their pages, and at most {max(shares):.1%}"
    )
    return statistics.mean(shares) < 0.1 and all(kept for _, kept in runs)


async def speed(histories):
    posts = histories[LARGE]
    many = [replace(post, url=f"{post.url}?{at}") for at, post in enumerate(islice(cycle(posts), 50_000))]
    async with installation(many) as (_, site):
        first, *rest = (await forge(site, 50))[1]
    print(
        f"50,000 bookmarks: {statistics.median(rest):.3f} CPU seconds a decoy (median), and {first:.0f} for the first, "
        "which fetches and reads the feeds"
    )
    return statistics.median(rest) < 0.3


if __name__ == "__main__":
    data, parts = (
        Path(sys.argv[1]),
        {"promise": promise, "supply": supply, "overlap": overlap, "speed": speed},
    )
    files = [*sorted(data.glob("exports/delicious-*.html")), *sorted(data.glob("histories/*.tsv.gz"))]
    histories = {path.name: sorted(load_history(path), key=lambda post: post.saved_at or 0) for path in files}
    with FeedWeb() as feed_web:
        serve(feed_web, Web(data / "pages"))
        sys.exit(not all([asyncio.run(parts[name](histories)) for name in sys.argv[2:] or parts]))  # noqa: C419
