from copy import deepcopy
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lab.mining.database import total_utility, unit_profits
from lab.mining.hiding.itemsets import CHOICES, SensitiveTree, hide_itemsets
from lab.mining.hiding.metrics import side_effects, structure_similarity
from lab.mining.hiding.sequences import METHODS, hide_sequences
from lab.mining.hiding.tasks import ItemsetTask, Settings
from tests.lab.mining.cases import (
    SURVEY,
    at_least,
    databases,
    every_itemset,
    every_pattern,
    letters,
    mine,
    real,
    sequence_databases,
    thresholds,
)

SECRETS = [letters("CEF"), letters("BCE")]


@pytest.mark.parametrize(
    ("method", "edits", "missing", "dss", "kept", "high", "relative"),
    [
        ("hhuif", [(1, "F", 0), (7, "F", 7), (1, "B", 4)], 10, 0.9, 670, 814, (2, 3)),
        ("fputt", [(1, "F", 0), (7, "F", 7), (1, "B", 4)], 10, 0.9, 670, 814, (2, 3)),
        ("msicf", [(10, "C", 0), (7, "C", 0)], 7, 0.8, 720, 1832, (0, 0)),
        ("msu-mau", [(7, "F", 0), (8, "C", 3)], 7, 0.9, 686, 1759, (2, 1)),
        ("msu-miu", [(7, "C", 0), (8, "B", 0)], 4, 0.8, 731, 2648, (0, 0)),
    ],
)
def test_survey_example(method, edits, missing, dss, kept, high, relative):
    task = ItemsetTask(SURVEY, SECRETS, Fraction(3, 10), Settings())
    outcome = task.run(method)
    made = [
        (edit.row + 1, "_ABCDEF"[edit.item], edit.after / task.profits[edit.item]) for edit in outcome.edits
    ]
    assert made == edits
    figures = [outcome.figures[key] for key in ("hf", "ac", "mc_count", "mc", "dss", "dus", "ius")]
    assert figures == pytest.approx([0, 0, missing, missing / 13, dss, kept / 780, high / 4340])
    again = ItemsetTask(SURVEY, SECRETS, 234, Settings("relative")).run(method).figures
    assert (again["hf_count"], again["ac_count"]) == relative


@pytest.mark.parametrize("method", ["hhuif", "msu-mau"])
def test_repeating_hides_under_the_relative_threshold(method):
    rows = ItemsetTask(SURVEY, SECRETS, 234, Settings(repeat=True)).run(method).rows
    utilities = every_itemset(rows)
    assert all(10 * utilities[secret] < 3 * total_utility(rows) for secret in SECRETS)


def test_an_itemset_is_not_left_exactly_at_the_threshold():
    assert every_itemset(hide_itemsets(SURVEY, [letters("F")], 272, "hhuif").rows)[letters("F")] == 264


def test_given_profits_set_the_step():
    assert hide_itemsets([{1: 10}], [[1]], 10, "hhuif", profits={1: 5}).rows == [{1: 5}]
    assert hide_itemsets([{1: 10}], [[1]], 10, "hhuif").rows == [{}]


def test_fputt_orders_its_header_as_the_survey_does():
    header = SensitiveTree(SURVEY, [letters("BE"), letters("CDF")]).header
    assert list(header.items()) == list(zip(letters("EBCFD"), [6, 5, 5, 5, 4], strict=True))


@settings(deadline=None)
@given(databases, st.data())
def test_no_sensitive_itemset_stays_high(rows, data):
    utilities, original, profits = every_itemset(rows), deepcopy(rows), unit_profits(rows)
    threshold = data.draw(thresholds(utilities))
    secrets = data.draw(st.lists(st.sampled_from(sorted(utilities)), min_size=1, max_size=5))
    results = {method: hide_itemsets(rows, secrets, threshold, method) for method in CHOICES}
    for result in results.values():
        after = every_itemset(result.rows)
        assert all(after[secret] < threshold for secret in secrets)
        for old, new in zip(rows, result.rows, strict=True):
            assert all(utility <= old[item] and utility % profits[item] == 0 for item, utility in new.items())
        assert bool(result.edits) == any(utilities[secret] >= threshold for secret in secrets)
    assert results["fputt"] == results["hhuif"]
    assert rows == original


@settings(deadline=None, max_examples=60)
@given(sequence_databases, st.booleans(), st.data())
def test_no_sensitive_sequence_stays_high(rows, everything, data):
    utilities = every_pattern(rows)
    threshold = data.draw(thresholds(utilities))
    secrets = at_least(utilities, threshold)
    assume(secrets)
    if not everything:
        secrets = {
            pattern: secrets[pattern] for pattern in data.draw(st.sets(st.sampled_from(sorted(secrets))))
        }
    results = {method: hide_sequences(rows, secrets, threshold, method) for method in METHODS}
    for hidden, _ in results.values():
        assert not secrets.keys() & at_least(every_pattern(hidden), threshold).keys()
    assert results["hus-hiding"] == results["mhhusp"]


def test_a_second_match_that_takes_over_is_lowered_too():
    rows = [[{1: 9}, {1: 8}, {2: 1}]]
    hidden, _ = hide_sequences(rows, {((1,), (2,)): 10}, 6, "hhusp")
    assert hidden == [[{1: 4}, {1: 4}, {2: 1}]]


@pytest.mark.parametrize(("method", "first"), [("hhusp", 1), ("hhusp-a", 2), ("hhusp-d", 3)])
def test_sequence_methods_differ_in_order(method, first):
    secrets = {((1,),): 8, ((2,),): 7, ((3,),): 9}
    assert hide_sequences([[{1: 8}], [{2: 7}], [{3: 9}]], secrets, 5, method)[1][0].item == first


def test_mspcf_lowers_the_item_that_patterns_share():
    rows, secrets = [[{1: 5}, {3: 1}], [{2: 5}, {3: 1}]], {((1,), (3,)): 6, ((2,), (3,)): 6}
    assert hide_sequences(rows, secrets, 6, "mspcf")[1][0].item == 3
    assert hide_sequences(rows, secrets, 6, "hhusp")[1][0].item == 1


def test_metrics():
    effects = side_effects({"a": 5, "b": 5, "c": 5, "d": 5}, {"a": 4, "c": 4, "e": 2}, ["a", "b"])
    assert (effects.failed, effects.missing, effects.artificial) == (["a"], ["d"], ["e"])
    assert (effects.hf, effects.mc, effects.ac, effects.ius) == (0.5, 0.5, 0.5, 0.5)
    nothing = side_effects({}, {}, [])
    assert (nothing.hf, nothing.mc, nothing.ac) == (0, 0, 0)
    assert structure_similarity(["x", "y"], ["x", ""]) == pytest.approx(0.5**0.5)


@pytest.mark.parametrize(
    ("name", "threshold", "ranks", "expected"),
    [
        (
            "foodmart",
            7_206,
            range(100, 1001, 100),
            [(507, 26_804), (372, 25_230), (507, 26_804), (372, 25_230)],
        ),
        (
            "mushroom",
            400_000,
            range(500, 2501, 500),
            [(3031, 26_513), (2112, 11_945), (2561, 14_747), (2366, 1921)],
        ),
    ],
)
def test_known_answers_on_real_data(name, threshold, ranks, expected):
    rows = real(f"{name}_utility.txt").database().rows()
    high = mine(rows, threshold)
    ranked = sorted(high, key=lambda itemset: -high[itemset])
    task = ItemsetTask(rows, [ranked[rank - 1] for rank in ranks], threshold, Settings())
    results = [task.run(method).figures for method in ("hhuif", "msicf", "msu-mau", "msu-miu")]
    assert [(row["mc_count"], -row["utility_change"]) for row in results] == expected
    assert not any(row["hf"] for row in results)
