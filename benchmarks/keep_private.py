"""What keep_private adds to a save, with the model loaded. Run as `python -m benchmarks.keep_private`."""

import itertools
import statistics
import time
from urllib.parse import urlencode

from benchmarks.rig import HEADERS, Client, rig, some_tags

ROUNDS, SAVES = 6, 15
TITLES = {"ordinary": "A guide to the mountain stages, part", "sensitive": "Newly diagnosed with HIV, part"}
_numbers = itertools.count()


def save(client, kind):
    time.sleep(0.15)  # for the work that the last save left behind
    number = next(_numbers)
    form = {"lf_url": f"https://example.org/{number}", "lf_title": f"{TITLES[kind]} {number}"}
    body = urlencode(form | {"lf_tags": " ".join(some_tags()[:1] if kind == "sensitive" else ["cycling"])})
    headers = HEADERS | {"Content-Type": "application/x-www-form-urlencoded"}
    return client._time("POST", "/admin/shaare", body.encode(), headers, 302)


def main():
    with rig() as site:
        proxy = site.start()
        client = Client(proxy.ports.proxy, site.watched, proxy.home.ca_certificate)
        times = {(kind, on): [] for kind in TITLES for on in (False, True)}
        for _, on in itertools.product(range(ROUNDS), (False, True)):
            proxy.set_site(keep_private=["health"] if on else [])
            save(client, "ordinary")
            for _, kind in itertools.product(range(SAVES), TITLES):
                times[kind, on].append(1000 * save(client, kind))
        assert proxy.status()["hiding"]["caught"] == ROUNDS * SAVES
        print("save       off, median  on, median  added  on, 90th percentile")
        for kind in TITLES:
            off, on = (statistics.median(times[kind, each]) for each in (False, True))
            worst = statistics.quantiles(times[kind, True], n=10)[-1]
            print(f"{kind:10} {off:8.1f} ms {on:8.1f} ms {on - off:5.1f} ms {worst:8.1f} ms")


if __name__ == "__main__":
    main()
