"""Marks guesses against the truth, and traces accuracy against yield.

Yield is the number of guesses, right or wrong, over the number of real transactions that the attacker
did not know. Accuracy is the share of guesses that are right, and recall is their product.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.infer.public import Floats, Integers
from lab.intervals import ratio_interval

MOST_YIELD = 2.0  # where curves end
_POINTS = 30
_FEWEST_GUESSES = 10  # for a point on a curve


@dataclass(frozen=True, slots=True)
class Marked:
    """Guesses, surest first."""

    target: Integers
    item: Integers
    confidence: Floats
    right: NDArray[np.bool_]

    def only(self, chosen: NDArray[np.bool_] | Integers) -> "Marked":
        return Marked(self.target[chosen], self.item[chosen], self.confidence[chosen], self.right[chosen])

    def cuts(self) -> tuple[Integers, Integers]:
        """The guesses made, and those right, at each threshold. Equal confidences stay together."""
        made = np.flatnonzero(np.diff(self.confidence, append=-np.inf)) + 1
        return made, np.cumsum(self.right)[made - 1]


def mark(target: Integers, item: Integers, confidence: Floats, right: NDArray[np.bool_]) -> Marked:
    rounded = np.round(confidence, 9)
    return Marked(target, item, rounded, right).only(np.argsort(-rounded))


def curve(guesses: Marked, transactions: int) -> dict[str, list[float]]:
    made, right = guesses.cuts()
    shown = np.flatnonzero((made >= min(_FEWEST_GUESSES, transactions)) & (made <= MOST_YIELD * transactions))
    if len(shown) > _POINTS:
        wanted = np.linspace(np.sqrt(made[shown[0]]), np.sqrt(made[shown[-1]]), _POINTS) ** 2
        shown = np.unique(np.searchsorted(made, np.rint(wanted)))
    return {
        "yield": np.round(made[shown] / max(transactions, 1), 5).tolist(),
        "accuracy": np.round(right[shown] / made[shown], 5).tolist(),
    }


def kept_guesses(guesses: Marked, transactions: Floats) -> Marked:
    """The guesses above the threshold with the best F1 score.

    The threshold for one half of the targets is chosen on the other, so no guess helps to choose its own.
    """
    kept = np.zeros(len(guesses.target), dtype=np.bool_)
    for half in (0, 1):
        others = guesses.only(guesses.target % 2 != half)
        made, right = others.cuts()
        total, threshold = transactions[1 - half :: 2].sum(), 0.0
        if len(made):
            cut = made[np.argmax(right / (made + total))]
            if cut < made[-1]:
                threshold = others.confidence[cut - 1 : cut + 1].mean()
        kept |= (guesses.target % 2 == half) & (guesses.confidence >= threshold)
    return guesses.only(kept)


def summarise(guesses: Marked, transactions: Floats, site_items: int) -> dict[str, Any]:
    """`transactions` has each target's hidden count. Items from `site_items` up are starter pages."""
    kept, total = kept_guesses(guesses, transactions), max(float(transactions.sum()), 1.0)
    made = np.bincount(kept.target, minlength=len(transactions)).astype(np.float64)
    right = np.bincount(kept.target, kept.right, len(transactions)).astype(np.float64)
    row: dict[str, Any] = {"yield": float(made.sum()) / total}
    for name, bottom in (("accuracy", made), ("recall", transactions)):
        ends = (None if end is None else min(max(end, 0.0), 1.0) for end in ratio_interval(right, bottom))
        row |= zip((name, f"{name}_low", f"{name}_high"), ends, strict=True)
    all_made, all_right = guesses.cuts()
    informed = kept_guesses(guesses.only(guesses.item < site_items), transactions)
    return row | {
        "yield_at_90_accuracy": float(all_made[all_right * 10 >= all_made * 9].max(initial=0)) / total,
        "highest_recall": float(guesses.right.sum()) / total,
        "accuracy_knowing_starter_list": float(informed.right.mean()) if len(informed.right) else None,
        "guesses": int(made.sum()),
        "transactions": int(transactions.sum()),
    }
