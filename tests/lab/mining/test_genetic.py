from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from lab.mining.database import total_utility
from lab.mining.hiding.genetic import Evolution, PreLarge, Problem, hide_genetically
from profiles.errors import TagveilError
from tests.lab.mining.cases import PPUMGAT, SURVEY, every_itemset, letters, mine

SHORT = Evolution(population=10, generations=8)


def problem(rows, secrets, percent):
    share = Fraction(percent, 100)
    high = mine(rows, -(-total_utility(rows) * percent // 100))
    return Problem(rows, [letters(secret) for secret in secrets], high, share)


def without(rows, *numbers):
    return np.array([number not in numbers for number in range(1, len(rows) + 1)], dtype=np.int64)


def test_the_ppumgat_example():
    example = problem(PPUMGAT, ["B", "ABE"], 20)
    high = {"A": 168, "B": 180, "C": 120, "AB": 159, "AE": 192, "ABE": 173}
    assert example.high == {letters(name): utility for name, utility in high.items()}
    scope = example.deletion_scope()
    assert (scope.budget, sorted(scope.candidates + 1), scope.length) == (Fraction("268.6"), [4, 7, 8, 10], 3)
    assert example.mine_again(without(PPUMGAT, 4, 7)) == (1, 0, 2)


def test_the_best_deletion_from_the_survey_example():
    example = problem(SURVEY, ["BEF", "CEF"], 30)
    store = PreLarge(example, np.arange(10), 1)
    counts = (store.count(np.array(copies)) for copies in product((0, 1), repeat=10))
    assert min(missing + artificial for failed, missing, artificial in counts if not failed) == 10
    failed, missing, artificial = example.mine_again(without(SURVEY, 1, 2, 3, 6, 10))
    assert (failed, missing + artificial) == (0, 10)


def test_deletion_finds_the_best_choice_within_its_scope():
    example = problem(PPUMGAT, ["B", "ABE"], 20)
    weights = Evolution().weights
    choices = product((0, 4, 7, 8, 10), repeat=3)
    best = min(np.dot(weights, example.mine_again(without(PPUMGAT, *choice))) for choice in choices)
    kept = hide_genetically(example, "ga-deletion", Evolution(generations=20))
    assert np.dot(weights, example.mine_again(np.array([int(row in kept) for row in PPUMGAT]))) == best


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "case", [(PPUMGAT, ["B", "ABE"], 20), (SURVEY, ["BEF", "CEF"], 30), (SURVEY, ["EF", "F"], 5)]
)
def test_the_pre_large_store_changes_no_result(case, seed):
    plain, stored = (
        hide_genetically(problem(*case), name, SHORT, seed=seed) for name in ("ppumgat", "ppumgat+")
    )
    assert plain == stored


def test_the_pre_large_store_spares_mining_again(monkeypatch):
    example = problem(SURVEY, ["CEF", "BCE"], 30)
    monkeypatch.setattr(Problem, "mine_again", lambda *_: pytest.fail("mined again"))
    assert len(hide_genetically(example, "ppumgat+", SHORT)) < len(SURVEY)


@pytest.mark.parametrize("secret", ["EF", "CEF", "AEF"])
def test_insertion_appends_copies_until_the_threshold_passes_the_secret(secret):
    rows = hide_genetically(problem(SURVEY, [secret], 30), "ga-insertion", SHORT)
    assert rows[:10] == SURVEY
    assert all(row in SURVEY and not row.keys() >= set(letters(secret)) for row in rows[10:])
    assert 10 * every_itemset(rows)[letters(secret)] < 3 * total_utility(rows)


def test_insertion_tracks_what_mining_again_finds(monkeypatch):
    example = problem(SURVEY, ["AEF"], 30)
    tracked = hide_genetically(example, "ga-insertion", SHORT)
    monkeypatch.setattr(PreLarge, "count", lambda _, copies: example.mine_again(copies))
    assert hide_genetically(example, "ga-insertion", SHORT) == tracked


def test_refuses_when_no_transaction_qualifies():
    example = problem([{1: 5}], ["A"], 50)
    with pytest.raises(TagveilError, match="none can be copied"):
        example.insertion_scope()
    with pytest.raises(TagveilError, match="deletion budget"):
        example.deletion_scope()
    with pytest.raises(TagveilError, match="the limit is 500,000"):
        problem([{1: 10**7}, {2: 1}], ["A"], 50).insertion_scope()
