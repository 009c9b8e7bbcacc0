"""One piece of evidence about one bookmark, and how several add up."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from profiles.findings.topics import Topic

ENOUGH = 0.5  # the combined strength at which a bookmark is a finding
NAMED, LOCAL = 0.1, 0.3  # the strength of a place's bare name, and of one that goes with daily life there


@dataclass(frozen=True, slots=True)
class Sign:
    """Signs are stored, so one from the notes never quotes them."""

    topic: Topic
    strength: float  # from 0 to 1
    why: str
    word: str | None = None  # what "dismiss this word" would name
    in_notes: bool = False


def combined(strengths: Iterable[float]) -> float:
    """As if each were an independent chance of being right."""
    return 1 - math.prod(1 - strength for strength in strengths)
