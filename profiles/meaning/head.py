"""A small network that turns the model's vectors into a chance for each of some labels."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float32]

_MANY = 1000


@dataclass(frozen=True, slots=True)
class Head:
    hidden_weights: Array
    hidden_bias: Array
    output_weights: Array
    output_bias: Array

    @classmethod
    def load(cls, path: Path) -> "Head":
        with np.load(path) as arrays:
            return cls(**{name: arrays[name].astype(np.float32) for name in arrays})

    def chances(self, vectors: Array) -> Array:
        """A row for each vector, and a column for each label."""
        hidden = np.maximum(product(vectors, self.hidden_weights) + self.hidden_bias, 0)
        return softmax(product(hidden, self.output_weights) + self.output_bias)


def product(rows: Array, matrix: Array) -> Array:
    # Unlike `@`, einsum wakes no BLAS threads, which would spin after each call.
    result: Array = rows @ matrix if len(rows) > _MANY else np.einsum("ni,ij->nj", rows, matrix)
    return result


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    chances: Array = odds / odds.sum(axis=-1, keepdims=True)
    return chances
