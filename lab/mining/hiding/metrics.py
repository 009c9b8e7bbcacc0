"""What hiding achieved and what it cost, from the patterns mined before and after."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SideEffects[P]:
    failed: list[P]  # sensitive, and still high
    missing: list[P]  # not sensitive, and no longer high
    artificial: list[P]  # high only now
    hf: float  # of the sensitive patterns
    mc: float  # of the other high patterns
    ac: float  # likewise
    ius: float  # utility of all high patterns, after over before


def side_effects[P](
    before: Mapping[P, int], after: Mapping[P, int], sensitive: Collection[P]
) -> SideEffects[P]:
    """`before` and `after` map the high patterns to their utilities."""
    secret = set(sensitive)
    others = [pattern for pattern in before if pattern not in secret]
    failed = [pattern for pattern in after if pattern in secret]
    missing = [pattern for pattern in others if pattern not in after]
    artificial = [pattern for pattern in after if pattern not in before]
    return SideEffects(
        failed,
        missing,
        artificial,
        hf=len(failed) / max(len(secret), 1),
        mc=len(missing) / max(len(others), 1),
        ac=len(artificial) / max(len(others), 1),
        ius=sum(after.values()) / sum(before.values()) if before else 1.0,
    )


def structure_similarity(before: Iterable[Hashable], after: Iterable[Hashable]) -> float:
    """DSS: the cosine between counts of each distinct row, given without utilities. Skips empty rows."""
    old, new = Counter(filter(None, before)), Counter(filter(None, after))
    norms = math.sqrt(sum(n * n for n in old.values()) * sum(n * n for n in new.values()))
    return sum(count * new[shape] for shape, count in old.items()) / norms if norms else 0.0
