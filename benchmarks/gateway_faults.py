"""The gateway under load, with the real nginx and Shaarli.

Run as `python -m benchmarks.gateway_faults overlap|overlap-without|kill|kill-caddy`.
"""

import itertools
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import httpx

from tests.support.gateway import behind_gateway
from tests.support.hiding import DIAGNOSIS, Hiding
from tests.support.proxy_harness import ApiError, ProxyProcess
from tests.support.shaarli_scene import narrow_tags
from tests.support.shaarli_server import API_SECRET, ShaarliServer, ShaarliUser


@contextmanager
def rig(*, gateway=True, server="nginx"):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "shaarli").mkdir()
        shaarli, proxy = ShaarliServer(folder / "shaarli", workers=4), ProxyProcess(folder / "home")
        stack.callback(shaarli.stop)
        stack.callback(proxy.stop)
        entries = (
            f'<DT><A HREF="https://example.org/old/{number}" ADD_DATE="{10**9 + number}" PRIVATE="0" '
            f'TAGS="{narrow_tags(number).replace(" ", ",")}">Race {number}</A>\n'
            for number in range(300)
        )
        export = f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{''.join(entries)}</DL>"
        ShaarliUser(shaarli.url).log_in().import_file(export.encode())
        proxy.start()
        if gateway:
            setting = behind_gateway(proxy, shaarli.url, folder, server=server, keep_private=["health"])
            url = stack.enter_context(setting).url
        else:
            url = shaarli.url
            proxy.add_site(kind="shaarli", url=url, keep_private=["health"])
            proxy.api("PUT", "/sites/links/token", {"token": API_SECRET})
        proxy.sync()
        yield SimpleNamespace(proxy=proxy, shaarli=shaarli, url=url)


def save(user, name, title="Race"):
    url = f"https://example.org/new/{name}"
    reply = user.api(
        "POST", "/links", json={"url": url, "title": title, "tags": ["cycling"], "private": False}
    )
    return url, reply.status_code


def overlap(*, gateway):
    """Four clients make 500 saves, in bursts with gaps in which Tagveil can write."""
    with rig(gateway=gateway) as site, ThreadPoolExecutor(6) as pool:
        proxy, done, together = site.proxy, threading.Event(), threading.Barrier(4)
        proxy.set_site(mode="forge", audience="public", rate=0.2, daily_cap=500)

        def client(name):
            user, rng, results = ShaarliUser(site.url), random.Random(name), []
            for number in range(125):
                if number % 5 == 0:
                    together.wait()
                    time.sleep(1 + rng.random() / 20)
                results.append(save(user, f"{name}-{number}"))
            return results

        def keep_at(work):
            while not done.wait(0.2):
                with suppress(ApiError):
                    work()

        old = itertools.batched((f"https://example.org/old/{n}" for n in itertools.cycle(range(300))), 2)
        pool.submit(keep_at, lambda: Hiding(proxy).call("hide", urls=next(old)))
        pool.submit(keep_at, proxy.send)
        try:
            results = [each for some in pool.map(client, "abcd") for each in some]
        finally:
            done.set()
            proxy.stop()
        stored = site.shaarli.bookmarks()
    urls = {each["url"] for each in stored}
    accepted = [url for url, status in results if status == 201]
    print(f"saves by status: {dict(Counter(status for _, status in results))}")
    print(f"accepted and then lost: {sum(url not in urls for url in accepted)}")
    print(f"older bookmarks left: {sum('/old/' in url for url in urls)} of 300")
    print(f"hidden meanwhile: {sum(bool(each['private']) for each in stored if '/old/' in each['url'])}")
    print(f"decoys posted meanwhile: {sum('example.org' not in url for url in urls)}")


def kill(*, server, times=3):
    """Two visitors read without pause, and the owner saves five times a second."""
    with rig(server=server) as site, ThreadPoolExecutor(3) as pool:
        done, kills, owner = threading.Event(), [], ShaarliUser(site.url)
        looker = ShaarliUser(site.shaarli.url)
        saving = threading.Lock()  # with Tagveil down, nothing else keeps the owner's two clients apart

        def repeat(request, pause):
            log = []
            while not done.wait(pause):
                began = time.monotonic()
                log.append((began, request(), time.monotonic()))
            return log

        def visit(client):
            return client.get("/?searchterm=nothing").status_code

        def steady_save():
            with saving:
                return save(owner, next(numbers))

        numbers = itertools.count()
        clients = [httpx.Client(base_url=site.url, trust_env=False, timeout=60) for _ in range(2)]
        visitors = [pool.submit(repeat, lambda each=each: visit(each), 0) for each in clients]
        saver = pool.submit(repeat, steady_save, 0.2)
        try:
            for turn in range(times):
                time.sleep(2 + random.random())
                began = time.monotonic()
                site.proxy.process.kill()
                site.proxy.process.wait()
                kills.append((began, time.monotonic()))
                time.sleep(1)
                with saving:
                    url, _ = save(owner, f"clinic-{turn}", DIAGNOSIS)
                restarted = time.monotonic()
                site.proxy.start()
                listening = time.monotonic()
                query = {"searchterm": url, "visibility": "private"}
                while not looker.api("GET", "/links", params=query).json():
                    assert time.monotonic() < restarted + 120
                    time.sleep(0.2)
                print(
                    f"listening after {listening - restarted:.1f} s, private after {time.monotonic() - restarted:.1f} s"
                )
        finally:
            done.set()
        visits, saves = [each for visitor in visitors for each in visitor.result()], saver.result()
        copies = Counter(each["url"] for each in site.shaarli.bookmarks())
        print("problems:", site.proxy.status()["problems"])
    failed = [(began, ended) for began, status, ended in visits if status != 200]
    others = sum(not any(began <= dead and hit <= ended for hit, dead in kills) for began, ended in failed)
    print(f"visits: {len(visits)}, failed in flight: {len(failed) - others}, failed otherwise: {others}")
    print(f"saves by status: {dict(Counter(status for _, (_, status), _ in saves))}")
    print(
        f"accepted and then lost: {sum(status == 201 and not copies[url] for _, (url, status), _ in saves)}"
    )
    print(f"doubled: {sum(count > 1 for count in copies.values())}")


if __name__ == "__main__":
    {
        "overlap": lambda: overlap(gateway=True),
        "overlap-without": lambda: overlap(gateway=False),
        "kill": lambda: kill(server="nginx"),
        "kill-caddy": lambda: kill(server="caddy"),
    }[sys.argv[1]]()
