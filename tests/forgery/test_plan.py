from dataclasses import replace

import pytest

from forgery.account import Page
from forgery.plan import Draft, drafted_outlook
from forgery.supply.screen import starter_pages
from profiles.posts import Post, page_key
from profiles.risk import risk_bits
from tests.forgery.accounts import POLICY, POPULATION, account, pay, sporty

REAL = sporty(20)
THRESHOLD = 3.5


def risk(categorise, real, decoys):
    after = account(categorise, real, decoys)
    return risk_bits(after.real_counts + after.decoy_counts, POPULATION)


@pytest.fixture
def look(controller, categorise):
    def look(policy=POLICY, draft=None, real=REAL, threshold=THRESHOLD):
        return controller.outlook(account(categorise, real), policy, draft or Draft(), threshold, 0)

    return look


@pytest.mark.parametrize("strategy", ["optimised", "uniform"])
@pytest.mark.parametrize("rate", [0.06, 0.3])
def test_what_was_drafted_is_what_goes_out_even_if_the_pages_change(
    look, controller, categorise, strategy, rate
):
    policy, draft = replace(POLICY, rate=rate, strategy=strategy), Draft()
    promised = look(policy, draft)
    controller.offer(starter_pages()[::2])
    decoys, rest = pay(controller, categorise, REAL, policy, draft=draft)
    assert (len(decoys), rest.reason) == (promised.decoys, promised.end)
    assert risk(categorise, REAL, decoys) == pytest.approx(promised.risk_bits)
    assert {sample.post for sample in promised.samples} <= set(decoys)


@pytest.mark.parametrize("threshold", [1.5, 2.5, 3.5])
def test_the_advised_rate_is_the_lowest_that_ends_within_the_threshold(
    look, controller, categorise, threshold
):
    draft = Draft()
    cure = look(draft=draft, threshold=threshold).cure
    lower, advised = (
        risk(categorise, REAL, pay(controller, categorise, REAL, replace(POLICY, rate=rate), draft=draft)[0])
        for rate in (cure.rate - 0.01, cure.rate)
    )
    assert advised <= threshold < lower


def test_auto_posts_the_fewest_that_reach_the_threshold_and_more_as_the_risk_rises(
    look, controller, categorise
):
    policy = replace(POLICY, rate=0.5, goal_bits=THRESHOLD)
    draft = Draft()
    fewest = look(draft=draft).cure.decoys
    decoys, rest = pay(controller, categorise, REAL, policy, draft=draft)
    assert (rest.reason, len(decoys)) == ("threshold", fewest)
    assert risk(categorise, REAL, decoys) <= THRESHOLD < risk(categorise, REAL, decoys[:-1])
    assert controller.next_decoy(account(categorise, sporty(30), decoys), policy, Draft()).post


def test_auto_stops_at_its_ceiling_and_waits_for_enough_tags(look):
    policy = replace(POLICY, rate=0.1, goal_bits=1.5)
    ahead = look(policy, threshold=1.5)
    assert ahead.end == "paid"
    assert ahead.rate <= 0.1 < ahead.cure.rate
    assert look(policy, real=sporty(10)).decoys == 0


def test_a_pool_that_cannot_reach_the_threshold_says_so(look, controller):
    controller.offer(
        Page(Post(f"https://example.net/{n}", "A new jazz album", ("music",)), "feed") for n in "ab"
    )
    ahead = look(threshold=0.7)
    assert (ahead.decoys, ahead.end, ahead.cure) == (2, "no_pages", None)
    assert ahead.lowest_bits == ahead.risk_bits > 0.7


def test_a_draft_gives_its_figures_without_the_model_as_far_as_it_goes(look, categorise):
    draft, now = Draft(), account(categorise, REAL)
    promised = look(draft=draft)
    assert drafted_outlook(now, POLICY, draft, THRESHOLD, 0) == promised
    assert drafted_outlook(now, replace(POLICY, rate=0.6), draft, THRESHOLD, 0) is None


def test_a_drafted_page_that_the_user_then_saves_is_passed_over(look, controller, categorise):
    draft = Draft()
    look(draft=draft)
    saved = draft.decoys[0].post.url
    decoys, _ = pay(controller, categorise, REAL, taken=[page_key(saved)], draft=draft)
    assert decoys
    assert saved not in {decoy.url for decoy in decoys}


def test_the_days_allow_for_the_daily_cap(look):
    none, slow = (look(replace(POLICY, daily_cap=cap)) for cap in (0, 2))
    assert (none.days, slow.days) == (None, slow.decoys / 2)
