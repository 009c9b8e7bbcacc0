import json
import random

import numpy as np
import pytest

from forgery.strategies import STRATEGIES, plan
from forgery.utility import FILE, recommendation_loss
from lab.folksonomy import Folksonomy, load_folksonomy
from lab.intervals import ratio_interval
from lab.tradeoff import experiment
from lab.tradeoff.corpus import Corpus
from lab.tradeoff.recommender import Recommender
from profiles.categories import CATEGORIES, shares
from profiles.categoriser.categoriser import Categoriser
from profiles.errors import TagveilError
from profiles.posts import Post
from scripts.build_utility_table import utility_table
from tests.support.helpers import shared_data, tagveil

TOPICS = ["music", "python", "recipes", "travel", "football"]


def by_name(tags):
    return {tag: CATEGORIES[TOPICS.index(tag)] if tag in TOPICS else None for tag in tags}


def crowd(users=40):
    """Each user favours one topic, and each item has one."""
    chance, posts = random.Random(1), {}
    for user in range(users):
        topics = chance.choices([*TOPICS, *[TOPICS[user % 5]] * 10], k=25)
        items = {f"{topic}{chance.randrange(80)}": topic for topic in topics}
        posts[f"u{user}"] = [Post(item, tags=(topic, chance.choice(TOPICS))) for item, topic in items.items()]
    return Folksonomy("crowd", posts)


def corpus_of(posts):
    histories = {user: [Post(item, tags=tags) for item, tags in own.items()] for user, own in posts.items()}
    return Corpus.of(Folksonomy("small", histories), by_name)


def test_a_fifth_of_each_users_posts_is_held_out():
    corpus = corpus_of({str(size): {str(n): ("music",) for n in range(size)} for size in (10, 2, 3, 50)})
    first, second = (corpus.split(np.random.default_rng(seed)) for seed in (0, 1))
    assert np.bincount(corpus.user, first).tolist() == [2, 0, 1, 10]
    assert (first != second).any()


def test_statistics():
    corpus = corpus_of({"a": {"1": ("music", "python"), "2": ("toread",)}, "b": {"1": ("music",)}})
    expected = {"items": 2, "item_category_pairs": 2, "tags_per_user": 2, "uncategorised_share": 0.25}
    assert expected.items() <= corpus.statistics().items()


@pytest.mark.parametrize("shortlist", [None, 30])
def test_precision_is_the_average_over_random_tie_breaks(shortlist):
    corpus = Corpus.of(crowd(), by_name)
    chance = np.random.default_rng(0)
    test = corpus.split(chance)
    real, items = corpus.user_profiles(~test), corpus.item_profiles()
    apparent = real + 30 * (np.arange(len(CATEGORIES)) == 0)
    recommender = Recommender(corpus, test, np.arange(len(real)))
    (found,) = recommender.precision(apparent, [10], rerank=shortlist and (real, shortlist))

    def best(profile, among, length):
        cosines = items[among] @ profile / np.linalg.norm(items[among], axis=1)
        return among[np.lexsort((chance.random(len(among)), -cosines.round(9)))[:length]]

    expected = []
    for user in range(len(real)):
        offered = np.setdiff1d(corpus.item[test], corpus.item[~test & (corpus.user == user)])
        lists = [best(real[user], best(apparent[user], offered, shortlist or 10), 10) for _ in range(200)]
        expected.append(np.isin(lists, corpus.item[test & (corpus.user == user)]).mean())
    assert max(expected) > 0.1
    assert found == pytest.approx(expected, abs=0.015)


def test_a_users_own_items_do_not_use_up_their_list():
    corpus = corpus_of({"a": {"1": ("music",), "2": ("python",)}, "b": {"1": ("music",)}})
    test = np.array([False, True, True])
    precision = Recommender(corpus, test, np.array([0])).precision(corpus.user_profiles(~test)[:1], [1])
    assert precision.tolist() == [[1.0]]


def test_risk_and_worse_off_counts_match_the_products_own_plan():
    corpus = Corpus.of(crowd(), by_name)
    result = experiment.run(corpus, rates=[0, 0.2, 1], seeds=[3])
    counts = corpus.user_profiles(~corpus.split(np.random.default_rng(3)))
    population = shares(counts.sum(axis=0) + 1)
    before = np.array([plan(own, population, 0).risk_bits for own in counts])
    for row in (row for row in result["rows"] if row["strategy"] not in ("hiding", "both")):
        strategy = "optimised" if row["strategy"] == "reranked" else row["strategy"]
        after = np.array([plan(own, population, row["rate"], strategy).risk_bits for own in counts])
        assert row["risk_reduction"] == pytest.approx(1 - after.mean() / before.mean(), abs=1e-9)
        assert row["users_worse_off"] == (after > before + 1e-9).sum()
        assert row["utility_loss"] == pytest.approx(
            1 - row["precision_at_50"] / result["baseline"]["precision_at_50"], abs=1e-9
        )
    loss = {row["strategy"]: row["utility_loss"] for row in result["rows"] if row["rate"] == 1}
    assert loss["optimised"] > 0.2
    assert loss["reranked"] == pytest.approx(0)  # the shortlist holds every item


def test_hiding_cuts_what_visitors_see_and_leaves_the_sites_recommendations():
    def posts(name, **counts):
        return {f"{name}{tag}{n}": (tag,) for tag, count in counts.items() for n in range(count)}

    even = {name: posts(name, music=100, python=100, travel=100) for name in "abcdefgh"}
    odd = {"large": posts("x", music=30, python=30, recipes=140), "small": posts("y", music=30, football=30)}
    corpus = corpus_of(even | odd)
    result = experiment.run(corpus, rates=[0, 0.2])
    rows = {(row["strategy"], row["rate"]): row for row in result["rows"]}
    assert rows["hiding", 0]["risk_reduction"] == rows["both", 0]["risk_reduction"] == 0
    assert 0 < rows["hiding", 0.2]["risk_reduction"] < rows["both", 0.2]["risk_reduction"]
    assert rows["optimised", 0.2]["risk_reduction"] < rows["both", 0.2]["risk_reduction"]
    assert rows["hiding", 0.2]["precision_at_50"] == result["baseline"]["precision_at_50"] > 0

    population, large = shares(corpus.counts.sum(axis=0) + 1), corpus.user_profiles()[-2]
    recipes = np.arange(len(CATEGORIES)) == TOPICS.index("recipes")
    fewest = next(n for n in range(140) if plan(large - n * recipes, population, 0).risk_bits <= 0.7)
    hiding, _, unlimited = result["cure"]["rows"]
    assert (result["cure"]["users_over"], hiding["users_cured"], hiding["users_held_back"]) == (2, 1, 1)
    assert hiding["median_share_hidden"] == fewest / 200
    assert unlimited["users_held_back"] == 0


def test_intervals_cover_the_true_ratio_95_times_in_100():
    chance, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        bottom = chance.integers(1, 20, 100)
        _, low, high = ratio_interval(chance.binomial(bottom, chance.beta(3, 7, 100)), bottom)
        covered += low <= 0.3 <= high
    assert 925 <= covered <= 970
    assert ratio_interval(np.zeros(3), np.zeros(3)) == (None, None, None)


@pytest.mark.parametrize(
    ("posts", "user", "message"),
    [
        ({"a": {"1": ("music",)}}, None, "enough posts"),
        ({"a": {"1": ("toread",)}}, None, "No tag"),
        ({"a": {"1": ("music",)}}, "b", "no user 'b'"),
    ],
)
def test_unusable_data_is_explained(posts, user, message):
    with pytest.raises(TagveilError, match=message):
        experiment.run(corpus_of(posts), user=user)


def test_the_command_writes_all_three_reports(tmp_path):
    rows = [f"{user},{p.url},{tag}" for user, own in crowd().posts.items() for p in own for tag in p.tags]
    (tmp_path / "data.csv").write_text("\n".join(["user,item,tag", *rows]))
    options = ("--rates", "0,0.1,1", "--seeds", 2, "--user", "u3", "--out", tmp_path, "--json")
    result = json.loads(tagveil("lab", "tradeoff", tmp_path / "data.csv", *options).stdout)
    assert result == json.loads((tmp_path / "tradeoff.json").read_text())
    assert (result["seeds"], result["single_user"]["user"]) == ([0, 1], "u3")
    assert len((tmp_path / "tradeoff.csv").read_text().splitlines()) == 1 + 6 * 3
    page = (tmp_path / "tradeoff.html").read_text()
    assert all(f"Figure {number}." in page for number in ("4a", "4b", "5a", "5b", "6a", "6b", "7"))
    assert utility_table(result)["loss"]["optimised"][1] == round(result["rows"][1]["utility_loss"], 3)


def test_the_estimated_loss_interpolates_the_table():
    table = json.loads(FILE.read_text(encoding="utf-8"))
    between = (table["rates"][2] + table["rates"][3]) / 2
    for strategy in STRATEGIES:
        assert recommendation_loss(strategy, 0) == 0
        assert recommendation_loss(strategy, between) == pytest.approx(np.mean(table["loss"][strategy][2:4]))


def test_delicious_meets_the_papers_risk_cut_and_agrees_with_the_bundled_table():
    corpus = Corpus.of(load_folksonomy(shared_data("folksonomies/delicious.tsv")), Categoriser())
    # Splits are noisy, so these are among the twenty that the table was made from.
    row = experiment.run(corpus, rates=[0.1], seeds=[0, 1, 2])["rows"][0]
    assert row["risk_reduction"] >= 0.34
    assert row["utility_loss_low"] <= recommendation_loss("optimised", 0.1) <= row["utility_loss_high"]
