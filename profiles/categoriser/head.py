"""The small network that turns a MiniLM vector into a probability for each category, and for none."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from profiles.categories import CATEGORIES

FILE = Path(__file__).parents[1] / "data" / "head.npz"
LABELS = (*CATEGORIES, None)


@dataclass(frozen=True, slots=True)
class Head:
    hidden_weights: NDArray[np.float32]
    hidden_bias: NDArray[np.float32]
    output_weights: NDArray[np.float32]
    output_bias: NDArray[np.float32]

    @classmethod
    def load(cls) -> "Head":
        with np.load(FILE) as arrays:
            return cls(**{name: arrays[name].astype(np.float32) for name in arrays})

    def probabilities(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        """In the order of LABELS."""
        # Unlike `@`, einsum wakes no BLAS threads, which would spin after each call.
        hidden = np.maximum(np.einsum("i,ij", vector, self.hidden_weights) + self.hidden_bias, 0)
        scores = np.einsum("i,ij", hidden, self.output_weights) + self.output_bias
        odds: NDArray[np.float32] = np.exp(scores - scores.max())
        return odds / odds.sum()
