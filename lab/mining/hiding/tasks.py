"""Runs hiding methods on a database, and measures each by mining its result again."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, ClassVar

from lab.mining import spmf
from lab.mining.database import (
    PATTERN_LIMIT,
    Database,
    Events,
    Itemset,
    Pattern,
    Row,
    total_utility,
    unit_profits,
)
from lab.mining.hiding import genetic, integer, itemsets, sequences
from lab.mining.hiding.loop import Edit
from lab.mining.hiding.metrics import side_effects, structure_similarity
from lab.mining.itemsets import mine_itemsets
from lab.mining.sequences import mine_sequences
from lab.mining.threshold import amount_of
from profiles.errors import TagveilError

type Progress = Callable[[int, int], None] | None


@dataclass(frozen=True, slots=True)
class Settings:
    reading: str | None = None  # "absolute" or "relative"; by default, the one the method is defined on
    repeat: bool = False  # lower again until the relative threshold holds too
    seed: int = 0
    seconds: float = integer.TIME_LIMIT
    evolution: genetic.Evolution = field(default_factory=genetic.Evolution)
    limit: int = PATTERN_LIMIT


@dataclass(slots=True)
class Outcome[R]:
    rows: list[R]
    edits: list[Edit] = field(default_factory=list)
    note: str = ""
    figures: dict[str, Any] = field(default_factory=dict)


class Task[R, P](ABC):
    """Rows of type R, and the patterns of type P to hide in them. None means every high pattern."""

    kind: ClassVar[str]
    methods: ClassVar[tuple[str, ...]]
    recommended: ClassVar[str]

    def __init__(
        self, rows: list[R], sensitive: Iterable[P] | None, threshold: int | Fraction, settings: Settings
    ) -> None:
        self.rows, self.settings = rows, settings
        self.deadline = 0.0  # of the current run, repeats included
        self.total = total_utility(self.events(rows))
        if not self.total:
            raise TagveilError("Every utility in the data is 0, so there is nothing to hide.")
        self.min_utility = amount_of(threshold, self.total)
        self.share = threshold if isinstance(threshold, Fraction) else Fraction(threshold, self.total)
        self.profits = unit_profits(self.events(rows))
        self.high = self.mine(rows, self.min_utility)
        self.sensitive = list(dict.fromkeys(self.high if sensitive is None else sensitive))

    @abstractmethod
    def events(self, rows: Sequence[R]) -> Iterable[Row]: ...

    @abstractmethod
    def shape(self, row: R) -> Hashable:
        """The row without its utilities."""

    @abstractmethod
    def line(self, row: R) -> str: ...

    @abstractmethod
    def mine(self, rows: Sequence[R], min_utility: int) -> dict[P, int]: ...

    @abstractmethod
    def apply(
        self, method: str, rows: Sequence[R], high: Mapping[P, int], min_utility: int, progress: Progress
    ) -> Outcome[R]: ...

    def exposed(self, high: Mapping[P, int]) -> list[P]:
        return [pattern for pattern in self.sensitive if pattern in high]

    def relative_threshold(self, rows: Sequence[R]) -> int:
        return amount_of(self.share, total_utility(self.events(rows)))

    def run(self, method: str, progress: Progress = None) -> Outcome[R]:
        evolved = method in genetic.METHODS
        reading = self.settings.reading or ("relative" if evolved or self.settings.repeat else "absolute")
        outcome, seconds = Outcome(self.rows), 0.0
        self.deadline = time.monotonic() + self.settings.seconds
        threshold, high = self.min_utility, self.high
        while self.exposed(high):
            started = time.process_time()
            step = self.apply(method, outcome.rows, high, threshold, progress)
            seconds += time.process_time() - started
            outcome = Outcome(step.rows, outcome.edits + step.edits, step.note or outcome.note)
            if reading == "relative":
                threshold = self.relative_threshold(outcome.rows)
            high = self.mine(outcome.rows, threshold)
            if evolved or not self.settings.repeat:
                break
        effects = side_effects(self.high, high, self.sensitive)
        kept = total_utility(self.events(outcome.rows))
        outcome.figures = {
            "method": method,
            "threshold": reading,
            "min_utility": threshold,
            "hf": effects.hf,
            "mc": effects.mc,
            "ac": effects.ac,
            "hf_count": len(effects.failed),
            "mc_count": len(effects.missing),
            "ac_count": len(effects.artificial),
            "dss": structure_similarity(map(self.shape, self.rows), map(self.shape, outcome.rows)),
            "dus": kept / self.total,
            "ius": effects.ius,
            "utility_change": kept - self.total,
            "cpu_seconds": round(seconds, 3),
            "note": outcome.note,
        }
        return outcome


class ItemsetTask(Task[Row, Itemset]):
    kind = "itemsets"
    methods = (*itemsets.CHOICES, "ilp", *genetic.METHODS)
    recommended = "ilp"

    def events(self, rows: Sequence[Row]) -> Iterable[Row]:
        return rows

    def shape(self, row: Row) -> Hashable:
        return frozenset(row)

    def line(self, row: Row) -> str:
        return spmf.row_line(row)

    def mine(self, rows: Sequence[Row], min_utility: int) -> dict[Itemset, int]:
        return mine_itemsets(Database.from_rows(rows), min_utility, limit=self.settings.limit)

    def apply(
        self,
        method: str,
        rows: Sequence[Row],
        high: Mapping[Itemset, int],
        min_utility: int,
        progress: Progress,
    ) -> Outcome[Row]:
        exposed, settings = self.exposed(high), self.settings
        if method in genetic.METHODS:
            problem = genetic.Problem(rows, exposed, high, self.share, settings.limit)
            return Outcome(
                genetic.hide_genetically(
                    problem, method, settings.evolution, seed=settings.seed, progress=progress
                )
            )
        if method in itemsets.CHOICES:
            lowered = itemsets.hide_itemsets(
                rows, exposed, min_utility, method, profits=self.profits, progress=progress
            )
            return Outcome(lowered.rows, lowered.edits)
        lowered, finished = integer.hide_by_integer_programming(
            rows,
            exposed,
            high,
            min_utility,
            profits=self.profits,
            seed=settings.seed,
            seconds=self.deadline - time.monotonic(),
            progress=progress,
        )
        note = "" if finished else "This is the best answer found within --time-limit."
        return Outcome(lowered.rows, lowered.edits, note)


class SequenceTask(Task[Events, Pattern]):
    kind = "sequences"
    methods = sequences.METHODS
    recommended = "mspcf"

    def events(self, rows: Sequence[Events]) -> Iterable[Row]:
        return (event for row in rows for event in row)

    def shape(self, row: Events) -> Hashable:
        return tuple(map(frozenset, row))

    def line(self, row: Events) -> str:
        return spmf.sequence_line(row)

    def mine(self, rows: Sequence[Events], min_utility: int) -> dict[Pattern, int]:
        return mine_sequences(rows, min_utility, limit=self.settings.limit)

    def apply(
        self,
        method: str,
        rows: Sequence[Events],
        high: Mapping[Pattern, int],
        min_utility: int,
        progress: Progress,
    ) -> Outcome[Events]:
        exposed = {pattern: high[pattern] for pattern in self.exposed(high)}
        return Outcome(
            *sequences.hide_sequences(
                rows, exposed, min_utility, method, profits=self.profits, progress=progress
            )
        )


def choose_methods(names: Iterable[str], task: type[Task[Any, Any]], *, single: bool) -> list[str]:
    """With no names: the recommended method if `single`, or else all but the slow genetic ones."""
    chosen = [name for text in names for name in text.lower().replace(",", " ").split()]
    if "all" in chosen:
        return list(task.methods)
    for name in chosen:
        if name not in task.methods:
            raise TagveilError(
                f"{name!r} is not a method for {task.kind}. Choose from {', '.join(task.methods)}, or all."
            )
    quick = [name for name in task.methods if name not in genetic.METHODS]
    return list(dict.fromkeys(chosen)) or ([task.recommended] if single else quick)
