"""What decoys cost in recommendation quality, as measured by `tagveil lab tradeoff` on Delicious."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from forgery.strategies import Strategy

FILE = Path(__file__).parent / "data" / "utility.json"


def recommendation_loss(strategy: Strategy, rate: float) -> float:
    """The estimated fraction of a content-based recommender's precision that is lost, from 0 to 1.

    It is an average over one site's users, and no forecast for a particular person or site.
    """
    table = _table()
    return float(np.clip(np.interp(rate, table["rates"], table["loss"][strategy]), 0, 1))


@cache
def _table() -> Any:
    return json.loads(FILE.read_text(encoding="utf-8"))
