from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from lab.mining.database import TooManyPatternsError
from lab.mining.itemsets import frequent_itemsets
from lab.mining.noisy import Noise, add_noise, evaluate, plan_noise, reconstruct
from profiles.errors import TagveilError
from tests.lab.mining.cases import real

ROWS = [(1, 2), (1, 2, 3), (4,), (1, 5, 6, 7)] * 50


@pytest.mark.parametrize("rate", [Fraction(1, 2), Fraction(1), Fraction(3)])
@pytest.mark.parametrize("row", [(0,), (0, 1), (1, 5), (0, 1, 2), (4, 5, 6)])
def test_the_estimate_is_unbiased_over_every_possible_draw(row, rate):
    noise = Noise(range(9), rate, cap=3)
    absent = [item for item in range(9) if item not in row]
    draws = [tuple(sorted(row + extra)) for extra in combinations(absent, noise.added(len(row)))]
    itemsets = [(0,), (7,), (0, 1), (0, 7), (0, 1, 2), (3, 7, 8)]
    means = np.array(reconstruct(draws, itemsets, noise)) / len(draws)
    assert means == pytest.approx([float(set(itemset) <= set(row)) for itemset in itemsets], abs=1e-9)


@pytest.mark.parametrize("draw", ["queue", "uniform"])
def test_longer_rows_get_more_items_and_lose_none(draw):
    noisy = add_noise(ROWS, plan_noise(ROWS, Fraction(3, 2), cap=5, items=40), draw, np.random.default_rng(0))
    assert [len(row) for row in noisy[:4]] == [5, 8, 3, 9]
    assert all(
        set(old) < set(new) and list(new) == sorted(set(new)) for old, new in zip(ROWS, noisy, strict=True)
    )


def test_the_queue_adds_items_equally_often():
    noisy = add_noise(ROWS, plan_noise(ROWS, Fraction(1), items=40), "queue", np.random.default_rng(0))
    added = Counter(item for row in noisy for item in row if item > 7)
    assert len(added) == 33
    assert max(added.values()) - min(added.values()) <= 2


def test_refuses_when_items_are_too_few():
    with pytest.raises(TagveilError, match="no room"):
        plan_noise([(1, 2, 3), (1,)], Fraction(1))
    with pytest.raises(TagveilError, match="too many to reconstruct itemsets of 2"):
        reconstruct([(1, 2, 3, 4)], [(1, 2)], Noise(range(5), Fraction(1), 2))


@pytest.mark.parametrize("support", [1, 50, 100, 101, 150, 151])
def test_frequent_itemsets_keep_ties(support):
    counts = Counter(subset for row in ROWS for size in range(1, 5) for subset in combinations(row, size))
    assert frequent_itemsets(ROWS, support, limit=100) == {
        each: count for each, count in counts.items() if count >= support
    }


def test_too_many_candidates_stop_the_search():
    with pytest.raises(TooManyPatternsError):
        frequent_itemsets([tuple(range(60))], 1, limit=1000)


def test_verdicts_and_exposure():
    rows, noisy = [(1,), (1,), (2,)], [(1, 2), (1, 3), (2, 3)]
    result = evaluate(rows, noisy, Noise(range(1, 6), Fraction(1), 1), 2)
    # Each row without the item counts for -1/3.
    assert [(row["itemset"], row["support"], row["verdict"]) for row in result["rows"]] == [
        ([1], 2, "missed"),
        ([2], 1, "rejected"),
        ([3], 0, "rejected"),
    ]
    assert (result["missed"], result["false"]) == (1, 0)
    assert result["mean_relative_error"] == pytest.approx(1 / 6)
    assert [(row["item"], row["real_share"]) for row in result["exposure"]] == [(1, 1), (2, 0.5)]


def test_supports_on_bms1_are_reconstructed_within_the_target():
    rows = real("bms1_spmf.txt").transactions()
    noise = plan_noise(rows, Fraction(1))
    result = evaluate(rows, add_noise(rows, noise, "queue", np.random.default_rng(0)), noise, 120)
    assert result["frequent"] == 798
    assert sum(row["support"] for row in result["rows"] if row["support"] >= 120) == 245_431
    assert result["mean_relative_error"] <= 0.033 < 0.4 < result["uncorrected_error"]
