from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab.mining import search
from lab.mining.database import TooManyPatternsError
from lab.mining.sequences import mine_sequences
from tests.lab.mining.cases import at_least, every_pattern, real, sequence_databases, thresholds


def test_only_the_best_match_in_a_sequence_counts():
    rows = [[{1: 2}, {1: 5}, {2: 1}, {2: 3}], [{1: 1}, {2: 1}]]
    assert mine_sequences(rows, 10)[(1,), (2,)] == 8 + 2


@settings(deadline=None, max_examples=150)
@given(sequence_databases, st.sampled_from([3, 60_000]), st.sampled_from([None, None, 1, 3]), st.data())
def test_agrees_with_brute_force(rows, batch, max_size, data):
    utilities = every_pattern(rows)
    threshold = data.draw(thresholds(utilities))
    expected = [
        pair for pair in at_least(utilities, threshold).items() if sum(map(len, pair[0])) <= (max_size or 99)
    ]
    with patch.object(search, "_BATCH_ENTRIES", batch):
        assert list(mine_sequences(rows, threshold, max_size=max_size).items()) == sorted(expected)


def test_empty_sequences_give_no_patterns():
    assert mine_sequences([[], []], 1) == {}


def test_an_endless_search_stops_at_the_limit():
    with pytest.raises(TooManyPatternsError):
        mine_sequences([[{item: 1} for item in range(60)]], 40, limit=10_000)


@pytest.mark.parametrize(
    ("name", "threshold", "count", "total"),
    [("sign", 25_000, 95, 2_685_920), ("leviathan", 18_000, 486, 11_784_923)],
)
def test_known_answers_on_real_data(name, threshold, count, total):
    found = mine_sequences(real(f"{name}_sequence_utility.txt").sequences(), threshold)
    assert (len(found), sum(found.values())) == (count, total)
