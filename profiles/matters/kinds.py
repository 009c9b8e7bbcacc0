"""Kinds of private matter, each with what its owners save. They lead from "my seizures" to a drug's leaflet."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from profiles.matters.gists import STEP
from profiles.meaning.layout import Vectors

TEXTS = Path(__file__).parents[1] / "data" / "matters" / "kinds.txt"
FILE = TEXTS.with_suffix(".npy")  # a row of steps for each phrase, in the order of `phrases`


@dataclass(frozen=True)
class Kind:
    names: Vectors
    pages: Vectors


def phrases() -> list[list[str]]:
    """The names of the first kind, then its pages, then the names of the second, and so on."""
    lines = re.findall(r"^(?:named|pages): (.*)", TEXTS.read_text(encoding="utf-8"), re.MULTILINE)
    return [line.split("; ") for line in lines]


@cache
def kinds() -> list[Kind]:
    ends = np.cumsum([len(line) for line in phrases()])
    parts = np.split(np.load(FILE) * STEP, ends[:-1])
    return list(map(Kind, parts[::2], parts[1::2]))
