"""Confidence intervals for figures that pool many users."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit


def ratio_interval(
    top: NDArray[np.float64], bottom: NDArray[np.float64]
) -> tuple[float | None, float | None, float | None]:
    """sum(top) / sum(bottom) and its 95% interval by the delta method, or None where undefined.

    Each entry is one user's total, because the posts of one user are not independent.
    """
    total, users = float(bottom.sum()), int(np.count_nonzero((top != 0) | (bottom != 0)))
    if total < 1e-12:
        return None, None, None
    ratio = float(top.sum()) / total
    if users < 2:
        return ratio, None, None
    error = math.sqrt(float(np.sum((top - ratio * bottom) ** 2)) * users / (users - 1)) / total
    margin = float(stdtrit(users - 1, 0.975)) * error
    return ratio, ratio - margin, ratio + margin
