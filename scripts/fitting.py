"""Fits a `profiles.meaning.head.Head`, for the scripts beside this one."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from profiles.meaning.head import Array, Head, softmax

BATCH = 128
LEARNING_RATE = 0.01
HIDDEN_DROPOUT = 0.5


def fit(
    vectors: Array,
    labels: NDArray[np.int_],
    shares: NDArray[np.float64],
    possible: NDArray[np.bool_] | None = None,
    *,
    units: int = 256,
    steps: int = 3000,
    decay: float = 0.05,
    input_dropout: float = 0.2,
) -> Head:
    """One hidden layer with dropout, by AdamW. Examples are drawn in proportion to their `shares`.

    `possible` has a row for each example. The loss leaves out a label that its source could not have given.
    """
    centre, turn = _whitening(vectors)
    vectors = (vectors - centre) @ turn
    rng, count = np.random.default_rng(0), labels.max() + 1
    weights = [
        0.3 * rng.standard_normal((vectors.shape[1], units), np.float32),
        np.zeros(units, np.float32),
        units**-0.5 * rng.standard_normal((units, count), np.float32),
        np.zeros(count, np.float32),
    ]
    head, moments = Head(*weights), [(np.zeros_like(array), np.zeros_like(array)) for array in weights]

    def dropout(values: Array, share: float) -> Array:
        return values * (rng.random(values.shape, np.float32) > share) / (1 - share)

    for step, batch in enumerate(rng.choice(len(labels), (steps, BATCH), p=shares / shares.sum())):
        inputs = dropout(vectors[batch], input_dropout)
        hidden = dropout(np.maximum(inputs @ head.hidden_weights + head.hidden_bias, 0), HIDDEN_DROPOUT)
        scores = hidden @ head.output_weights + head.output_bias
        error = softmax(scores if possible is None else np.where(possible[batch], scores, -np.inf))
        error[np.arange(BATCH), labels[batch]] -= 1
        hidden_error = (error @ head.output_weights.T) * (hidden > 0) / (1 - HIDDEN_DROPOUT)
        gradients = (inputs.T @ hidden_error, hidden_error.sum(axis=0), hidden.T @ error, error.sum(axis=0))
        for array, gradient, (mean, square) in zip(weights, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            array -= LEARNING_RATE * (1 - step / steps) * (mean / (np.sqrt(square) + 1e-6) + decay * array)
    folded = turn @ head.hidden_weights
    return replace(head, hidden_weights=folded, hidden_bias=head.hidden_bias - centre @ folded)


def _whitening(vectors: Array) -> tuple[Array, Array]:
    """A few directions hold most of the vectors' spread, and would drown the rest."""
    centre = vectors.mean(axis=0)
    spreads, axes = np.linalg.eigh(np.cov(vectors, rowvar=False))
    turn = (axes / np.sqrt(spreads + 0.2 * spreads.mean())) @ axes.T
    return centre, (turn / np.linalg.norm((vectors[::20] - centre) @ turn, axis=1).mean()).astype(np.float32)


def save(head: Head, path: Path) -> None:
    np.savez(
        path, allow_pickle=False, **{name: array.astype(np.float16) for name, array in asdict(head).items()}
    )
