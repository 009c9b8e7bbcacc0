import random
from collections import Counter
from dataclasses import replace

import pytest

from forgery.compose.habits import Habits, write_notes
from profiles.posts import Post
from profiles.spelling import compact, phrase
from tests.forgery.accounts import POLICY, account, posts


@pytest.fixture
def habits(categorise):
    return lambda real, policy=POLICY: Habits(account(categorise, real), policy)


def test_spellings_of_one_tag_are_one_word():
    assert {phrase(tag) for tag in ("web_design", "Web Design", "#web-design")} == {"web_design"}
    assert compact("WebDesign") == compact("web_design")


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


def test_models_have_the_users_mix_of_sizes(habits, categorise):
    own = habits(posts([["golf"], ["rugby"], ["tennis"], ["golf", "rugby"], [], ["toread"]]))
    sizes = Counter(len(own.model(rank / 100, categorise, random.Random(0)).tags) for rank in range(100))
    assert sizes == {1: 75, 2: 25}


def test_private_and_hidden_tags_are_not_shown_in_public(habits):
    real = [*posts([["golf", ".rugby"]]), *posts([["tennis"]], public=False)]
    assert set(habits(real).shown(public=True)) == {"golf"}
    assert set(habits(real).shown(public=False)) == {"golf", "tennis"}
    assert "tennis" not in habits(real, replace(POLICY, audience="public")).uses


@pytest.mark.parametrize("length", [40, 120, 300])
@pytest.mark.parametrize("summary", ["", "A long summary. " * 25])
def test_notes_are_about_as_long_as_the_users(length, summary):
    notes = write_notes(Post("", "Voyager", notes=summary), ["space"], length, random.Random(0))
    assert 0.7 * length <= len(notes) <= 1.25 * length


def test_a_user_without_notes_gets_none():
    assert write_notes(Post("", "Voyager", notes="A summary."), ["space"], 0, random.Random(0)) == ""


def test_signs_that_tell_languages_apart_are_kept(habits):
    assert len({phrase(tag) for tag in ("C", "C++", "C#")}) == 3
    assert habits([Post("u", tags=("C++",))]).spell("c", "plain", random.Random(0)) == "c"
