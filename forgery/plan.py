"""The one plan: the decoys that have been drafted, how many of them a policy posts, and every figure about that."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import tee

from forgery import timing
from forgery.account import Account, Decoy, End, Policy, Rest
from forgery.budget import Aim, owed_tags
from forgery.strategies import curing_rate
from profiles.posts import page_key

PAID = Rest("paid", "Done: one more decoy would pass your rate. More will follow as you save.")
WITHIN = Rest("threshold", "Done: your risk is within the threshold. More decoys will follow if it rises.")
TOO_FEW = Rest("threshold", "No decoy is needed yet: there are too few tags to judge your risk.")
NO_GAIN = Rest("no_gain", "Done: no further decoy would lower the risk.")
NO_PAGES = Rest(
    "no_pages",
    "Decoys are paused: no unused page fits the categories that are needed. They go on when the feeds have new "
    "items. `tagveil status` says what each feed supplied, and `decoys.feeds` in config.toml sets the list.",
)

SAMPLES = 5
_HIGHEST_RATE = 0.99


@dataclass(slots=True)
class Draft:
    """Finished decoys, in the order in which they go out. It holds for one audience, strategy and exclusions."""

    decoys: list[Decoy] = field(default_factory=list)
    ran_out: bool = False  # the pages gave no more

    def of_use(self, account: Account, aim: Aim) -> Iterator[Decoy]:
        """Those whose page is still free and that still do good. Each is added to `aim`."""
        for decoy in tuple(self.decoys):
            if page_key(decoy.post.url) not in account.taken and aim.acceptable(decoy.counts[None])[0]:
                aim.add(decoy.counts)
                yield decoy


@dataclass(frozen=True, slots=True)
class Cure:
    """The fewest further decoys that bring the risk within the threshold."""

    rate: float  # the lowest whole percentage that posts them all
    decoys: int
    days: float | None
    risk_bits: float


@dataclass(frozen=True, slots=True)
class Outlook:
    """What a policy has still to post, and where that ends."""

    decoys: int
    tags: int  # with a category
    days: float | None  # at a pace that is plausible for this user; None under a daily cap of 0
    risk_bits: float
    rate: float
    end: End
    cure: Cure | None  # None if the pages cannot reach the threshold
    lowest_bits: float  # as far as the draft goes
    languages: dict[str, int]
    samples: tuple[Decoy, ...] = field(repr=False)


def due(account: Account, policy: Policy, run: Iterator[Decoy]) -> Iterator[Decoy | Rest]:
    """The decoys of the run that the policy posts, and last of all why it stops there."""
    aim, owed = Aim(account, policy), owed_tags(account, policy)
    while True:
        if policy.goal_bits is not None and aim.is_within(policy.goal_bits):
            yield WITHIN if aim.risk <= policy.goal_bits else TOO_FEW
            return
        decoy = next(run, None) if owed else None
        if decoy is None and owed:
            yield NO_PAGES if aim.can_gain() else NO_GAIN
            return
        # A decoy is saved up for. Taking whatever the debt allows would make decoys shorter than real posts.
        if decoy is None or len(decoy.categories) > owed:
            yield PAID
            return
        owed -= len(decoy.categories)
        aim.add(decoy.counts)
        yield decoy


def outlook(account: Account, policy: Policy, run: Iterator[Decoy], threshold: float, now: float) -> Outlook:
    for_policy, for_cure = tee(run)
    *ahead, rest = due(account, policy, for_policy)
    assert isinstance(rest, Rest)
    decoys = [decoy for decoy in ahead if isinstance(decoy, Decoy)]
    aim = Aim(account, policy)
    for decoy in decoys:
        aim.add(decoy.counts)
    cure, lowest = _cure(account, policy, for_cure, threshold, now)
    return Outlook(
        decoys=len(decoys),
        tags=sum(len(decoy.categories) for decoy in decoys),
        days=timing.days_to_post(len(decoys), account, policy, now),
        risk_bits=aim.risk,
        rate=aim.rate,
        end=rest.reason,
        cure=cure,
        lowest_bits=min(lowest, aim.risk),
        languages=dict(Counter(decoy.language for decoy in decoys)),
        # From all along the plan, since its first decoys are all in the scarcest category.
        samples=tuple(decoys[:: max(1, len(decoys) // SAMPLES)][:SAMPLES]),
    )


def drafted_outlook(
    account: Account, policy: Policy, draft: Draft, threshold: float, now: float
) -> Outlook | None:
    """The figures, if the draft already goes far enough. It needs neither the pages nor the model."""
    fell_short = False

    def run() -> Iterator[Decoy]:
        nonlocal fell_short
        yield from draft.of_use(account, Aim(account, policy))
        fell_short = not draft.ran_out

    found = outlook(account, policy, run(), threshold, now)
    return None if fell_short else found


def _cure(
    account: Account, policy: Policy, run: Iterable[Decoy], threshold: float, now: float
) -> tuple[Cure | None, float]:
    """With the lowest risk on the way."""
    aim = Aim(account, policy)
    lowest, count, decoys = aim.risk, 0, iter(run)
    apparent = account.real_counts + account.decoy_counts
    # Where even an ideal mix falls short, drafting every page would only confirm it.
    if curing_rate(apparent, account.population, threshold, policy.strategy, policy.exclude) is None:
        return None, lowest
    while not aim.is_within(threshold):
        decoy = next(decoys, None)
        if decoy is None or aim.rate > _HIGHEST_RATE:
            return None, lowest
        aim.add(decoy.counts)
        lowest, count = min(lowest, aim.risk), count + 1
    rate = min(math.ceil(aim.rate * 100 - 1e-9) / 100, _HIGHEST_RATE)
    return Cure(rate, count, timing.days_to_post(count, account, policy, now), aim.risk), lowest
