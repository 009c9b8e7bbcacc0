from dataclasses import replace

import numpy as np
import pytest

from forgery.account import Account
from forgery.budget import Aim, owed_tags
from profiles.categories import INDEX, to_vector
from profiles.errors import TagveilError
from tests.forgery.accounts import POLICY, POPULATION


def holding(real, decoys=None):
    return Account(to_vector(real), to_vector(decoys or {}), POPULATION, [], [], set())


def decoys(*counts):
    return np.array([to_vector(own) for own in counts])


@pytest.mark.parametrize(
    ("rate", "real", "posted", "owed"),
    [(0.2, 100, 0, 25), (0.2, 103, 10, 15), (0.1, 9, 0, 1), (0.5, 7, 0, 7), (0, 100, 0, 0), (0.1, 9, 5, 0)],
)
def test_the_debt_follows_real_counts_and_never_passes_the_rate(rate, real, posted, owed):
    assert owed_tags(holding({"Sports": real}, {"Arts": posted}), replace(POLICY, rate=rate)) == owed


@pytest.mark.parametrize("rate", [1, -0.1, float("nan")])
def test_an_impossible_rate_is_refused(rate):
    with pytest.raises(TagveilError, match="below 1"):
        owed_tags(holding({"Sports": 1}), replace(POLICY, rate=rate))


def test_a_decoy_must_be_allowed_and_of_use():
    aim = Aim(holding({"Sports": 20}), replace(POLICY, exclude=("Health",)))
    drafts = decoys({"Arts": 5}, {"Arts": 2, "Health": 1}, {"Sports": 1}, {})
    assert aim.acceptable(drafts).tolist() == [True, False, False, False]


def test_the_scarcest_category_that_has_pages_wastes_the_least():
    aim, supplied = Aim(holding({"Sports": 100, "Arts": 30}), POLICY), np.full(len(INDEX), True)
    waste = aim.waste(supplied)
    assert waste[INDEX["Computers"]] == 0 < waste[INDEX["Arts"]] < 1 < waste[INDEX["Sports"]]
    assert aim.waste(to_vector({"Arts": 1, "Sports": 1}) > 0)[INDEX["Arts"]] == 0
