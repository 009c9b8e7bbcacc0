"""When decoys go out: at the user's own gaps, and no more in a day than the user might save."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from forgery.account import Account, Policy
from profiles.posts import Post

HOUR = 3600.0
DAY = 86400.0
SHORTEST_GAP = 5.0
LEAST_PACE = 5

# Stand in for the gaps of a user who has shown few of their own.
_USUAL_GAPS = (70.0, 130.0, 240.0, 420.0, 780.0, 1500.0)


def _times(posts: Sequence[Post], now: float) -> list[float]:
    return sorted(post.saved_at for post in posts if post.saved_at is not None and post.saved_at <= now)


def daily_pace(account: Account, policy: Policy, now: float) -> int:
    """The most decoys in a day: as many as the user saves on a busy day."""
    days = sorted(Counter(time // DAY for time in _times(account.real, now)).values())
    busy = days[int(0.9 * len(days))] if days else 0
    return min(policy.daily_cap, max(LEAST_PACE, math.ceil(busy * max(1, policy.rate / (1 - policy.rate)))))


def days_to_post(posts: int, account: Account, policy: Policy, now: float) -> float:
    return posts / max(1, daily_pace(account, policy, now))


def next_time(account: Account, policy: Policy, now: float, rng: random.Random) -> float:
    real = _times(account.real, now)
    gaps = [later - earlier for earlier, later in pairwise(real)]
    short = [gap for gap in gaps if SHORTEST_GAP <= gap < 0.8 * HOUR]
    gap = rng.choice([*short, *_USUAL_GAPS]) * rng.uniform(0.8, 1.25)
    today = [time for time in _times(account.decoys, now) if time > now - DAY]
    pace = max(1, daily_pace(account, policy, now))
    return (today[-pace] + DAY if len(today) >= pace else now) + gap
