"""Runs the attacks with no defence, with decoys, and under each of the operator's options."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np

from lab.infer.decoys import Forger
from lab.infer.public import Floats, Integers, entries
from lab.infer.scoring import curve, summarise
from lab.infer.site import Record, Rules
from lab.infer.timeline import Timeline
from lab.infer.trial import Outcome, run_trial

# By an item's number of users when the watch begins: name, least, and the next band's least.
BANDS = (("0 to 2 users", 0, 3), ("3 to 9 users", 3, 10), ("10 or more users", 10, np.inf))


@dataclass(frozen=True, slots=True)
class Defences:
    rates: Sequence[float] = (0.1, 0.2, 0.4)
    short_lists: int = 10
    slow_updates: int = 4
    rare_items: int = 5
    chunks: int = 3


@dataclass(slots=True)
class _Findings:
    timeline: Timeline
    popularity: Floats
    rows: list[dict[str, Any]] = field(default_factory=list)
    curves: list[dict[str, Any]] = field(default_factory=list)

    def add(self, outcome: Outcome, defence: str, setting: float | None) -> None:
        targets, site_items = len(self.timeline.targets), len(self.timeline.items)
        dossier, item, _ = entries(outcome.hidden)
        for level, known in enumerate(self.timeline.known):
            label = {"attack": outcome.attack, "defence": defence, "setting": setting, "known": known}
            guesses = outcome.guesses.only(outcome.guesses.target // targets == level)
            guesses = replace(guesses, target=guesses.target % targets)
            here = dossier // targets == level
            hidden = np.bincount(dossier[here] % targets, minlength=targets).astype(np.float64)
            self.rows.append(label | summarise(guesses, hidden, site_items))
            self.curves.append(label | {"popularity": "all"} | curve(guesses, int(here.sum())))
            if known != self.timeline.known[-1]:
                continue
            for name, least, end in BANDS:
                band = (self.popularity >= least) & (self.popularity < end)
                points = curve(guesses.only(band[guesses.item]), int(band[item[here]].sum()))
                self.curves.append(label | {"popularity": name} | points)


def run(
    timeline: Timeline,
    forger: Forger | None,
    *,
    rules: Rules,
    defences: Defences,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Without a forger, the decoy defence is left out."""
    real, targets = timeline.record, timeline.targets
    dossiers = list(_dossiers(timeline, np.random.default_rng([seed, 1])))
    owners = np.tile(targets, len(timeline.known))
    rates = defences.rates if forger else ()
    options: list[tuple[str, float | None, Rules]] = [
        ("none", None, rules),
        *(("decoys", rate, rules) for rate in rates),
        ("short_lists", defences.short_lists, replace(rules, list_length=defences.short_lists)),
        ("slow_updates", defences.slow_updates, replace(rules, update_every=defences.slow_updates)),
        ("rare_items", defences.rare_items, replace(rules, least_users=defences.rare_items)),
        ("chunks", defences.chunks, replace(rules, chunks=defences.chunks)),
    ]
    updates = sum(len(range(0, real.periods, own.update_every)) + own.chunks - 1 for *_, own in options)
    done = count(1)

    def step(weight: int = 5) -> None:
        for _ in range(weight):
            progress(next(done), 5 * updates + len(rates) * len(targets))

    findings, decoy_counts = _Findings(timeline, np.zeros(0)), []
    for defence, setting, own_rules in options:
        posted = real
        if forger and defence == "decoys":
            decoys = []
            for own in forger.decoys(setting or 0.0):
                decoys.append(own)
                step(1)
            posted = forger.with_decoys(decoys)
            decoy_counts.append({"rate": setting} | _count_decoys(timeline, posted))
        findings.popularity = np.bincount(real.item, real.period < 0, posted.shape[1]).astype(np.float64)
        for outcome in run_trial(real, posted, own_rules, owners, dossiers, seed=seed, step=step):
            findings.add(outcome, defence, setting)
    return {
        "seed": seed,
        "site": asdict(rules) | {"users": len(np.unique(real.user)), "items": len(np.unique(real.item))},
        "watch": {
            "period": timeline.period,
            "periods": real.periods,
            "from": timeline.first_day(0),
            "until": timeline.first_day(real.periods),
            "transactions": int(np.sum(real.period >= 0)),
            "targets": len(targets),
            "target_transactions": _added_by_targets(timeline),
        },
        "known": list(timeline.known),
        "decoys": decoy_counts,
        "rows": findings.rows,
        "curves": findings.curves,
    }


def _dossiers(timeline: Timeline, random: np.random.Generator) -> Iterator[Integers]:
    """Random real items of each target, some perhaps not yet added. Larger amounts include the smaller."""
    record = timeline.record
    shuffled = [random.permutation(np.sort(record.item[record.user == user])) for user in timeline.targets]
    return (items[:known] for known in timeline.known for items in shuffled)


def _added_by_targets(timeline: Timeline) -> int:
    return int(np.sum((timeline.record.period >= 0) & np.isin(timeline.record.user, timeline.targets)))


def _count_decoys(timeline: Timeline, posted: Record) -> dict[str, float]:
    decoys = slice(len(timeline.record.item), None)
    items = posted.item[decoys][posted.period[decoys] >= 0]
    return {
        "posted": len(items),
        "starter_pages": int(np.sum(items >= len(timeline.items))),
        "share_of_additions": len(items) / (len(items) + _added_by_targets(timeline)),
    }
