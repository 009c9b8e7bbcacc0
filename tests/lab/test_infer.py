import ast
import json
import pickle
import random
from datetime import UTC, datetime

import numpy as np
import pytest
from scipy.sparse import csr_array

from lab.folksonomy import Folksonomy
from lab.infer import covariance, experiment, page, scoring
from lab.infer.covariance import CovarianceAttack, propagated
from lab.infer.decoys import Forger
from lab.infer.lists import ListAttack
from lab.infer.neighbours import sybil_attack
from lab.infer.prediction import predict_additions
from lab.infer.site import Record, Rules, Site
from lab.infer.timeline import lay_out
from lab.infer.trial import run_trial
from lab.report import Series
from profiles.categoriser.categoriser import Categoriser
from profiles.errors import TagveilError
from profiles.posts import Post
from tests.support.helpers import ROOT, tagveil

ITEMS = 30
KNOWN = np.array([0, 1, 2])
WEEK = 7 * 86400
MONDAY = datetime(2024, 1, 1, tzinfo=UTC)
TOPICS = ["music", "python", "recipes", "travel", "football", "chess", "physics", "marketing"]


def record(*users, periods=2):
    """Each user maps item to period. Bystanders make the site large enough for covariances to mean much."""
    users = [*users, *[{ITEMS - 1: -1}] * 20]
    rows = [(user, item, period) for user, own in enumerate(users) for item, period in own.items()]
    return Record(*map(np.array, zip(*rows, strict=True)), (len(users), ITEMS), periods)


def earlier(*items):
    return dict.fromkeys(items, -1)


def publish(world, **rules):
    return list(Site(world, Rules(**rules)).bulletins(np.arange(ITEMS)))


def watch(kind, world, known=KNOWN, **rules):
    first, *later = publish(world, **rules)
    attack = kind([known], first)
    for bulletin in later:
        attack.observe(bulletin)
    return attack


def named(guesses):
    return dict(zip(guesses.indices.tolist(), guesses.data.round(3).tolist(), strict=True))


def random_record(seed=0):
    chance = random.Random(seed)
    users = [{item: chance.randrange(-4, 4) for item in chance.sample(range(25), 8)} for _ in range(30)]
    return record(*users, periods=4)


def test_published_covariances_lists_and_ranks_match_a_dense_computation():
    world = random_record()
    for end, bulletin in enumerate(publish(world, list_length=3)):
        held = world.between(None, end).toarray()
        rows, columns = np.nonzero(1 - np.eye(ITEMS))
        found = (bulletin.pairs[rows, columns] - bulletin.expected_pairs(rows, columns)) / bulletin.users
        assert found == pytest.approx(np.cov(held.T, bias=True)[rows, columns])
        users = held.sum(axis=0)
        assert bulletin.ranks.tolist() == [1 + (users > own).sum() for own in users]
        cosines = held.T @ held / np.sqrt(np.outer(users, users).clip(1)) * (1 - np.eye(ITEMS))
        for row, places in zip(cosines, bulletin.related.toarray(), strict=True):
            top = [item for item in np.argsort(-row.round(9), kind="stable")[:3] if row[item]]
            assert np.argsort(-places)[: np.count_nonzero(places)].tolist() == top


def test_chunks_arrive_late_and_slow_updates_skip_periods():
    world = record(earlier(0, 1, 2) | {5: 0}, periods=1)
    shown = [bulletin.pairs[KNOWN, [5, 5, 5]].tolist() for bulletin in publish(world, chunks=3)]
    assert shown == [[0, 0, 0], [0, 1, 0], [0, 1, 1], [1, 1, 1]]
    slow, prompt = publish(random_record(), update_every=3), publish(random_record())
    assert [b.pairs.sum() for b in slow] == [prompt[end].pairs.sum() for end in (0, 3, 4)]


def test_rare_items_appear_nowhere():
    world = record(earlier(0, 1, 2, 6) | {5: 0}, earlier(0, 1, 2, 6, 7))
    last = publish(world, least_users=2)[-1]
    assert set(last.related.indices) == set(last.pairs.indices) == {0, 1, 2, 6}
    assert last.ranks[5] == last.ranks[20]
    assert Site(world, Rules(least_users=2)).recommend([KNOWN]).tolist() == [6]


def test_list_count_is_the_number_of_lists_an_item_rose_in_within_one_period():
    world = record(earlier(0, 1, 2) | {5: 0}, earlier(0) | {6: 0}, earlier(1) | {6: 1})
    assert named(watch(ListAttack, world).guesses()["list_count"]) == {5: 3, 6: 1}


def test_list_weights_favour_obscure_and_unrelated_items():
    world = record(*[earlier(0)] * 5, earlier(0) | {5: 0}, earlier(1) | {6: 0}, earlier(2, 3) | {7: 0})
    scores = named(watch(ListAttack, world, np.array([0, 1, 2])).guesses()["list_weighted"])
    assert scores[5] < scores[6] == scores[7]
    scores = named(watch(ListAttack, world, np.array([1, 2, 3])).guesses()["list_weighted"])
    assert scores[6] < scores[7] < 2 * scores[6]


def test_the_rank_hint_tells_which_of_two_items_was_added():
    world = record(earlier(0, 1, 2) | {5: 0}, earlier(6) | {0: 0, 1: 0, 2: 0})
    guesses = watch(ListAttack, world).guesses()
    assert named(guesses["list_count"]) == {5: 3, 6: 3}
    assert list(named(guesses["list_rank_hint"])) == [5]


def test_covariance_score_is_the_share_of_propagated_items_that_rose():
    world = record(earlier(0, 1, 2) | {5: 0, 3: 1}, earlier(0, 1) | {6: 0}, earlier(2) | {7: 0})
    known = np.array([0, 1, 2, 3])
    assert [propagated([known], b).indices.tolist() for b in publish(world)[1:]] == [[0, 1, 2], [0, 1, 2, 3]]
    assert named(watch(CovarianceAttack, world, known).guesses()["covariance_strict"]) == {5: 1, 6: 0.667}


def test_the_three_deltas():
    changes = [
        csr_array(np.array([row], dtype=float)) for row in ([1, 0, -1, 0], [3, 2, 2, 0], [2, -5, 0, 4])
    ]
    assert [delta(changes).toarray()[0].tolist() for delta in covariance.DELTAS.values()] == [
        [1, 0, -1, 0],
        [1, 2, -1, 4],
        [3, -5, 2, 4],
    ]


def test_only_the_windowed_deltas_see_through_chunks():
    guesses = watch(CovarianceAttack, record(earlier(0, 1, 2) | {5: 1}), chunks=3).guesses()
    assert [named(found) for found in guesses.values()] == [{}, {5: 1}, {5: 1}]


def test_multiple_choice_takes_the_best_supported_option_keeps_ties_and_may_abstain():
    attack = watch(CovarianceAttack, record(earlier(0, 1, 2) | {5: 0, 8: 1}, earlier(0, 1) | {6: 0}))
    chosen = attack.choose(np.zeros(4, dtype=int), np.array([[6, 5, 9], [9, 6, 10], [5, 8, 6], [9, 10, 11]]))
    assert (chosen.toarray() > 0).astype(int).tolist() == [[0, 1, 0], [0, 1, 0], [1, 1, 0], [0, 0, 0]]


def test_sybils_are_shown_the_targets_items_alone():
    site = Site(record(earlier(0, 1, 2, 5, 6), earlier(0, 7, 8), earlier(1, 7, 9)), Rules(neighbours=3))
    assert site.recommend([KNOWN]).tolist() == [7, 5, 6, 8, 9]
    assert named(sybil_attack([KNOWN], site.recommend, 3, ITEMS)) == {5: 4, 6: 4}


def test_prediction_follows_the_crowd_and_misses_the_unusual():
    world = record(earlier(0, 1, 2) | {5: 0}, earlier(0, 1, 7), earlier(2, 7, 8))
    scores = named(predict_additions([KNOWN], publish(world)[0]))
    assert sorted(scores, key=scores.get) == [8, 7]


def test_a_bulletin_holds_nothing_about_who_did_what_or_what_comes_next():
    # The same pairs, made by different people. Only in the first does anyone hold all of 0, 1 and 2.
    one = record(earlier(0, 1, 2), earlier(0), earlier(1), {2: -1, 5: 1})
    other = record(earlier(0, 1), earlier(1, 2), earlier(0, 2), {6: 1})
    assert pickle.dumps(publish(one)[:2]) == pickle.dumps(publish(other)[:2])
    assert pickle.dumps(publish(one)[2]) != pickle.dumps(publish(other)[2])


def test_guesses_do_not_depend_on_whom_a_dossier_is_about():
    world = random_record()
    runs = [list(run_trial(world, world, Rules(), np.array([owner]), [KNOWN])) for owner in (0, 1)]
    for one, other in zip(*runs, strict=True):
        if one.attack not in ("multiple_choice", "prediction"):  # the examiner sets these two their task
            assert one.guesses.item.tolist() == other.guesses.item.tolist() != []
            assert one.guesses.confidence.tolist() == other.guesses.confidence.tolist()


@pytest.mark.parametrize("module", ["lists", "covariance", "neighbours", "prediction"])
def test_attacks_import_only_the_public_view(module):
    tree = ast.parse((ROOT / "lab" / "infer" / f"{module}.py").read_text())
    imported = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    assert {name for name in imported if name.startswith("lab")} == {"lab.infer.public"}


def test_naming_a_decoy_is_a_wrong_guess():
    real, posted = record(earlier(0, 1, 2) | {5: 0}), record(earlier(0, 1, 2) | {5: 0, 6: 1})
    for outcome in run_trial(real, posted, Rules(), np.array([0]), [KNOWN]):
        if outcome.attack not in ("multiple_choice", "prediction"):
            marked = zip(outcome.guesses.item.tolist(), outcome.guesses.right.tolist(), strict=True)
            assert dict(marked) == {5: True, 6: False}
            assert outcome.hidden.indices.tolist() == [5]


def test_scoring_keeps_ties_together_and_takes_each_threshold_from_the_other_half():
    target, confidence = np.array([0, 0, 0, 1, 1, 1]), np.array([3.0, 2, 1, 3, 2, 1])
    guesses = scoring.mark(target, np.arange(6), confidence, np.array([1, 0, 0, 1, 1, 0], dtype=bool))
    assert scoring.curve(guesses, 2) == {"yield": [1, 2], "accuracy": [1, 0.75]}
    assert sorted(scoring.kept_guesses(guesses, np.array([1.0, 2.0])).item) == [0, 1, 3]
    row = scoring.summarise(guesses, np.array([1.0, 2.0]), site_items=6)
    keys = ("yield", "accuracy", "recall", "yield_at_90_accuracy", "highest_recall")
    assert [row[key] for key in keys] == pytest.approx([1, 2 / 3, 2 / 3, 2 / 3, 1])


def dated_crowd(users=24, weeks=30):
    chance, posts = random.Random(0), {}
    for user in range(users):
        items = chance.sample(range(400), weeks)
        posts[f"u{user}"] = [
            Post(
                str(item),
                tags=(TOPICS[user % 8], TOPICS[item % 8]),
                saved_at=MONDAY.timestamp() + week * WEEK + chance.randrange(80000),
            )
            for week, item in enumerate(items)
        ]
    return Folksonomy("crowd", posts, dated=True, timed=True)


def test_the_watch_starts_when_users_have_history_and_drops_amounts_they_lack():
    timeline = lay_out(dated_crowd(), np.random.default_rng(0), known=[4, 8, 64], targets=5, periods=3)
    assert (timeline.period, timeline.first_day(0), timeline.known) == ("week", "2024-02-26", [4, 8])
    assert len(timeline.targets) == 5
    assert np.bincount(timeline.record.period + 8).tolist() == [24] * 11
    with pytest.raises(TagveilError, match=r"No user.* from 2024-01-01 to 2024-07-22"):
        lay_out(dated_crowd(), np.random.default_rng(0), known=[4], targets=5, start=MONDAY)


@pytest.mark.parametrize("timed", [True, False])
def test_the_controllers_decoys_lower_accuracy_but_hide_nothing(timed):
    data, model = Folksonomy("crowd", dated_crowd().posts, dated=True, timed=timed), Categoriser()
    timeline = lay_out(data, np.random.default_rng(0), known=[8], targets=4, period="month", periods=3)
    forger = Forger(data, timeline, categorise=model, embed=model.embed)
    result = experiment.run(timeline, forger, rules=Rules(), defences=experiment.Defences(rates=[0.3]))
    plain, forged = [row for row in result["rows"] if row["attack"] == "covariance_strict"][:2]
    (decoys,) = result["decoys"]
    assert 0.1 < decoys["share_of_additions"] < 0.5
    assert decoys["starter_pages"] < decoys["posted"]
    assert forged["accuracy"] < plain["accuracy"] - 0.1
    assert min(plain["recall"], forged["recall"]) > 0.9


def test_a_decoy_on_one_of_the_targets_own_items_is_withdrawn():
    data = dated_crowd()
    timeline = lay_out(data, np.random.default_rng(0), known=[8], targets=1)
    forger = Forger(data, timeline, categorise=dict.fromkeys, embed=None)
    own = forger._placed(data.posts[timeline.users[timeline.targets[0]]][10])
    posted = forger.with_decoys([[own, Post("https://starter.example/", saved_at=own.saved_at)]])
    assert posted.item[len(timeline.record.item) :].tolist() == [len(timeline.items)]


def test_the_command_reports_every_attack_and_defence(tmp_path):
    crowd = dated_crowd().posts
    rows = [f"{user},{post.url},music,{post.saved_at:.0f}" for user in crowd for post in crowd[user]]
    (tmp_path / "data.csv").write_text("\n".join(["user,item,tag,time", *rows]))
    options = ("--known", "4,8", "--periods", 4, "--targets", 4, "--rates", 0.2, "--out", tmp_path)
    assert "At rate 0.2" in tagveil("lab", "infer", tmp_path / "data.csv", *options).stdout
    rows = json.loads((tmp_path / "infer.json").read_text())["rows"]
    accuracy = {(row["attack"], row["defence"]): row["accuracy"] for row in rows}
    assert [len(set(names)) for names in zip(*accuracy, strict=True)] == [10, 6]
    assert accuracy["covariance_strict", "none"] > 0.9 > 0.2 > accuracy["prediction", "none"]
    assert "Inference against prediction" in (tmp_path / "infer.html").read_text()


def test_the_report_names_a_curve_that_another_hides():
    ends = {"short": (0.5, 1.0), "long": (1.0, 1.0), "low": (1.0, 0.5), "stub": (0.1, 1.0)}
    lines = [Series(name, [height, height], x=[0, end]) for name, (end, height) in ends.items()]
    assert page._overlaps(lines) == ["Mostly hidden under another line: short."]
    assert page._overlaps([*lines[1:], Series("empty", [], x=[0])]) == []


def test_a_file_without_dates_says_so(tmp_path):
    (tmp_path / "data.csv").write_text("user,item,tag\nann,1,music\n")
    result = tagveil("lab", "infer", tmp_path / "data.csv")
    assert result.returncode == 1
    assert "data.csv has no dates" in result.stderr
