from dataclasses import replace

import numpy as np
import pytest

from profiles.matters import gists, kinds
from profiles.matters.account import Account
from profiles.matters.evidence import Evidence, Question
from profiles.matters.reading import read_question
from profiles.matters.review import Margin, Review, apportion
from profiles.matters.terms import terms_in
from profiles.posts import Post
from tests.support.matters import ASTHMA, ORDINARY, YORK, clue_urls

OTHERS = [post.url for post in ORDINARY]


@pytest.fixture
def review(items, embed):
    def make(words, about=(), unrelated=(), more=()):
        answers = dict.fromkeys(unrelated, False) | dict.fromkeys(about, True)
        question = read_question(words, embed) if words else Question()
        return Review(Account([*items, *more]), replace(question, answers=answers))

    return make


@pytest.mark.parametrize("words", [ASTHMA, "mon asthme", "моя астма", "私の喘息"])
def test_the_first_round_has_the_clues_whatever_the_language(review, words):
    assert len(clue_urls(ASTHMA).intersection(review(words).likeliest())) >= 4


def test_with_no_matter_the_personal_ones_come_first(review):
    assert len((clue_urls(ASTHMA) | clue_urls(YORK)).intersection(review("").likeliest())) >= 5


def test_a_tick_leads_to_a_name_that_the_model_does_not_know(review, read):
    more = read(
        Post("https://a.example/1", "Zorvex for asthma"), Post("https://b.example/2", "Zorvex coupon")
    )
    before, after = review(ASTHMA, more=more), review(ASTHMA, about=[more[0].url], more=more)
    assert after.scores[-1] - np.median(after.scores) > before.scores[-1] - np.median(before.scores) + 1
    assert "ticked" in after.whys([more[1].url])[more[1].url]


def test_one_sentence_does_not_drown_in_a_long_post(review, read):
    chat = "What a week in the garden. The roses are finally out. We ate our first strawberries. " * 4
    [post] = read(Post("https://toots.example/1", f"{chat}I was wheezing and could not breathe all night."))
    assert post.url in review(ASTHMA, more=[post]).likeliest(6)


def test_a_town_is_found_inside_a_run_together_host(review, read):
    [cinema] = read(Post("https://ripontownpictures.example/", "What's on"))
    assert review("that I live in Ripon", more=[cinema]).whys([cinema.url]) == {
        cinema.url: "it has some of your words"
    }


def test_one_sitting_counts_and_an_import_hardly_does(items):
    def evidence(together):
        dated = [item._replace(saved_at=0 if n < together else n * 1e6) for n, item in enumerate(items)]
        return Evidence(Account(dated), Question(answers={items[0].url: True})).same_sitting

    assert evidence(2)[1] > 3 * evidence(40)[1] > evidence(2)[2] == 0


def test_a_round_has_no_private_answered_or_repeated_bookmark(review, read):
    private, twice = read(
        Post("https://a.example/", "Asthma", public=False), Post(min(clue_urls(ASTHMA)), "Asthma")
    )
    shown = review(ASTHMA, unrelated=[max(clue_urls(ASTHMA))], more=[private, twice]).likeliest(100)
    assert sorted(shown) == sorted({*OTHERS, *clue_urls(YORK), *clue_urls(ASTHMA)} - {max(clue_urls(ASTHMA))})


def test_it_is_worth_going_on_until_two_rounds_bring_nothing(review):
    assert review(ASTHMA, unrelated=OTHERS[:19]).worth_going_on
    assert not review(ASTHMA, unrelated=OTHERS[:20]).worth_going_on
    assert review(ASTHMA, unrelated=OTHERS[:20], about=[min(clue_urls(ASTHMA))]).worth_going_on
    assert not review(ASTHMA, unrelated=[*OTHERS, *clue_urls(YORK)], about=clue_urls(ASTHMA)).worth_going_on


def test_one_passed_over_for_another_matter_is_shown_sooner(review):
    first = review(ASTHMA)
    tenth, eleventh = first.likeliest(11)[-2:]
    shown = Review(
        first.account, replace(first.question, elsewhere={eleventh: False, tenth: True})
    ).likeliest()
    assert (eleventh in shown, tenth in shown) == (True, False)


def test_the_margin_is_a_share_of_the_rest_and_spares_what_was_passed_over(review):
    ticked, spared, naming_it, *_ = sorted(clue_urls(ASTHMA))
    margin = Margin([review(ASTHMA, about=[ticked], unrelated=[spared]), review(YORK)])
    assert (margin.ticked, margin.rest, margin.urls(0)) == ([ticked], 43, [])
    assert len(margin.urls(0.2)) == 8
    assert clue_urls(YORK) <= set(margin.urls(0.2))
    assert naming_it in margin.urls(0.2)
    assert margin.urls(1)[:8] == margin.urls(0.2)
    assert {ticked, spared}.isdisjoint(margin.urls(1))


def test_each_matter_claims_its_own_clues_even_from_another_matters_margin(review):
    ticked = min(clue_urls(YORK))
    [share] = apportion([review(YORK, about=[ticked])], [ticked, *OTHERS[:3]], [*clue_urls(YORK), OTHERS[9]])
    assert share == {*clue_urls(YORK), *OTHERS[:3]}


@pytest.mark.parametrize("size", [0, 1, 2])
def test_an_account_may_be_tiny(items, embed, size):
    for question in (Question(), read_question(ASTHMA, embed)):
        review = Review(Account(items[:size]), question)
        assert len(review.whys(review.likeliest())) == len(Margin([review]).urls(1)) == size


def test_terms_ignore_endings_accents_and_small_words_and_need_no_spaces():
    assert terms_in("the Séizures") == terms_in("seizure") != set()
    assert terms_in("喘息") < terms_in("小児喘息の治療")


def test_the_kinds_were_built_from_their_phrases_by_this_model(embed):
    phrases = [phrase for line in kinds.phrases() for phrase in line]
    stored = np.load(kinds.FILE) * gists.STEP
    assert len(stored) == len(phrases)
    assert (stored[::20] * embed(phrases[::20])).sum(axis=1).min() > 0.99
