"""What the language model makes of a title."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from profiles.findings.lexicon import FOLDER
from profiles.findings.topics import TOPICS

FILE = FOLDER / "head.npy"  # logistic weights, a column for each label, with the biases as the last row
SUBJECTS = TOPICS[: TOPICS.index("abuse")]
LABELS = (*SUBJECTS, "grim", "technical", "harmless")
LONGEST_TEXT = 300  # characters


def chances(vector: NDArray[np.float32]) -> dict[str, float]:
    """How likely each of `LABELS` is, for a text with this MiniLM vector."""
    odds = head_odds(_weights(), vector)
    return dict(zip(LABELS, (odds / odds.sum()).tolist(), strict=True))


def head_odds(weights: NDArray[np.float32], vector: NDArray[np.float32]) -> NDArray[np.float32]:
    """In proportion to each label's chance, for a logistic head whose last row is its biases."""
    # Unlike `@`, einsum wakes no BLAS threads, which would spin after each call.
    scores = np.einsum("i,ij", vector, weights[:-1]) + weights[-1]
    odds: NDArray[np.float32] = np.exp(scores - scores.max())
    return odds


@cache
def _weights() -> NDArray[np.float32]:
    weights: NDArray[np.float32] = np.load(FILE)
    return weights
