import pytest

from profiles.categories import CATEGORIES, category_named, shares, to_mapping, to_vector
from profiles.errors import TagveilError


def test_a_category_may_be_typed_in_any_case():
    assert category_named(" hEALTH ") == "Health"
    with pytest.raises(TagveilError, match=r"'Cooking'.*Arts.*Sports"):
        category_named("Cooking")


def test_counts_become_shares_by_name():
    mapping = to_mapping(shares(to_vector({"Sports": 3, "Arts": 1})))
    assert mapping == dict.fromkeys(CATEGORIES, 0) | {"Arts": 0.25, "Sports": 0.75}


def test_no_counts_give_no_shares():
    assert shares(to_vector({})).tolist() == [0] * len(CATEGORIES)
