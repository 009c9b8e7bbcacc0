import math
import random
from dataclasses import replace

import numpy as np
import pytest

from forgery.account import Account
from forgery.timing import DAY, HOUR, SHORTEST_GAP, days_to_post, next_time
from profiles.categories import to_vector
from profiles.posts import Post
from tests.forgery.accounts import POLICY, POPULATION

START = 20_000 * DAY


def sittings(gap, days=40, saves=5):
    """Saves `gap` apart, from 19:00 each day."""
    return [START + day * DAY + 19 * HOUR + save * gap for day in range(days) for save in range(saves)]


def owing(posts, real, decoys=(), login=HOUR):
    real, decoys = ([Post("", tags=("golf",), saved_at=time) for time in times] for times in (real, decoys))
    return Account(to_vector({"Sports": 4 * posts}), to_vector({}), POPULATION, real, decoys, set(), login)


def waits(account, now, policy=POLICY):
    rng = random.Random(0)
    return np.array([next_time(account, policy, now, rng) - now for _ in range(200)])


@pytest.mark.parametrize("gap", [20, 240, 1800])
def test_waits_follow_the_users_own_gaps_without_copying_them(gap):
    real = sittings(gap)
    own = waits(owing(5, real, [START]), real[-1])
    own = own[own < HOUR]
    assert np.mean(np.abs(own / gap - 1) < 0.25) > 0.7
    assert gap not in own


def test_a_small_debt_does_not_fire_after_each_save():
    real = sittings(240)
    small, large = (np.mean(waits(owing(posts, real, [START]), real[-1]) < HOUR) for posts in (1, 10))
    assert 0 < small < 0.75 < large


def test_an_import_is_not_copied_as_a_burst():
    real = [START + second // 10 for second in range(300)]
    assert np.median(own := waits(owing(75, real, [START]), real[-1])) > 60
    assert own.min() >= SHORTEST_GAP


def test_decoys_on_other_days_keep_the_users_hours():
    real = sittings(240, saves=1)
    own = waits(owing(2, real, [START], login=math.inf), real[-1])
    hours = (real[-1] + own[own > 2 * HOUR]) % DAY / HOUR
    assert len(hours) > 100
    assert np.mean(np.abs(hours - 19) < 2) > 0.9


@pytest.mark.parametrize(("cap", "most"), [(3, 3), (50, 10)])
def test_a_backlog_keeps_to_the_users_pace_and_the_daily_cap(cap, most):
    real, decoys, rng = sittings(240), [], random.Random(0)
    for _ in range(40):
        now = (decoys or real)[-1]
        decoys.append(next_time(owing(500, real, decoys, math.inf), replace(POLICY, daily_cap=cap), now, rng))
    assert max(sum(start <= time < start + DAY for time in decoys) for start in decoys) == most


@pytest.mark.parametrize("real", [[], [None, None], [START + DAY], [0.0]])
@pytest.mark.parametrize("decoys", [[], [None], [START - 10]])
def test_missing_and_wrong_dates_still_give_a_time_ahead(real, decoys):
    own = waits(owing(5, real, decoys), START)
    assert (own >= SHORTEST_GAP).all()
    assert np.isfinite(own).all()


def test_a_backlog_takes_longer_for_a_rare_visitor():
    daily = sittings(240, saves=1)
    often, seldom = (days_to_post(60, owing(60, real), POLICY, daily[-1]) for real in (daily, daily[::7]))
    assert 5 < seldom / often < 8
