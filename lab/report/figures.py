"""Writes fractions and their intervals the same way in every table."""

from collections.abc import Mapping
from typing import Any


def percent(fraction: float | None, decimals: int = 1) -> str:
    return "n/a" if fraction is None else f"{fraction:z.{decimals}%}"


def with_interval(row: Mapping[str, Any], key: str) -> str:
    """Such as "38.2% (36.0 to 40.4)", from `key` and its `_low` and `_high`."""
    low, high = row[f"{key}_low"], row[f"{key}_high"]
    return percent(row[key]) + ("" if low is None else f" ({low * 100:z.1f} to {high * 100:z.1f})")
