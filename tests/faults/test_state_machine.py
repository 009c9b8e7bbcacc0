"""Everything that can happen to an account, in any order. TAGVEIL_STEPS sets the length, and TAGVEIL_SEED the start."""

import itertools
import os
import threading
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from html import escape

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from profiles.posts import Post
from profiles.user import count_categories, count_tags
from tests.support import users
from tests.support.front_server import FrontServer
from tests.support.hiding import DIAGNOSIS, Hiding
from tests.support.proxy_harness import ApiError, ProxyThread
from tests.support.scene import caught_up
from tests.support.shaarli_server import ShaarliServer, wait_until
from tests.support.stand_ins.linkding import Linkding

STEPS = int(os.environ.get("TAGVEIL_STEPS", "120")) // 2  # for each site
STEPS_AN_ACCOUNT = 40

TAGS = st.lists(
    st.sampled_from(["tennis", "golf", "rugby", "jazz", "toread"]), min_size=1, max_size=3, unique=True
)
PICK = st.integers(0, 99)
KINDS = ["time-out", "reset", "reset afterwards", "429", "500 afterwards", "login page", "truncated"]
FAULT = st.sampled_from([*itertools.product(KINDS, (2, 0, 1, 3, 4, 6)), *[None] * 14])  # and at which request


def misbehave(kind, forward):
    if kind == "429":
        return 429, [], b""
    if kind == "login page":
        return 200, [("Content-Type", "text/html")], b'<html><input name="password"></html>'
    if kind == "reset":
        return None
    status, headers, body = forward()
    if kind == "time-out":
        threading.Event().wait(1.2)
    return {"500 afterwards": (500, [], b""), "truncated": (status, headers, body[: len(body) * 2 // 3])}.get(
        kind
    )


class Account(RuleBasedStateMachine):
    def __init__(self, kind, folders, tally):
        super().__init__()
        self.tally, self.stack, self.numbers = tally, ExitStack(), itertools.count()
        self.user_class = users.ShaarliForms if kind == "shaarli" else users.LinkdingForms
        server = (
            ShaarliServer(folders.mktemp("shaarli"), thumbnails={"mode": "common"})
            if kind == "shaarli"
            else Linkding()
        )
        self.stack.callback(server.stop)
        self.front = self.stack.enter_context(FrontServer(server.port))
        self.proxy = ProxyThread(folders.mktemp("home")).start(
            outside_attended_seconds=0.01, lull_seconds=0.01
        )
        self.stack.callback(self.proxy.stop)
        self.proxy.add_site(
            kind=kind, url=self.front.url, mode="forge", audience="operator", rate=0.5, daily_cap=999
        )
        self.proxy.set_site(keep_private=["health"])
        self.elsewhere, self.hiding = self.user_class(server.url), Hiding(self.proxy)
        self.shown, self.asked = {}, set()  # each URL's visibility a step ago, and what was asked for since
        self.hidden, self.sensitive = {}, set()  # what we hid, with how it stood if it is untouched since
        self.exposed = set()  # hidden, and then made public by an edit or a backup
        self.stranger = self.user_class(server.url, "bob") if kind == "linkding" else None
        self.real, self.strangers = {}, set()  # what each of them has saved: the title and tags of each URL
        self.ours, self.marked = set(), set()  # every page that has been a decoy, and those that they pinned
        self.backup, self.swept, self.restored_at = None, False, 0
        self.user, self.unseen_changes, self.restarted_at = None, False, tally["steps"]
        self.log_in()
        for _ in range(3):
            self.save(["tennis", "golf"], through_proxy=True)
        self.send(None)
        self.hide(1, None)

    def decoys(self):
        return sorted(
            (each for each in self.elsewhere.bookmarks() if each.url not in self.real), key=lambda x: x.url
        )

    def held(self):
        """For a change to what is there. It could hide the traces of a sweep, so Tagveil gets to see those first."""
        if self.swept:
            self.sync()
        return self.elsewhere.bookmarks()

    def by(self, through_proxy):
        if through_proxy:
            if self.swept:  # or a save that we see would pass for a bookmark that the sweep left out
                self.sync()
            self.log_in()
            return self.user
        caught_up(self.proxy)
        self.unseen_changes = True
        return self.elsewhere

    def write(self, through_proxy, url, tags, id=None):
        title = f"Mine {next(self.numbers)}"
        self.by(through_proxy).save(url, tags, title, id=id)
        self.real[url] = (title, sorted(tags))
        self.asked.add((url, True))
        self.exposed |= {url} & self.hidden.keys()

    @contextmanager
    def faulty(self, fault):
        services, arrivals = self.proxy.engine.services, itertools.count()
        caught_up(self.proxy)

        def interfere(arrival, forward):
            if next(arrivals) != fault[1]:
                return forward()
            self.tally[fault[0]] += 1
            return misbehave(fault[0], forward)

        if fault:
            self.front.interfere = interfere
            if fault[0] == "time-out":
                services.limits = replace(services.limits, request_seconds=1, history_seconds=1)
        with suppress(ApiError):
            yield
        self.front.behave()
        services.limits = self.proxy.limits
        if fault:
            self.user, self.unseen_changes = None, True  # a login page costs us the login

    def log_in(self):
        if self.user is None:
            self.user = self.user_class(self.front.url, **self.proxy.client_options())
            caught_up(self.proxy)

    @rule(tags=TAGS, through_proxy=st.booleans())
    def save(self, tags, through_proxy):
        self.write(through_proxy, f"https://example.org/{next(self.numbers)}", tags)

    @rule(pick=PICK, tags=TAGS, through_proxy=st.booleans())
    def edit_or_adopt(self, pick, tags, through_proxy):
        if held := self.held():
            chosen = held[pick % len(held)]
            self.tally["adoptions"] += chosen.url not in self.real
            self.write(through_proxy, chosen.url, tags, chosen.id)

    @rule(pick=PICK, through_proxy=st.booleans())
    def delete(self, pick, through_proxy):
        if held := self.held():
            chosen = held[pick % len(held)]
            self.by(through_proxy).delete(chosen)
            self.real.pop(chosen.url, None)
            self.marked.discard(chosen.url)

    @rule(pick=PICK, tags=TAGS)
    def save_a_decoys_page(self, pick, tags):
        if self.held() and (decoys := self.decoys()):
            self.tally["withdrawals"] += 1
            self.write(True, decoys[pick % len(decoys)].url, tags)

    @rule(pick=PICK, tags=TAGS)
    def import_a_file(self, pick, tags):
        self.held()
        urls = [
            f"https://example.org/{next(self.numbers)}",
            *(each.url for each in self.decoys()[pick % 3 :][:1]),
        ]
        rows = "".join(
            f'<DT><A HREF="{escape(url)}" ADD_DATE="9" TAGS="{",".join(tags)}">Old</A>\n' for url in urls
        )
        content, user = (
            f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{rows}</DL><p>".encode(),
            self.by(True),
        )
        if self.stranger:
            user.post("/settings/import", files={"import_file": ("bookmarks.html", content)})
        else:
            user.user.import_file(content)
        self.real |= dict.fromkeys(urls, ("Old", sorted(tags)))

    @contextmanager
    def sweeping(self, name):
        if self.unseen_changes:
            self.sync()
        yield self.elsewhere.bookmarks()
        self.swept = self.unseen_changes = True
        self.tally[name] += 1
        self.real = {
            each.url: (each.title, each.tags) for each in self.elsewhere.bookmarks() if each.url in self.real
        }

    @rule(pick=PICK, new=st.sampled_from([None, "renamed", "golf"]), through_proxy=st.booleans())
    def rename_or_delete_a_tag(self, pick, new, through_proxy):
        with self.sweeping("renames") as held:
            uses = Counter(tag for each in held for tag in set(each.tags))
            # Renaming a tag that one bookmark alone has leaves the same traces as editing it.
            tags = {tag for tag, count in uses.items() if count > 1 or through_proxy}
            # So does a change from elsewhere to one copy of a tag that Shaarli has doubled.
            doubled = {tag for each in held for tag in each.tags if each.tags.count(tag) > 1}
            tags = sorted(tags if through_proxy else tags - doubled)
            if tags and (old := tags[pick % len(tags)]) != new:
                user = self.by(through_proxy)
                taken = self.stranger and new == "golf"  # linkding renames no tag to one that it has
                new = f"tag{next(self.numbers)}" if taken or new == "renamed" else new
                user.rename_tag(old, new) if new else user.delete_tag(old)

    @rule(public=st.none() | st.booleans(), most=st.sampled_from([3, 99]))
    def edit_in_bulk(self, public, most):
        with self.sweeping("bulk edits") as held:
            edited = [each for each in held if each.public != public][:most]
            if len(edited) < 2:
                return
            if public is None:
                self.by(False).bulk_tag(edited, f"tag{next(self.numbers)}")
            else:
                self.by(False).bulk_visibility(edited, public)
                self.asked |= {(each.url, public) for each in edited}
                self.exposed |= {each.url for each in edited} & self.hidden.keys()
            if any(each.public != public and each not in edited for each in held):
                self.real |= dict.fromkeys(
                    each.url for each in edited
                )  # so no purge may take a decoy among them

    @rule(pick=PICK, through_proxy=st.booleans())
    def pin_a_decoy(self, pick, through_proxy):
        if self.held() and (decoys := self.decoys()):
            chosen = decoys[pick % len(decoys)]
            self.by(through_proxy).mark(chosen)
            self.real[chosen.url] = (chosen.title, chosen.tags)
            self.marked.add(chosen.url)
            self.tally["pins"] += 1

    @precondition(lambda self: self.tally["steps"] > self.restored_at + 3)
    @rule()
    def back_up_or_restore(self):
        self.restored_at = self.tally["steps"]
        if self.backup is None:
            self.sync()  # an export has no pins
            self.backup = self.elsewhere.backup(), set(self.real) - self.unnoticed()
            return
        with self.sweeping("restores"):
            (backup, real), self.backup = self.backup, None
            self.by(False).restore(backup)
            self.exposed |= self.hidden.keys()
            self.shown, self.hidden = {}, dict.fromkeys(self.hidden)
            kept = {each["url"] for each in self.proxy.decoys("changed")}
            self.real, self.marked = dict.fromkeys(real | kept), set()

    def finish_hiding(self):
        """What a fault has cut short must go on by itself."""
        self.log_in()
        wait_until(lambda: not self.proxy.status()["hiding"]["pending"])
        return {each.url: each for each in self.elsewhere.bookmarks()}

    @rule(pick=PICK, fault=FAULT)
    def hide(self, pick, fault):
        if self.unseen_changes:
            self.sync()
        self.log_in()
        urls = [
            each.url for each in self.held() if each.public and each.url in self.real.keys() - self.marked
        ]
        if not (urls := urls[pick % 3 :: 2]):
            return
        self.asked |= {(url, False) for url in urls}
        accepted = False
        with self.faulty(fault):
            accepted = bool(self.hiding.call("hide", urls=urls))
        held = self.finish_hiding()
        hidden = {url: held[url] for url in urls if not held[url].public}
        assert fault or (accepted and hidden.keys() == set(urls))
        self.hidden |= {url: None if fault else each for url, each in hidden.items()}
        self.tally["hidden"] += len(hidden)

    @rule(fault=FAULT)
    def unhide(self, fault):
        """It names every real bookmark, so Tagveil has to tell which are its own to publish."""
        if not (urls := [each.url for each in self.held() if each.url in self.real]):
            return
        self.log_in()
        self.asked |= {(url, True) for url in (*self.hidden, *self.sensitive, *self.exposed)}
        with self.faulty(fault):
            self.tally["unhidden"] += len(self.hiding.call("unhide", urls=urls)["restored"])
        held = self.finish_hiding()
        assert fault or all(held[url].public for url, untouched in self.hidden.items() if untouched)

    @rule(through_proxy=st.booleans())
    def save_something_sensitive(self, through_proxy):
        url = f"https://example.org/{next(self.numbers)}"
        self.by(through_proxy).save(url, ["hiv", "golf"], DIAGNOSIS)
        self.real[url] = (DIAGNOSIS, ["golf", "hiv"])
        self.sensitive.add(url)
        if not through_proxy:
            self.sync()
        [caught] = wait_until(lambda: [each for each in self.hiding.caught() if each["url"] == url])
        assert caught["cause"] == ("caught" if through_proxy else "arrived")
        assert not self.finish_hiding()[url].public
        self.tally["kept private"] += 1

    def check_visibility(self, held):
        """No real bookmark has become public, or private, unasked."""
        real = {each.url: each for each in held if each.url in self.real}
        changed = {(url, x.public) for url, x in real.items() if self.shown.get(url, x.public) != x.public}
        assert changed <= self.asked | {(url, False) for url in self.sensitive | self.exposed}
        self.shown, self.asked = {url: each.public for url, each in real.items()}, set()
        self.hidden = {
            url: was if was == real[url] else None
            for url, was in self.hidden.items()
            if url in real and not real[url].public
        }

    def unnoticed(self):
        """The pins that only a lookup will show."""
        return self.marked - {each["url"] for each in self.proxy.decoys("changed")} if self.marked else set()

    @precondition(lambda self: self.user)
    @rule()
    def log_out(self):
        self.user.post("/logout/") if self.stranger else self.user.http.get("/admin/logout")
        self.user = None
        assert not self.proxy.status()["connected"]

    @precondition(lambda self: self.stranger)
    @rule(tags=TAGS)
    def switch_account(self, tags):
        url = f"https://example.org/{next(self.numbers)}"
        self.user_class(self.front.url, "bob", **self.proxy.client_options()).save(url, tags)
        self.strangers.add(url)
        self.tally["account switches"] += 1
        with self.faulty(None):
            self.proxy.send()

    @rule(mode=st.sampled_from(["off", "watch", "suggest", "forge"]))
    def change_mode(self, mode):
        self.proxy.set_site(mode=mode)
        if mode == "off":  # which forgets the login
            self.proxy.set_site(mode="watch")
            self.user = None

    @rule(fault=FAULT)
    def send(self, fault):
        self.log_in()
        if self.proxy.status()["mode"] == "suggest" and (suggested := self.proxy.decoys("suggested")):
            with suppress(ApiError):
                self.proxy.api("POST", "/sites/links/decoys/accept", {"decoys": [suggested[0]["id"]]})
        else:
            self.proxy.set_site(mode="forge")
        with self.faulty(
            None
        ):  # the scheduler may be sending the accepted one, so a fault waits for the next
            if self.proxy.status()["mode"] == "suggest":
                self.tally["decoys"] += self.proxy.send()["done"]
        with self.faulty(fault):
            self.tally["decoys"] += self.proxy.send()["done"]

    @rule(fault=FAULT)
    def purge(self, fault):
        outcome = None
        with self.faulty(fault):
            outcome = self.proxy.purge()
            self.tally["purged"] += outcome["done"]
        if outcome and not outcome["failed"] and not outcome["message"]:
            self.check_purge(outcome)

    def check_purge(self, outcome):
        """Every page of ours that is still on the site is one that the user chose to keep, and is named."""
        self.tally["purges checked"] += 1
        assert self.decoys() == []
        assert self.ours & set(self.real) <= {each["url"] for each in outcome["skipped"] if each["detail"]}

    @precondition(lambda self: self.tally["steps"] > self.restarted_at + 5)  # or Hypothesis does little else
    @rule()
    def restart(self):
        self.restarted_at = self.tally["steps"]
        caught_up(self.proxy)
        self.proxy.restart()
        self.user = None
        self.tally["restarts"] += 1

    @rule()
    def sync(self):
        self.user = None
        self.log_in()
        self.proxy.sync()
        self.swept = self.unseen_changes = False

    @invariant()
    def nothing_is_lost_doubled_or_orphaned(self):
        self.tally["steps"] += 1
        caught_up(self.proxy)
        held = self.elsewhere.bookmarks()
        assert len({each.url for each in held}) == len(held)
        assert {each.url: (each.title, each.tags) for each in held if each.url in self.real} == self.real
        self.check_visibility(held)
        decoys = [each for each in held if each.url not in self.real]
        claimed = {
            each["url"]
            for each in self.proxy.decoys()
            if each["state"] in ("posted", "sending", "unconfirmed")
        }
        self.ours |= {each.url for each in decoys}
        assert self.swept or {each.url for each in decoys} <= claimed  # a backup may have brought some back
        if self.stranger:
            assert {each.url for each in self.stranger.bookmarks()} == self.strangers
        if (
            not self.unseen_changes
            and not self.unnoticed()
            and self.proxy.engine.site("links").live.freshness.stale_since is None
        ):
            self.tally["counts checked"] += 1
            status = self.proxy.status()
            for key, tags in (
                ("real_tags", [tags for _, tags in self.real.values()]),
                ("decoy_tags", [each.tags for each in decoys]),
            ):
                counted = count_tags(Post("", tags=tuple(each)) for each in tags)
                assert status[key] == count_categories(counted, self.proxy.engine.services.tagging).sum()

    def teardown(self):
        with self.stack:
            self.front.behave()
            self.sync()
            outcome = self.proxy.purge()
            assert not outcome["failed"], outcome
            self.check_purge(outcome)
            self.nothing_is_lost_doubled_or_orphaned()


@pytest.mark.timeout(300 + 2 * STEPS)
@pytest.mark.parametrize("kind", ["shaarli", "linkding"])
def test_any_sequence_of_events(kind, tmp_path_factory, monkeypatch, one_model):
    monkeypatch.setattr("proxy.live.rate_limit._FIRST_BACKOFF", 0.01)
    # The stand-in gives every session the same cookie.
    monkeypatch.setattr("proxy.live.logins._REFUSED_SECONDS", 0)
    tally = Counter()
    options = settings(
        max_examples=min(max(3, STEPS // STEPS_AN_ACCOUNT), 50),
        stateful_step_count=min(STEPS // 3, STEPS_AN_ACCOUNT),
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    for number in itertools.count(int(os.environ.get("TAGVEIL_SEED", "0"))):
        run_state_machine_as_test(
            seed(number)(lambda: Account(kind, tmp_path_factory, tally)), settings=options
        )
        if tally["steps"] >= STEPS:
            break
    print(kind, dict(tally))
    assert tally["decoys"] > 0
    assert tally["counts checked"] > 0


def test_a_withdrawn_decoy_that_a_restore_brings_back_is_purged_though_the_export_fails(
    tmp_path_factory, one_model
):
    tally = Counter()
    account = Account("shaarli", tmp_path_factory, tally)
    with account.stack:
        account.back_up_or_restore()
        account.save_a_decoys_page(0, ["jazz"])
        account.change_mode("watch")
        account.back_up_or_restore()
        account.front.interfere = lambda arrival, forward: (
            (500, [], b"") if "export" in arrival.path else forward()
        )
        account.check_purge(account.proxy.purge())
