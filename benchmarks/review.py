"""A round of review, the margin and the memory that they take. Run as `python -m benchmarks.review [BOOKMARKS]`.

The model would take minutes over so many titles, so each bookmark is given a random vector beforehand. The scan
then works out its signs and terms as usual.
"""

import sqlite3
import statistics
import sys
import time
from contextlib import closing

import numpy as np
import psutil

from benchmarks.rig import rig, start_import
from profiles.matters.account import unit
from profiles.matters.gists import packed
from profiles.meaning.layout import DIMENSIONS
from proxy.live.reviews import IDLE_SECONDS

ROUNDS = 8


def give_vectors(database):
    rng = np.random.default_rng(0)
    with closing(sqlite3.connect(database)) as sql, sql:
        for (id,) in sql.execute("SELECT id FROM bookmarks").fetchall():
            gist = packed(unit(rng.standard_normal(DIMENSIONS, np.float32)), ())
            sql.execute("UPDATE bookmarks SET gist = ? WHERE id = ?", (gist, id))


def main(count):
    with rig() as site:
        proxy = site.start()
        proxy.stop()
        start_import(site, proxy, count).wait()
        give_vectors(proxy.home.database)
        process = psutil.Process(proxy.start().process.pid)

        def timed(method, path, body=None):
            began, used = time.perf_counter(), sum(process.cpu_times()[:2])
            reply = proxy.api(method, path, body)
            return reply, (time.perf_counter() - began, sum(process.cpu_times()[:2]) - used)

        def report(name, seconds=(0, 0)):
            print(
                f"{name:24} {seconds[0]:6.2f} s {seconds[1]:6.2f} s of CPU {process.memory_info().rss / 1e6:5.0f} MB"
            )

        id = proxy.api("POST", "/matters", {"words": "my diabetes"})["id"]
        while proxy.api("GET", "/sites/links/unread"):
            time.sleep(1)
        report(f"{count:,} bookmarks read")
        state, seconds = timed("GET", f"/sites/links/review/{id}")
        report("first round", seconds)
        rounds = []
        for _ in range(ROUNDS):
            urls = [each["url"] for each in state["next"]]
            state, seconds = timed(
                "POST", f"/sites/links/review/{id}", {"about": urls[:2], "unrelated": urls[2:]}
            )
            rounds.append(seconds)
        report("later round, median", list(map(statistics.median, zip(*rounds, strict=True))))
        report("margin, first 100", timed("POST", "/sites/links/margin", {"matters": [id], "limit": 100})[1])
        report("preview of the hiding", timed("POST", "/sites/links/hiding/preview", {"matters": [id]})[1])
        time.sleep(IDLE_SECONDS + 5)
        report("at rest again")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50_000)
