"""Hiding 600 bookmarks by API token on a real linkding, beside a bare loop of the same PATCHes.

Run as `python -m benchmarks.hide_by_token URL TOKEN`, on an empty account that has sharing on. It fills the account.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx

from benchmarks.rig import some_tags
from tests.support.hiding import Hiding
from tests.support.proxy_harness import ProxyProcess

COUNT, ROUNDS = 600, 3


def fill(site):
    held = site.get("", params={"limit": 2 * COUNT}).json()["results"]
    if any("benchmark.example" not in each["url"] for each in held):
        sys.exit("That account has bookmarks of its own. Use an empty one.")
    for number in range(len(held), COUNT):
        fields = {
            "url": f"https://h{number}.benchmark.example/page",
            "title": f"Page {number}",
            "shared": True,
        }
        held.append(site.post("?disable_scraping", json=fields | {"tag_names": some_tags()}).json())
    return held


def seconds(job):
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def main(url, token):
    headers = {"Authorization": f"Token {token}"}
    site = httpx.Client(base_url=f"{url}/api/bookmarks/", headers=headers, trust_env=False, timeout=60)
    held = fill(site)
    urls = [each["url"] for each in held]

    def bare(shared):
        for each in held:
            site.patch(f"{each['id']}/", json={"shared": shared}).raise_for_status()

    def ours(action, done_as):
        assert len(hiding.call(action, urls=urls)[done_as]) == COUNT

    with tempfile.TemporaryDirectory() as folder:
        proxy = ProxyProcess(Path(folder) / "home").start()
        try:
            proxy.add_site(kind="linkding", url=url)
            proxy.api("PUT", "/sites/links/token", {"token": token})
            proxy.sync()
            proxy.api("POST", "/sites/links/findings/scan")
            time.sleep(10)  # Tagveil waits that long after another device has written
            hiding, ratios = Hiding(proxy), []
            for _ in range(ROUNDS):
                floor = seconds(lambda: bare(False))
                floor_back = seconds(lambda: bare(True))
                hide = seconds(lambda: ours("hide", "hidden"))
                unhide = seconds(lambda: ours("unhide", "restored"))
                ratios.append(hide / floor)
                print(
                    f"hide {hide:.1f} s, bare {floor:.1f} s; unhide {unhide:.1f} s, bare {floor_back:.1f} s",
                    flush=True,
                )
            print(f"Hiding takes {statistics.median(ratios):.2f} times the bare loop.")
        finally:
            proxy.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
