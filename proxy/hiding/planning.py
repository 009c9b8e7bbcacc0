"""What hiding does to the risk that visitors see, alone and with decoys."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from forgery import hiding
from profiles.categories import CATEGORIES, Vector
from profiles.risk import ENOUGH_TAGS, risk_bits
from proxy.config.settings import Settings
from proxy.hiding.choosing import Copies
from proxy.mirror.risk import standing
from proxy.store import counts
from proxy.store.database import Transaction


@dataclass(frozen=True)
class PublicView:
    urls: list[str]
    table: hiding.Table  # the category counts of each URL's public copies
    decoys: Vector
    population: Vector

    @classmethod
    def read(cls, tx: Transaction, settings: Settings, copies: Copies) -> Self:
        columns = {tag: CATEGORIES.index(c) for tag, c, _ in counts.tags_in_use(tx, "real", "public") if c}
        urls = [url for url, each in copies.items() if any(copy.post.public for copy in each)]
        cells = [
            row * len(CATEGORIES) + columns[tag]
            for row, url in enumerate(urls)
            for copy in copies[url]
            for tag in copy.post.tags_seen_by("public", tx.hidden_prefix)
            if tag in columns
        ]
        filled = np.bincount(np.array(cells, np.intp), minlength=len(urls) * len(CATEGORIES))
        table = filled.reshape(-1, len(CATEGORIES)).astype(np.float64)
        decoys = counts.totals(tx, "decoy", "public").categories
        return cls(urls, table, decoys, standing(tx, settings).population)

    def without(self, urls: Collection[str]) -> Self:
        kept = [number for number, url in enumerate(self.urls) if url not in urls]
        return type(self)([self.urls[each] for each in kept], self.table[kept], self.decoys, self.population)

    @property
    def real(self) -> Vector:
        return np.asarray(self.table.sum(axis=0))

    @property
    def too_few(self) -> bool:
        return bool(self.real.sum() < ENOUGH_TAGS)

    @property
    def bits(self) -> float:
        return risk_bits(self.real + self.decoys, self.population)

    def cure(self, threshold: float, spared: Collection[str] = ()) -> tuple[dict[str, str], str]:
        """The fewest bookmarks to hide, each with why, and what the user should know of that plan."""
        if self.too_few:
            return {}, f"Visitors see fewer than {ENOUGH_TAGS} of your tags, too few for a risk figure."
        if self.bits <= threshold:
            return (
                {},
                f"What visitors see is at {self.bits:.2f} bits, within your threshold of {threshold:g}.",
            )
        free = self.without(spared)
        staying = self.real - free.real
        keep_tags = max(1, ENOUGH_TAGS - int(staying.sum()))
        plan = hiding.to_threshold(
            free.table, self.decoys + staying, self.population, threshold, keep_tags=keep_tags
        )
        if plan.risk_bits > threshold:
            return {}, (
                f"No choice of bookmarks was found that brings the risk under {threshold:g} bits and leaves "
                f"{ENOUGH_TAGS} tags in view. Hiding {len(plan.hidden):,} of {len(self.urls):,} would reach "
                f"{plan.risk_bits:.2f}. Decoys can add the interests that are missing."
            )
        excess = self.real / self.real.sum() / self.population
        why = {
            free.urls[row]: f"it adds to {CATEGORIES[int(np.argmax(excess * (free.table[row] > 0)))]}"
            for row in plan.hidden
        }
        notice = "These are chosen for their categories, and need not be sensitive. New saves can raise the risk again."
        if (filtered := risk_bits(plan.counts + staying, self.population)) > threshold:
            notice += (
                f" It counts on your decoys: someone who filters them out would see {filtered:.2f} bits."
            )
        return why, notice


def before_and_after(tx: Transaction, settings: Settings, hidden: Copies) -> tuple[float, float] | None:
    """The risk that visitors see now, and without these. None if that would leave too few tags."""
    going, real = PublicView.read(tx, settings, hidden), counts.totals(tx, "real", "public").categories
    left = real - going.real
    if left.sum() < ENOUGH_TAGS:
        return None
    return risk_bits(real + going.decoys, going.population), risk_bits(left + going.decoys, going.population)
