import csv
import functools
import json
import math
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

from forgery.account import Decoy, Policy
from forgery.lists import starter_list
from forgery.supply.meanings import Meanings
from forgery.timing import DAY, HOUR
from lab.detect import workers
from lab.detect.attackers import auc_with_interval, linked_share, suspicion
from lab.detect.experiment import GENERATORS, Options, detect
from lab.detect.features import Observer, families_in
from lab.detect.page import build_page
from lab.folksonomy import Folksonomy
from lab.simulation.cast import History, choose_cast, group_of
from lab.simulation.replay import Setting, replay
from profiles.categories import CATEGORIES
from profiles.categoriser.categoriser import Categoriser
from profiles.errors import TagveilError
from profiles.population import bundled_profile
from profiles.posts import Post
from tagveil.commands.lab_detect import app

START = 1_700_000_000


@functools.cache
def load():
    """One categoriser for all the tests, which works each embedding out once."""
    categoriser = Categoriser()
    categoriser.embed = Meanings(categoriser.embed)
    return categoriser


def folksonomy(users=60, timed=True):
    """Everyone has two interests, and saves four pages in a sitting every other day."""
    rng, posts = random.Random(0), {}
    for user in range(users):
        pages = [page for name in rng.sample(CATEGORIES, 2) for page in starter_list()[name][:6]]
        times = sorted(START + n // 4 * 2 * DAY + rng.randrange(1800) for n in range(16))
        posts[f"user{user}"] = [
            Post(f"{user}-{n}", tags=tuple(rng.sample(page.tags, rng.randint(1, 4))), saved_at=time)
            for n, (page, time) in enumerate(zip(rng.choices(pages, k=16), times, strict=True))
        ]
    return Folksonomy("<made up>", posts, dated=True, timed=timed)


@pytest.fixture(scope="module")
def result():
    steps = []
    result = detect(folksonomy(), load, Options(users=12), lambda *step: steps.append(step))
    assert steps == [(done + 1, len(steps)) for done in range(len(steps))]
    return result


def test_every_attacker_meets_every_generator(result):
    attackers = ("form", "timing", "account", "history", "informed")
    *rows, hiding = result["rows"]
    assert (hiding["generator"], hiding["auc"]) == ("hiding", None)
    assert 0 <= hiding["filtered_risk_reduction"] < 1
    assert [(row["generator"], row["attacker"]) for row in rows] == [
        (g, a) for g in GENERATORS if g != "hiding" for a in attackers
    ]
    assert all(0 <= row["auc_low"] <= row["auc"] <= row["auc_high"] <= 1 for row in rows)
    assert rows[0]["features"] == ["tag count", "spelling"]  # the data has no titles, notes or private posts


def test_naive_decoys_are_found_and_ours_less_often(result):
    rows = {(row["generator"], row["attacker"]): row for row in result["rows"]}
    for attacker in ("timing", "account"):
        assert rows["naive", attacker]["auc"] > 0.9
        assert rows["tagveil", attacker]["auc"] < rows["naive", attacker]["auc"] - 0.1
    assert rows["naive", "informed"]["filtered_risk_reduction"] == pytest.approx(0, abs=0.05)


def test_our_decoys_keep_to_the_rate_and_lower_the_risk(result):
    for ours in result["generators"][:2]:
        assert 0.1 < ours["rate_reached"] <= 0.2
        assert ours["closed_form_risk_bits"] < ours["apparent_risk_bits"] < ours["real_risk_bits"]
        assert 0.25 <= ours["out_of_reach"] < 0.35  # each sitting's first save, and a few close pairs


def test_the_report_has_the_figures_and_keeps_names_as_text(result):
    html = build_page(result).html()
    assert f"{result['rows'][0]['auc']:.2f}" in html
    assert "&lt;made up&gt;" in html
    assert "<made up>" not in html


def test_workers_make_the_same_decoys_as_one_process(monkeypatch):
    cast = choose_cast(folksonomy(), "held-out", 6, random.Random(0))
    stage = workers.Stage(load, (), 0.2, HOUR, 0)
    alone = list(workers.replay_all(stage, ["tagveil-bundled"], cast.histories))
    monkeypatch.setattr(workers, "POSTS_PER_WORKER", 40)
    assert (
        list(workers.replay_all(replace(stage, load=Categoriser), ["tagveil-bundled"], cast.histories))
        == alone
    )
    assert any(alone)


def test_test_users_supply_neither_traffic_nor_tuning():
    data = folksonomy(1000)
    marked = {user: [replace(post, notes=user) for post in posts] for user, posts in data.posts.items()}
    held, tuning = (
        choose_cast(replace(data, posts=marked), group, 1000, random.Random(0))
        for group in ("held-out", "tuning")
    )
    assert len(held.traffic) == 2000
    assert {group_of(post.notes) for post in held.traffic} == {"traffic"}
    assert {group_of(history.user) for history in held.histories} == {"held-out"}
    assert {group_of(history.user) for history in tuning.histories} == {"tuning"}


class Eager:
    """A controller that wants a decoy every ten minutes."""

    def next_time(self, account, policy, now, rng):
        return now + 599.5

    def next_decoy(self, account, policy, rng):
        return Decoy(Post("https://nasa.gov/", tags=("space",)), "starter")


@pytest.mark.parametrize(("login", "cap", "sent"), [(HOUR, 50, 5), (math.inf, 50, 50), (HOUR, 3, 3)])
def test_the_replay_keeps_to_the_login_and_the_daily_cap(login, cap, sent):
    posts = [Post(f"item{n}", tags=("golf",), saved_at=START + n * 5 * DAY) for n in range(3)]
    setting = Setting(load(), bundled_profile("delicious"), Policy(0.2, "operator", daily_cap=cap))
    decoys = replay(History("user", posts, 1), Eager(), setting, login, random.Random(0))
    assert Counter((decoy.saved_at - START) // DAY for decoy in decoys) == {5: sent, 10: sent}
    assert all(decoy.saved_at % 1 == 0 for decoy in decoys)


def test_features_do_not_depend_on_where_a_post_is_listed():
    data = folksonomy(3)
    posts = [
        replace(post, title="t" * n, notes="n", public=n > 3) for n, post in enumerate(data.posts["user0"])
    ]
    posts[-1] = replace(posts[-1], saved_at=posts[-2].saved_at)
    data = replace(data, posts={**data.posts, "user0": posts})
    setting, meanings = workers.set_up(workers.Stage(load, (), 0.2, HOUR, 0))
    observer, history = Observer(data, [], setting, meanings), History("user0", posts, 4)
    forwards, backwards = observer.features(history, posts), observer.features(history, posts[::-1])
    assert {"title", "notes", "visibility", "gaps"} <= set(forwards)
    for family, table in forwards.items():
        np.testing.assert_allclose(table, backwards[family][::-1], atol=1e-9)
    assert "gaps" not in families_in(replace(data, timed=False))


def test_an_attacker_learns_what_carries_over_between_users_and_nothing_else():
    rng = np.random.default_rng(0)
    users = np.repeat(np.arange(60), 30)
    is_decoy = rng.random(len(users)) < rng.choice([0.05, 0.9], 60)[users]
    names = rng.random(60)[users, None]
    assert roc_auc_score(is_decoy, suspicion(names, is_decoy, users, 0)) < 0.65
    assert roc_auc_score(is_decoy, suspicion(names + is_decoy[:, None], is_decoy, users, 0)) > 0.95


def test_the_auc_matches_scikit_learns_with_ties():
    rng = np.random.default_rng(0)
    is_decoy = rng.random(500) < 0.2
    scores = rng.integers(4, size=500) + is_decoy * 1.0
    auc, low, high = auc_with_interval(scores, is_decoy, np.arange(500) // 10, 0)
    assert low < auc == pytest.approx(roc_auc_score(is_decoy, scores))
    assert auc < high < low + 0.2


def test_personal_tags_link_the_halves_of_an_account():
    assert linked_share([[Post("", tags=(f"tag{user}",))] * 4 for user in range(10)], 0) == 1
    assert linked_share([[Post("", tags=("same",))] * 4] * 10, 0) == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (folksonomy(5), Options(), "too small"),
        (folksonomy(timed=False), Options(attackers=("timing",)), "no times of day"),
        (folksonomy(), Options(rate=0.001, generators=("naive",)), "made no decoys"),
    ],
)
def test_data_that_cannot_be_used_is_refused(data, options, message):
    with pytest.raises(TagveilError, match=message):
        detect(data, load, options)


@pytest.mark.parametrize(
    ("option", "value"), [("--rate", "1"), ("--rate", "nan"), ("--attackers", "psychic")]
)
def test_bad_options_are_refused(option, value):
    error = CliRunner().invoke(app, ["data.csv", option, value]).exception
    assert isinstance(error, TagveilError)
    assert option in str(error)


def test_the_command_reads_a_csv_file_and_writes_its_reports(tmp_path):
    rows = [
        (user, post.url, tag)
        for user, posts in folksonomy().posts.items()
        for post in posts
        for tag in post.tags
    ]
    with (tmp_path / "tags.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("user", "item", "tag"), *rows])
    options = ["--users", "6", "--generators", "naive", "--attackers", "form,timing", "--json"]
    run = CliRunner().invoke(app, [str(tmp_path / "tags.csv"), *options, "--out", str(tmp_path / "out")])
    assert [(row["generator"], row["attacker"]) for row in json.loads(run.stdout)["rows"]] == [
        ("naive", "form")
    ]
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "detect.json",
        "detect.csv",
        "detect.html",
    }
