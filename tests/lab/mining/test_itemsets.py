from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab.mining import itemsets, search
from lab.mining.database import TooManyPatternsError
from tests.lab.mining.cases import (
    SURVEY,
    at_least,
    databases,
    digest,
    every_itemset,
    letters,
    mine,
    real,
    thresholds,
)


def test_survey_example():
    top = {"EF": 410, "BEF": 345, "CEF": 338, "ACEF": 310, "BCEF": 303, "F": 296, "BF": 282, "CF": 275}
    more = {"BCF": 270, "BCE": 263, "DEF": 259, "CDEF": 256, "ACF": 250, "ABCEF": 243, "AEF": 240}
    assert mine(SURVEY, 273) == {letters(name): utility for name, utility in top.items()}
    assert mine(SURVEY, 234) == {letters(name): utility for name, utility in (top | more).items()}
    assert mine(SURVEY, 109)[letters("AC")] == 109


@settings(deadline=None, max_examples=150)
@given(databases, st.sampled_from([1, 7, 60_000]), st.sampled_from([None, None, 1, 2, 3]), st.data())
def test_agrees_with_brute_force(rows, batch, max_size, data):
    utilities = every_itemset(rows)
    threshold = data.draw(thresholds(utilities))
    expected = [pair for pair in at_least(utilities, threshold).items() if len(pair[0]) <= (max_size or 99)]
    with patch.object(search, "_BATCH_ENTRIES", batch):
        assert list(mine(rows, threshold, max_size=max_size).items()) == sorted(expected)


def test_rows_whose_hashes_clash_are_not_merged(monkeypatch):
    monkeypatch.setattr(itemsets, "_scramble", lambda size: np.ones(size, dtype=np.int64))
    assert mine(SURVEY, 20) == at_least(every_itemset(SURVEY), 20)


def test_large_numbers_stay_exact():
    rows = [{10**12: 10**12 + 1, 5: 10**12}, {10**12: 1}]
    assert mine(rows, 10**12 + 2) == {(5, 10**12): 2 * 10**12 + 1, (10**12,): 10**12 + 2}


def test_no_rows_give_no_itemsets():
    assert mine([], 1) == mine([{}], 1) == {}


def test_the_limit_is_exact_and_stops_an_endless_search():
    assert len(mine(SURVEY, 273, limit=8)) == 8
    with pytest.raises(TooManyPatternsError, match=r"more than 7 patterns\. Raise the threshold"):
        mine(SURVEY, 273, limit=7)
    with pytest.raises(TooManyPatternsError):
        mine([dict.fromkeys(range(60), 1)], 40, limit=10_000)


def test_samples_stop_a_long_search_early_but_spare_one_within_the_limit(monkeypatch):
    monkeypatch.setattr(search, "_SAMPLES", ((0, 2000, 2.0), (0, 10_000, 1.2)))
    with pytest.raises(TooManyPatternsError, match="going by samples"):
        mine([dict.fromkeys(range(60), 1)], 10, limit=10**8)
    assert len(mine([dict.fromkeys(range(14), 1)], 1, limit=2**14 - 1)) == 2**14 - 1


def test_a_larger_sample_stops_a_search_that_the_first_let_through(monkeypatch):
    monkeypatch.setattr(search, "_SAMPLES", ((0, 2000, 2.0), (0, 10_000, 1.2)))
    with pytest.raises(TooManyPatternsError, match="going by samples"):
        mine([dict.fromkeys(range(14), 1)], 1, limit=10_000)


def test_progress_reaches_the_end():
    calls = []
    mine(SURVEY, 100, progress=lambda done, total: calls.append(done / total))
    assert calls[-1] == 1


@pytest.mark.parametrize(
    ("name", "threshold", "count", "total", "expected"),
    [
        ("foodmart", 12_011, 258, 3_840_873, "fd8b66223b0d"),
        ("foodmart", 2_500, 117_592, 450_991_193, "c706d8b5af88"),
        ("chess", 646_997, 68, 44_838_813, "5e184680e992"),
        ("chess", 539_165, 6_406, 3_618_620_388, "bc2d4b2315d4"),
        ("mushroom", 400_000, 3_371, 1_477_015_295, "2b6054064893"),
        ("mushroom", 250_000, 31_706, 10_109_780_925, "8b0914f4bd1b"),
        ("bms1", 2_500_000, 5, 22_563_010, "27bdd2d5568c"),
        ("bms1", 2_268_000, 7, 27_232_996, "9119af75de13"),
    ],
)
def test_agrees_with_spmf_on_real_data(name, threshold, count, total, expected):
    found = itemsets.mine_itemsets(real(f"{name}_utility.txt").database(), threshold)
    assert (len(found), sum(found.values()), digest(found)) == (count, total, expected)
