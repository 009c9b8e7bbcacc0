"""How long to leave alone something that keeps failing."""


def growing_pause(failures: int, first: float, longest: float) -> float:
    """In seconds, after so many failures in a row. Each doubles it."""
    return min(first * 2.0 ** min(failures - 1, 30), longest)
