"""When decoys go out: at the user's own gaps and hours, and no more in a day than the user might save.

After each save or decoy, a gap is drawn from those between the user's own saves. A real save that
comes sooner cancels it. So decoys and real posts are spaced alike, as far as the login allows.
"""

import math
import random
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from forgery.account import MOST_TAGS, Account, Policy
from forgery.budget import owed_tags
from profiles.posts import Post

HOUR = 3600.0
DAY = 86400.0

# Saves closer together than this came from an import or a script, and copying them would be a burst.
SHORTEST_GAP = 5.0
# A longer gap ends a sitting.
SITTING_GAP = 0.9 * HOUR
# After a longer gap, the time of day matters more than the gap.
SAME_WAKING_DAY = 6 * HOUR
LONGEST_GAP = 60 * DAY
LEAST_PACE = 10

# With this many posts owed, any save may be followed by a decoy; with fewer, only some are.
BEHIND = 1.5
# With this many, a sitting of decoys runs on to the day's pace, and the next begins within a day.
BACKLOG = 20

# These count as the user's own, and so matter only until they have shown some.
_USUAL_GAPS = (70.0, 160.0, 330.0, 700.0, 1500.0)


def next_time(account: Account, policy: Policy, now: float, rng: random.Random) -> float:
    real, decoys = _times(account.real, now), _times(account.decoys, now)
    gaps = _gaps(real)
    in_sitting = [gap for gap in gaps if gap < SITTING_GAP]
    soon = min(_blurred(rng.choice(in_sitting), rng), SITTING_GAP)
    if not decoys:
        return now + soon
    pace = max(1, _daily_pace(real, policy))
    if len(decoys) >= pace and decoys[-pace] > now - DAY:
        return _at_usual_time(decoys[-pace] + DAY + soon, real, rng)

    owed = owed_tags(account, policy) / tags_per_decoy(account, policy)
    after_decoy = decoys[-1] >= max([now - SITTING_GAP, *real[-1:]])
    if after_decoy and rng.random() < max(len(in_sitting) / len(gaps), (owed / BACKLOG) ** 2):
        return now + soon
    reach = min(account.login_seconds, DAY if owed >= BACKLOG else LONGEST_GAP)
    if reach <= DAY and rng.random() > owed / BEHIND:
        return _at_usual_time(now + reach + soon, real, rng)
    # A long gap is more often cut short by a real save, so it is drawn more often to make up.
    weights = [(gap <= max(reach, gaps[0])) / (1.02 - rank / len(gaps)) for rank, gap in enumerate(gaps)]
    gap = _blurred(rng.choices(gaps, weights)[0], rng)
    if gap < SAME_WAKING_DAY:
        return now + gap
    return _at_usual_time(now + max(SITTING_GAP, gap - DAY / 2), real, rng)


def days_to_post(posts: int, account: Account, policy: Policy, now: float) -> float | None:
    """Roughly how long they take, if the user goes on visiting as they have been saving. None is never."""
    if not policy.daily_cap:
        return None
    real = _times(account.real, now)
    per_day = float(max(1, _daily_pace(real, policy)))
    if account.login_seconds < DAY:
        in_sitting = [gap for gap in _gaps(real) if gap < SITTING_GAP]
        per_day = min(per_day, account.login_seconds * len(in_sitting) / sum(in_sitting))
    if real:
        recent = [time for time in real if time > real[-1] - 90 * DAY]
        per_day *= len({time // DAY for time in recent}) / (recent[-1] // DAY - recent[0] // DAY + 1)
    return posts / per_day


def tags_per_decoy(account: Account, policy: Policy) -> float:
    """Going by this account's decoys and, until it has some, by the posts that they will take after."""
    posts = account.decoys if len(account.decoys) >= LEAST_PACE else account.real
    sizes = [
        min(len(post.tags), MOST_TAGS) for post in posts if post.tags and post.visible_to(policy.audience)
    ]
    return sum(sizes) / len(sizes) if sizes else 3.0


def _times(posts: Sequence[Post], now: float) -> list[float]:
    # A site's clock may run a little ahead of ours.
    return sorted(min(post.saved_at, now) for post in posts if post.saved_at is not None)


def _gaps(times: Sequence[float]) -> list[float]:
    own = (later - earlier for earlier, later in pairwise(times))
    return sorted([*_USUAL_GAPS, *(gap for gap in own if gap >= SHORTEST_GAP)])


def _daily_pace(real: Sequence[float], policy: Policy) -> int:
    """The most decoys in a day: as many as the user saves on a busy day, imports aside."""
    by_hand = (later for earlier, later in pairwise([-math.inf, *real]) if later - earlier >= SHORTEST_GAP)
    days = sorted(Counter(time // DAY for time in by_hand).values())
    busy = max(LEAST_PACE, days[int(0.9 * len(days))] if days else 0)
    return min(policy.daily_cap, math.ceil(busy * max(1, policy.rate / (1 - policy.rate))))


def _blurred(gap: float, rng: random.Random) -> float:
    """An exact copy of one of the user's gaps would mark the decoy."""
    return max(SHORTEST_GAP, gap * rng.uniform(0.8, 1.2))


def _at_usual_time(earliest: float, real: Sequence[float], rng: random.Random) -> float:
    """From `earliest`, the next time of day like one of the user's, on a weekday that they use."""
    if not real:
        return earliest
    time = earliest + (rng.choice(real) + rng.gauss(0, HOUR / 2) - earliest) % DAY
    weekdays = Counter(day % 7 for day in {saved // DAY for saved in real})
    while rng.random() > (weekdays[time // DAY % 7] + 2) / (sum(weekdays.values()) / 7 + 2):
        time += DAY
    return time
