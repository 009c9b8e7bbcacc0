"""The user, their phone and Tagveil all write at once, round after round. After each, the account must be exact.

A step is one write by any of the three. TAGVEIL_STEPS sets how many each way in gets, and TAGVEIL_SEED the start.
"""

import itertools
import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from proxy.store import journal
from tests.support import users
from tests.support.front_server import FrontServer
from tests.support.hiding import DIAGNOSIS, Hiding
from tests.support.proxy_harness import ApiError
from tests.support.shaarli_server import ShaarliServer, wait_until
from tests.support.stand_ins.linkding import Linkding

STEPS = int(os.environ.get("TAGVEIL_STEPS", "50"))
ROUNDS_AN_ACCOUNT, ACTS_A_ROUND, MOST_EACH = 25, 12, 25
TAGS = ["tennis", "golf", "rugby", "jazz", "toread"]


def writes(arrival):
    path = arrival.path.partition("?")[0]
    return path.endswith(("/delete", "/visibility")) or (
        arrival.method != "GET" and not path.endswith("/export")
    )


class Device:
    """It changes only the bookmarks that it saved, so what each should hold is known in any order of events."""

    def __init__(self, name, user, account):
        self.name, self.user, self.account = name, user, account
        self.rng, self.numbers = random.Random(account.rng.random()), itertools.count()
        self.saved, self.private, self.sensitive = {}, set(), set()

    def write(self, url, id=None, title=None):
        """An edit sends the visibility that the device last knew, as an app with a stale copy does."""
        title, tags = title or f"Mine {next(self.numbers) % 200}", sorted(self.rng.sample(TAGS, 2))
        self.user.save(url, tags, title, public=url not in self.private, id=id)
        self.saved[url] = (title, tags)

    def save(self):
        url, chance = f"https://example.org/{self.name}/{next(self.numbers)}", self.rng.random()
        if chance < 0.15:
            self.private.add(url)
        elif chance < 0.2:
            self.sensitive.add(url)
        self.write(url, title=DIAGNOSIS if url in self.sensitive else None)

    def act(self, held, decoys):
        mine = [each for each in held if each.url in self.saved]
        chance = self.rng.random()
        if not mine or (chance < 0.3 and len(self.saved) < MOST_EACH):
            self.save()
        elif chance < 0.45:
            self.user.delete(chosen := self.rng.choice(mine))
            del self.saved[chosen.url]
            held.remove(chosen)
        elif chance < 0.55 and decoys:
            held.remove(decoy := decoys.pop())  # the user's own will have another id
            self.write(decoy.url)
            self.account.tally["saves of a decoy's page"] += 1
        elif chance < 0.65 and self.user.kind == "shaarli" and self.name == "user":
            self.user.http.patch(f"/admin/shaare/{self.rng.choice(held).id}/update-thumbnail")
            self.account.tally["thumbnails"] += 1
        else:
            chosen = self.rng.choice(mine)
            self.write(
                chosen.url,
                chosen.id,
                f"{DIAGNOSIS} {next(self.numbers) % 200}" * (chosen.url in self.sensitive),
            )

    def round(self, held, decoys=()):
        self.save()  # Shaarli reuses the highest id, so nothing that this round deletes is the newest
        held, decoys = list(held), list(decoys)
        for _ in range(ACTS_A_ROUND - 1):
            time.sleep(self.rng.choice([0, 0, 0.02, 0.3]))
            self.act(held, decoys)


class Account:
    def __init__(self, way_in, proxy, folder, stack, rng, tally):
        self.proxy, self.rng, self.tally, self.hiding = proxy, rng, tally, Hiding(proxy)
        self.on_shaarli = way_in.kind == "shaarli"
        server = ShaarliServer(folder, thumbnails={"mode": "common"}) if self.on_shaarli else Linkding()
        stack.callback(server.stop)
        self.front = stack.enter_context(FrontServer(server.port))
        self.front.interfere, self.writing, self.collisions = self.watch, threading.Lock(), []
        proxy.add_site(kind=way_in.kind, url=self.front.url, audience="public", rate=0.15, daily_cap=999)
        proxy.set_site(keep_private=["health"])
        self.direct = (users.ShaarliApi if self.on_shaarli else users.LinkdingApi)(server.url)
        self.user = Device("user", way_in(self.front.url, **proxy.client_options()), self)
        self.phone = Device("phone", self.direct, self)
        self.hidden, self.in_doubt, self.held = set(), set(), []
        self.user.save()
        proxy.sync()

    def watch(self, arrival, forward):
        """Only the user and Tagveil come this way, and they must never write together."""
        if not writes(arrival):
            return forward()
        if not self.writing.acquire(blocking=False):
            self.collisions.append(arrival.path)
            return forward()
        try:
            self.tally["steps"] += 1
            return forward()
        finally:
            self.writing.release()

    @property
    def real(self):
        return self.user.saved | self.phone.saved

    @property
    def sensitive(self):
        return self.user.sensitive | self.phone.sensitive

    def ours(self):
        others = self.rng.choices([self.hide, self.unhide, self.forge, self.purge], [4, 16, 3, 1], k=2)
        for job in self.rng.sample([self.hide, *others], 3):
            with suppress(ApiError):
                job()

    def hide(self):
        urls = [each.url for each in self.held if each.url in self.real and self.rng.random() < 0.7]
        self.in_doubt |= set(urls) - self.hidden
        hidden = {each["url"] for each in self.hiding.call("hide", urls=urls)["hidden"]}
        self.hidden, self.in_doubt = self.hidden | hidden, self.in_doubt - hidden
        self.tally["hidden"] += len(hidden)

    def unhide(self):
        """It names the private bookmarks too, so Tagveil has to tell which are its own to publish."""
        urls = {each.url for each in self.held if self.rng.random() < 0.8} - self.sensitive
        self.hidden, self.in_doubt = self.hidden - urls, self.in_doubt | (urls & self.hidden)
        outcome = self.hiding.call("unhide", urls=sorted(urls), anyway=self.rng.random() < 0.7)
        self.in_doubt -= {each["url"] for each in outcome["restored"]}
        self.tally["unhidden"] += len(outcome["restored"])

    def forge(self):
        self.proxy.set_site(mode="forge")
        try:
            self.tally["decoys"] += self.proxy.send()["done"]
        finally:
            self.proxy.set_site(mode="watch")

    def purge(self):
        self.tally["purged"] += self.proxy.purge()["done"]

    def round(self, pool):
        decoys = [each for each in self.held if each.url not in self.real]
        self.proxy.alerts.clear()
        jobs = [
            pool.submit(self.user.round, self.held, decoys),
            pool.submit(self.phone.round, self.held),
            pool.submit(self.ours),
        ]
        for job in jobs:
            job.result()
        self.tally["steps"] += ACTS_A_ROUND
        self.front.arrivals.clear()
        self.check()

    def exposed(self):
        self.held = self.direct.bookmarks()
        private = self.hidden | self.sensitive | self.user.private | self.phone.private
        return [each.url for each in self.held if each.public and each.url in private]

    def check(self):
        assert not self.collisions
        self.proxy.sync()
        live = self.proxy.engine.site("links")
        with suppress(AssertionError):
            wait_until(lambda: not pending(live) and not self.exposed(), 120)
        assert not self.exposed(), self.hiding.journal()
        on_site = {each.url: (each.title, each.tags) for each in self.held}
        assert len(on_site) == len(self.held)
        for url, words in self.real.items():
            if on_site.get(url) != words:
                self.excuse(url, on_site)
        private = {each.url for each in self.held if not each.public}
        assert (
            private <= self.hidden | self.in_doubt | self.sensitive | self.user.private | self.phone.private
        )
        ledger = {each["url"]: (each["state"], each["detail"]) for each in self.proxy.decoys()}
        posted = {url for url, (state, _) in ledger.items() if state == "posted"}
        assert on_site.keys() - self.real.keys() == posted, str(ledger)
        self.tally["hidden again"] += sum("public again" in each for each in self.proxy.alerts)

    def excuse(self, url, on_site):
        """Shaarli's API replaces a whole record, and nothing can hold back the phone. The user must have been told."""
        assert (type(self.user.user), url in self.phone.saved, url in on_site) == (
            users.ShaarliApi,
            True,
            True,
        ), url
        assert any("same moment" in each for each in self.proxy.alerts), url
        self.phone.saved[url] = on_site[url]
        self.tally["edits of the phone's overwritten, with a warning"] += 1


def pending(running):
    return running.live.store._run(lambda tx: journal.count(tx, journal.PENDING), False)


@pytest.mark.timeout(300 + STEPS)
@pytest.mark.parametrize(
    "way_in",
    [users.ShaarliForms, users.ShaarliApi, users.LinkdingForms, users.LinkdingApi],
    ids=lambda x: x.__name__,
)
def test_nothing_is_lost_or_exposed(way_in, proxy, tmp_path_factory, monkeypatch):
    monkeypatch.setattr("proxy.hiding.keeping.JUDGE_SECONDS", 50)  # so that a busy machine judges every save
    proxy.stop()
    proxy.start(outside_attended_seconds=0.01, lull_seconds=0.01, request_seconds=60, withdraw_seconds=60)
    tally = Counter()
    for seed in itertools.count(int(os.environ.get("TAGVEIL_SEED", "0"))):
        with ExitStack() as stack:
            account = Account(
                way_in, proxy, tmp_path_factory.mktemp("site"), stack, random.Random(seed), tally
            )
            pool = stack.enter_context(ThreadPoolExecutor(3))
            for _ in range(ROUNDS_AN_ACCOUNT):
                if tally["steps"] < STEPS:
                    account.round(pool)
                    print(f"seed {seed}, {time.process_time():.0f} s of CPU:", dict(tally), flush=True)
            assert not proxy.purge()["failed"]
            account.check()
            assert {each.url for each in account.held} == account.real.keys()
            proxy.set_site(mode="off")
            proxy.api("POST", "/sites/links/forget")
            proxy.configure("sites", links=None)
            wait_until(lambda: not proxy.engine.sites)
        if tally["steps"] >= STEPS:
            break
    assert tally["hidden"] > 0
