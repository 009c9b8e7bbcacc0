"""Taking posts down and putting them back on Bluesky's own server, also while Tagveil is killed at random.

Run as `python -m benchmarks.bluesky [--posts 2000] [--kills 100]`, after `scripts/install-bluesky`.
"""

import argparse
import importlib
import multiprocessing
import os
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import psutil

from proxy.sites.vault import Vault
from tests.support.bluesky import BlueskyServer, Person, key_of, quoting, record
from tests.support.front_server import FrontServer
from tests.support.hiding import Hiding
from tests.support.proxy_harness import Harness
from tests.support.shaarli_server import wait_until

MATTER = "my cancer treatment"
CLUES = [
    "Chemotherapy again",
    "My oncologist has the scan",
    "Radiotherapy starts soon",
    "The tumour has shrunk",
]
OTHERS = [
    "A long ride in the hills",
    "New strings on the guitar",
    "The bread rose at last",
    "Fixed the build",
]


def run(home, password):
    os.environ.update(TAGVEIL_HOME=str(home), TAGVEIL_TOKEN_LINKS=password)
    os.dup2(os.open(home.with_suffix(".log"), os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
    importlib.import_module("tagveil.commands.run").run()


class Forked(Harness):
    """`tagveil run`, forked from a process that has only imported it, which makes a restart cheap."""

    def start(self, password):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(
            ["proxy.server", "tests.support.proxy_harness", "tagveil.running", "proxy.sites.bluesky.hiding"]
        )
        self.process = context.Process(target=run, args=(self.home.data, password))
        self.process.start()
        wait_until(self.home.running, 200)
        self._listening()._api.timeout = None  # a long job waits for the rate limits
        return self

    def stop(self):
        self.process.kill()
        self.process.join()
        self._api.close()


def fill(me, count):
    """A tenth are about the matter, and a fifth have pictures. A quarter are replies, and a quarter quotes."""
    posts, clues = [], []
    for kind in ("plain", "plain", "reply", "quote"):
        records = []
        for number in range(count // 4):
            text = f"{random.choice(OTHERS if number % 10 else CLUES)}, day {len(posts) + number}"
            media = me.pictures(*["A photo"] * random.randint(1, 2)) if random.random() < 0.2 else None
            fields = {"embed": quoting(random.choice(posts), media)} if kind == "quote" else {}
            if kind == "reply":
                fields["reply"] = dict.fromkeys(("root", "parent"), random.choice(posts))
            if media and kind != "quote":
                fields["embed"] = media
            records.append(record(text, [random.choice(["diary", "cycling", "music"])], **fields))
        made = me.post_all(records)
        posts, clues = posts + made, clues + made[::10]
    return posts, clues


def timed(proxy, label, work):
    process = psutil.Process(proxy.process.pid)
    began, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
    result = work()
    print(
        f"{label:36} {time.perf_counter() - began:6.1f} s, {sum(process.cpu_times()[:2]) - cpu:5.1f} s of CPU"
    )
    return result


def a_matter(proxy, me, clues):
    hiding, before, links = Hiding(proxy), (me.posts(), me.media()), set(map(me.link, clues))
    timed(proxy, f"read {len(before[0]):,} posts", proxy.sync)
    matter = proxy.api("POST", "/matters", {"words": MATTER})["id"]
    review, answers = f"/sites/links/review/{matter}?wait=true", {"about": True}
    shown = timed(proxy, "wait for the model to read them", lambda: proxy.api("GET", review))["next"]
    while shown and answers["about"]:
        urls = {each["url"] for each in shown}
        answers = {"about": list(urls & links), "unrelated": list(urls - links)}
        shown = proxy.api("POST", review, answers)["next"]
    hidden = timed(proxy, "take the matter down", lambda: hiding.hide(matters=[matter]))["hidden"]
    left = me.posts()
    print(
        f"{len(hidden)} went. A visitor sees {sum(x['uri'] in left for x in clues)} of its {len(clues)} posts."
    )
    assert len(left) == len(before[0]) - len(hidden)
    timed(proxy, "put it back", lambda: hiding.unhide(all=True))
    assert (me.posts(), me.media()) == before
    print(
        f"All {len(before[0]):,} addresses and hashes, and all {len(before[1])} pictures, are as they were."
    )


def kills(proxy, me, front, posts, count):
    """Each comes at a random moment after the run's first write. Half of the chosen posts have pictures."""
    hiding, vault = Hiding(proxy), Vault(proxy.home.vaults, me.did)
    chosen = random.sample(posts, 20) + [
        me.post("A photo", embed=me.pictures("One", "Two")) for _ in range(20)
    ]
    links, before, moments, down = list(map(me.link, chosen)), (me.posts(), me.media()), Counter(), []
    proxy.sync()
    for number in range(count):
        action = "hide" if len(down) < random.randint(8, 30) else "unhide"
        asking = threading.Thread(target=ask, args=(hiding, action, links))
        front.arrivals.clear()
        asking.start()
        wait_until(
            lambda asking=asking: (
                not asking.is_alive()
                or any(x.method == "POST" and ".repo." in x.path for x in front.arrivals)
            ),
            200,
        )
        time.sleep(random.uniform(0, 0.3))
        moments[
            front.arrivals[-1].path.partition("?")[0].rpartition(".")[2] if asking.is_alive() else "idle"
        ] += 1
        proxy.process.kill()
        asking.join()
        proxy.stop()
        shown, media = me.posts(), me.media()
        down = [post for post in chosen if post["uri"] not in shown]
        held = {
            cid for post in down for cid in vault.load(key_of(post), post["cid"]).media
        }  # checks the hashes
        assert held | {cid for cid in media if media[cid] == before[1][cid]} == before[1].keys()
        print(f"{number + 1} kills", end="\r", file=sys.stderr)
        proxy.start(me.app_password)
    hiding.call("unhide", urls=links)
    assert (me.posts(), me.media()) == before
    print(
        f"{count} kills lost nothing. Copies left: {len(vault.held())}. The last call before each: {dict(moments)}"
    )


def ask(hiding, action, urls):
    with suppress(httpx.TransportError):
        hiding.call(action, urls=urls)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=2000)
    parser.add_argument(
        "--kills", type=int, default=0, help="Kill Tagveil so many times, instead of timing it."
    )
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = BlueskyServer(folder)
        stack.callback(server.stop)
        front, me = stack.enter_context(FrontServer(server.port)), Person(server)
        posts, clues = fill(me, options.posts)

        def let_logins_through(arrival, forward):
            """The server allows 30 in five minutes, and each restart makes one. Its other limits hold."""
            if "createSession" in arrival.path:
                for name, value in server.bypass.items():
                    arrival.headers[name] = value
            return forward()

        front.interfere = let_logins_through
        proxy = Forked(folder / "home").start(me.app_password)
        stack.callback(proxy.stop)
        proxy.add_site(kind="bluesky", url=front.url, handle=me.handle)
        if options.kills:
            kills(proxy, me, front, posts, options.kills)
        else:
            a_matter(proxy, me, clues)


if __name__ == "__main__":
    main()
