"""A threshold given as an amount or as a share of a total. Shares are exact fractions, so ties are safe."""

import math
import re
from fractions import Fraction

from profiles.errors import TagveilError


def parse_threshold(text: str, option: str) -> int | Fraction:
    """Read an amount (`2500`, `2,500`) or a share (`35%`, `0.35`)."""
    text = text.strip()
    value: int | Fraction = 0
    if re.fullmatch(r"\d{1,18}|[1-9]\d{0,2}([,_]\d{3}){1,5}", text):
        value = int(text.replace(",", ""))
    elif percent := re.fullmatch(r"(\d{1,3}|\d{0,3}\.\d{1,18}) ?%", text):
        value = Fraction(percent[1]) / 100
    elif re.fullmatch(r"0?\.\d{1,18}", text):
        value = Fraction(text)
    if not value or (isinstance(value, Fraction) and value > 1):
        raise TagveilError(
            f"{option} takes a whole number from 1, such as 2500, or a share up to 100%, such as 35% "
            f"or 0.35, and not {text!r}."
        )
    return value


def amount_of(threshold: int | Fraction, total: int) -> int:
    return threshold if isinstance(threshold, int) else max(1, math.ceil(threshold * total))
