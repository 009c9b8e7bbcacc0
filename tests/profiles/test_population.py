import numpy as np
import pytest

from profiles.categories import CATEGORIES, INDEX, to_vector
from profiles.errors import TagveilError
from profiles.population import (
    PRIOR_TAGS,
    bundled_names,
    bundled_profile,
    more_unusual_than,
    news_profile,
    population_profile,
)


def test_every_profile_is_a_distribution_without_zeros():
    assert set(bundled_names()) == {"delicious", "bibsonomy", "lastfm", "uniform"}
    for profile in (*map(bundled_profile, bundled_names()), news_profile()):
        assert profile.shape == (len(CATEGORIES),)
        assert profile.min() > 0
        assert profile.sum() == pytest.approx(1)


def test_each_crowd_has_its_known_leaning():
    assert CATEGORIES[bundled_profile("delicious").argmax()] == "Computers"
    assert CATEGORIES[bundled_profile("lastfm").argmax()] == "Arts"
    assert CATEGORIES[news_profile().argmax()] == "Society"
    assert np.ptp(bundled_profile("uniform")) == 0


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(TagveilError, match=r"'pinboard'.*delicious.*uniform"):
        bundled_profile("pinboard")


def test_seen_tags_outweigh_the_prior_in_time():
    prior = bundled_profile("delicious")
    np.testing.assert_allclose(population_profile("delicious", to_vector({})), prior)
    halfway = population_profile("delicious", to_vector({"Sports": PRIOR_TAGS}))
    assert halfway[INDEX["Sports"]] == pytest.approx((1 + prior[INDEX["Sports"]]) / 2)
    assert population_profile("delicious", to_vector({"Sports": 1e9})).min() > 0


def test_a_caller_cannot_change_a_bundled_profile():
    bundled_profile("delicious")[:] = 0
    assert bundled_profile("delicious").sum() == pytest.approx(1)


def test_more_risk_is_more_unusual():
    ranks = [more_unusual_than(bits) for bits in (0, 0.2, 0.4, 0.7, 1.5, 20)]
    assert ranks == sorted(set(ranks))
    assert (ranks[0], ranks[-1]) == (0, 1)
