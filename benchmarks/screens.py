"""How long each dashboard screen takes to draw. Run as `python -m benchmarks.screens [BOOKMARKS]`.

As in `benchmarks.review`, each bookmark is given a random vector, to spare the model minutes of reading.
"""

import statistics
import sys
import time

from playwright.sync_api import sync_playwright

from benchmarks.review import give_vectors
from benchmarks.rig import rig, start_import
from tests.support.browsers import CHROMIUM_FLAGS, link_to, program

# By name: the screen's address, and what is there once its own data has been drawn.
SCREENS = {
    "overview": ("view=overview", [".verdict", ".category"]),
    "matters": ("view=review", [".log li"]),
    "review": ("view=review&matter={matter}", [".ten li"]),
    "margin": ("view=review&matter={matter}&step=margin", [".checklist li"]),
    "public": ("view=visible", [".log li"]),
    "hidden": ("view=hidden", ["[type=search]"]),
    "protection": ("view=protection", [".chart svg"]),
    "decoys": ("view=decoys", [".card + .card"]),
    "settings": ("view=settings", ["[name=words]"]),
}

# The clock is the page's own, and stops at the frame after the last part has appeared.
_TIME = """async ([address, parts]) => {
    const frame = () => new Promise(requestAnimationFrame);
    const began = performance.now();
    location.hash = address;
    while (!parts.every((part) => document.querySelector(part))) {
        if (performance.now() - began > 60_000) throw new Error(`${address} was never drawn`);
        await frame();
    }
    await frame();
    return (performance.now() - began) / 1000;
}"""


def screen_seconds(proxy, rounds=5):
    """The median seconds from a click to each screen, by name. `proxy` runs, with one site that has been read."""
    matter = proxy.api("POST", "/matters", {"words": "my diabetes"})["id"]
    seconds = {name: [] for name in SCREENS}
    with sync_playwright() as playwright:
        flags = [*CHROMIUM_FLAGS, "--no-proxy-server"]
        page = playwright.chromium.launch(executable_path=program("chromium"), args=flags).new_page()
        page.goto(link_to(proxy, "&view=add"))
        for _ in range(rounds):
            for name, (address, parts) in SCREENS.items():
                page.evaluate(_TIME, ["view=add", ["h1 ~ .card [name=url]"]])
                page.wait_for_timeout(500)  # for what the last screen asked, as while someone reads it
                seconds[name].append(page.evaluate(_TIME, [address.format(matter=matter), parts]))
    proxy.api("DELETE", f"/matters/{matter}")
    return {name: statistics.median(times) for name, times in seconds.items()}


def main(bookmarks=50_000):
    with rig() as site:
        proxy = site.start()
        proxy.stop()
        assert start_import(site, proxy, int(bookmarks)).wait() == 0
        give_vectors(proxy.home.database)
        proxy.start()
        while proxy.status()["findings"]["unscanned"]:
            time.sleep(2)
        for name, seconds in screen_seconds(proxy).items():
            print(f"{name}: drawn in {seconds:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
