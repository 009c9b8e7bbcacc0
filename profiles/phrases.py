"""Small pieces of wording."""

import math
import time
from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str], most: int = 12) -> str:
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def short(text: str, most: int = 40) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def span(days: float) -> str:
    return "within a day" if days <= 1 else f"over about {math.ceil(days):,} days"


def duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3600)):
        if seconds >= 1.5 * length:
            return f"about {counted(round(seconds / length), unit)}"
    return f"about {counted(round(seconds / 60), 'minute')}" if seconds >= 60 else "under a minute"


def when(at: float | None) -> str:
    return "never" if at is None else time.strftime("%Y-%m-%d %H:%M", time.localtime(at))
