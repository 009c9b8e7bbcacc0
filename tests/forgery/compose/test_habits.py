import random
from collections import Counter

import pytest

from forgery.compose.habits import Habits
from profiles.posts import Post
from profiles.spelling import stem
from tests.forgery.accounts import POLICY, account, posts


@pytest.fixture
def habits(categorise):
    return lambda real, policy=POLICY: Habits(account(categorise, real), policy)


def test_spellings_of_one_tag_are_one_word():
    assert {stem(tag) for tag in ("web_design", "Web Designs", "#WebDesign")} == {"webdesign"}
    assert (stem("cities"), stem("movies")) == (stem("city"), stem("movie"))


@pytest.mark.parametrize(
    ("own", "spelt"),
    [
        ("road-racing", "art-history"),
        ("road racing", "art history"),
        ("road_racing", "art_history"),
        ("RoadRacing", "ArtHistory"),
        ("roadRacing", "artHistory"),
        ("cycling", "arthistory"),
        ("CYCLING", "ARTHISTORY"),
        ("#cycling", "#arthistory"),
    ],
)
def test_a_new_word_is_spelt_in_the_users_style(habits, own, spelt):
    assert habits(posts([[own]])).spell("art_history", own, random.Random(0)) == spelt


def test_a_word_keeps_the_spelling_that_the_account_has(habits):
    assert (
        habits(posts([["Art.History"]])).spell("art_history", "road-racing", random.Random(0))
        == "Art.History"
    )


def test_models_have_the_users_mix_of_sizes(habits):
    own = habits(posts([["golf"], ["rugby"], ["tennis"], ["golf", "rugby"], [], ["toread"]]))
    sizes = Counter(len(own.model(rank / 100).tags) for rank in range(100))
    assert sizes == {1: 80, 2: 20}


def test_private_and_marked_spellings_are_not_copied(habits):
    real = [*posts([["Golf", ".rugby", "chess!"]]), *posts([["Tennis"]], public=False)]
    assert list(habits(real).spellings.values()) == ["Golf"]


def test_signs_that_tell_languages_apart_are_kept(habits):
    assert len({stem(tag) for tag in ("C", "C++", "C#")}) == 3
    assert habits([Post("u", tags=("C++",))]).spell("c", "plain", random.Random(0)) == "c"
