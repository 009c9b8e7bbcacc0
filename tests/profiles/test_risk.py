import numpy as np
import pytest
from scipy.special import rel_entr

from profiles.categories import to_vector
from profiles.population import bundled_profile
from profiles.risk import leading_categories, risk_bits, risk_terms

UNIFORM = bundled_profile("uniform")


def test_terms_match_scipy_in_bits():
    counts, population = to_vector({"Arts": 30, "Computers": 5, "Health": 65}), bundled_profile("delicious")
    expected = rel_entr(counts / 100, population) / np.log(2)
    np.testing.assert_allclose(risk_terms(counts, population), expected)
    assert risk_bits(counts, population) == pytest.approx(expected.sum())


def test_the_extremes():
    assert risk_bits(to_vector({"Arts": 7}), UNIFORM) == pytest.approx(np.log2(13))
    assert risk_bits(1000 * UNIFORM, UNIFORM) == pytest.approx(0)
    assert risk_bits(to_vector({}), UNIFORM) == 0


def test_only_categories_that_matter_are_named():
    counts = to_vector({"Health": 60, "Arts": 30, "News": 9, "Games": 1})
    assert leading_categories(counts, UNIFORM) == ["Health", "Arts"]
    assert len(leading_categories(to_vector({"Arts": 1, "Home": 1, "News": 1, "Games": 1}), UNIFORM)) == 3
    assert leading_categories(UNIFORM, UNIFORM) == leading_categories(to_vector({}), UNIFORM) == []
