import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lab.mining.database import unit_profits
from lab.mining.hiding import integer
from lab.mining.hiding.integer import hide_by_integer_programming
from lab.mining.hiding.itemsets import CHOICES, hide_itemsets
from profiles.errors import TagveilError
from tests.lab.mining.cases import SURVEY, at_least, databases, every_itemset, letters, mine, real, thresholds


@pytest.fixture
def few_rounds(monkeypatch):
    monkeypatch.setattr(integer, "_BLURS", np.array([0.15, 0.05]))
    monkeypatch.setattr(integer, "_EXACT_ROUNDS", 1)


def test_hides_and_never_loses_more_than_a_heuristic(few_rounds):
    @settings(deadline=None, max_examples=25)
    @given(databases, st.data())
    def check(rows, data):
        utilities, profits = every_itemset(rows), unit_profits(rows)
        threshold = data.draw(thresholds(utilities))
        high = at_least(utilities, threshold)
        assume(high)
        secrets = data.draw(st.lists(st.sampled_from(sorted(high)), min_size=1, max_size=3))
        result, _ = hide_by_integer_programming(rows, secrets, high, threshold)
        after = at_least(every_itemset(result.rows), threshold)
        assert not after.keys() & secrets
        for old, new in zip(rows, result.rows, strict=True):
            assert all(utility <= old[item] and utility % profits[item] == 0 for item, utility in new.items())
        for method in CHOICES:
            assert len(after) >= len(mine(hide_itemsets(rows, secrets, threshold, method).rows, threshold))

    check()


def test_finds_the_harmless_edit_that_every_heuristic_misses(few_rounds):
    # Only the second row can give way without taking another itemset down.
    rows = [{1: 10, 2: 10, 3: 4}, {1: 2, 2: 3}]
    high = mine(rows, 24)
    assert high == {(1, 2): 25, (1, 2, 3): 24}
    assert not any(mine(hide_itemsets(rows, [(1, 2)], 24, method).rows, 24) for method in CHOICES)
    result, finished = hide_by_integer_programming(rows, [(1, 2)], high, 24)
    assert mine(result.rows, 24) == {(1, 2, 3): 24}
    assert [(edit.row, edit.item, edit.before, edit.after) for edit in result.edits] == [(1, 1, 2, 0)]
    assert finished


def test_running_out_of_time_still_hides():
    result, finished = hide_by_integer_programming(
        SURVEY, [letters("CEF")], mine(SURVEY, 234), 234, seconds=0
    )
    assert not finished
    assert letters("CEF") not in mine(result.rows, 234)


def test_refuses_more_itemsets_than_it_can_follow(monkeypatch):
    monkeypatch.setattr(integer, "ITEMSET_LIMIT", 5)
    with pytest.raises(TagveilError, match="use the method msicf"):
        hide_by_integer_programming(SURVEY, [letters("CEF")], mine(SURVEY, 234), 234)


@pytest.mark.parametrize(
    ("name", "threshold", "ranks", "heuristic"),
    [("foodmart", 7_206, range(100, 1001, 100), 372), ("mushroom", 400_000, range(500, 2501, 500), 2112)],
)
def test_two_rounds_beat_the_best_heuristic_on_real_data(
    few_rounds, monkeypatch, name, threshold, ranks, heuristic
):
    monkeypatch.setattr(integer, "_EXACT_ROUNDS", 0)
    rows = real(f"{name}_utility.txt").database().rows()
    high = mine(rows, threshold)
    ranked = sorted(high, key=lambda itemset: -high[itemset])
    secrets = [ranked[rank - 1] for rank in ranks]
    after = mine(hide_by_integer_programming(rows, secrets, high, threshold, seconds=200)[0].rows, threshold)
    assert not after.keys() & secrets
    assert len(high) - len(secrets) - len(after) < heuristic
