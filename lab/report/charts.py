"""Line and bar charts, laid out as shapes for the SVG template to draw."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

WIDTH = 480
_LINE_HEIGHT = 300
_CHARACTER = 6.6  # about the width of one, at the charts' font size
_LONGEST_LABEL = 28
_COLOURS = 8  # as many as the style sheet has


@dataclass(frozen=True, slots=True)
class Series:
    """One line, or one bar in each group. A value of None or NaN is left out."""

    name: str
    values: Sequence[float | None]
    _: KW_ONLY
    x: Sequence[float] = ()  # lines only
    low: Sequence[float | None] = ()  # with `high`, an interval around each value
    high: Sequence[float | None] = ()
    dashed: bool = False
    colour: int | None = None  # from 0 to 7; by default, the series' position

    def points(self) -> list[tuple[int, float, float, float]]:
        """Position, value and interval, for each value that is defined."""
        found = []
        for position, value in enumerate(self.values):
            if value is not None and math.isfinite(value):
                ends = [ends[position] if len(ends) else None for ends in (self.low, self.high)]
                low, high = (end if end is not None and math.isfinite(end) else value for end in ends)
                found.append((position, value, low, high))
        return found


@dataclass(frozen=True, slots=True)
class LineChart:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    _: KW_ONLY
    caption: str = ""
    x_percent: bool = False  # the values are fractions, shown as percentages
    y_percent: bool = False
    x_range: tuple[float, ...] = ()  # the axes cover at least these values
    y_range: tuple[float, ...] = (0.0,)
    reference: tuple[float, str] | None = None  # a labelled level, such as a threshold

    def layout(self) -> dict[str, Any]:
        lines = [[(series.x[at], *rest) for at, *rest in series.points()] for series in self.series]
        points = [point for line in lines for point in line]
        levels = [*self.y_range, *(self.reference or ())[:1], *(y for point in points for y in point[1:])]
        y = _Axis(levels, _LINE_HEIGHT - 44, 10, self.y_percent)
        left = 28 + _CHARACTER * max(len(label) for _, label in y.ticks)
        x = _Axis([*self.x_range, *(point[0] for point in points)], left, WIDTH - 20, self.x_percent)
        drawn = []
        for entry, line in zip(_legend(self.series), lines, strict=True):
            band = [(at, low) for at, _, low, _ in line] + [(at, high) for at, *_, high in reversed(line)]
            drawn.append(
                entry
                | {
                    "path": " ".join(f"{x(at)},{y(value)}" for at, value, *_ in line),
                    "band": " ".join(f"{x(at)},{y(end)}" for at, end in band),
                    "uncertain": any(low != high for *_, low, high in line),
                    "dots": [(x(at), y(value), f"{y.text(value)} at {x.text(at)}") for at, value, *_ in line],
                }
            )
        return {"kind": "line", "width": WIDTH, "height": _LINE_HEIGHT, "x": x, "y": y, "series": drawn}


@dataclass(frozen=True, slots=True)
class BarChart:
    """Horizontal bars, so that group names stay readable. Each series has one value for each group."""

    title: str
    groups: Sequence[str]
    series: Sequence[Series]
    _: KW_ONLY
    value_label: str = ""
    caption: str = ""
    percent: bool = False
    value_range: tuple[float, float] = (0.0, 0.0)  # the axis covers at least this
    reference: tuple[float, str] | None = None

    def layout(self) -> dict[str, Any]:
        names = [_shorten(name) for name in self.groups]
        values = [value for series in self.series for _, *point in series.points() for value in point]
        left = 14 + _CHARACTER * max(map(len, names), default=0)
        levels = [0.0, *self.value_range, *(self.reference or ())[:1], *values]
        x = _Axis(levels, left, WIDTH - 46, self.percent)
        thickness = 16 if len(self.series) == 1 else 11
        pitch = thickness * len(self.series) + 9
        top = 22 if self.reference else 6
        drawn = []
        for row, (entry, series) in enumerate(zip(_legend(self.series), self.series, strict=True)):
            bars = [
                {
                    "x": min(x(0), x(value)),
                    "y": top + 4 + group * pitch + row * thickness,
                    "length": round(abs(x(value) - x(0)), 1),
                    "interval": (x(low), x(high)) if low != high else None,
                    "end": max(x(0), x(value), x(high)),
                    "text": x.text(value),
                }
                for group, value, low, high in series.points()
            ]
            drawn.append(entry | {"bars": bars})
        bottom = top + pitch * len(names)
        return {
            "kind": "bar",
            "width": WIDTH,
            "height": bottom + (42 if self.value_label else 24),
            "top": top,
            "bottom": bottom,
            "thickness": thickness - 1,
            "x": x,
            "groups": [(top + (group + 0.5) * pitch, name) for group, name in enumerate(names)],
            "series": drawn,
        }


class _Axis:
    """Maps values to positions between two round numbers that enclose them."""

    def __init__(self, values: Iterable[float], start: float, end: float, percent: bool) -> None:
        known = list(values) or [0.0]
        low, high = min(known), max(known)
        if high - low < 1e-12:
            high = low + 1
        power = 10.0 ** math.floor(math.log10((high - low) / 6))
        step = next(power * size for size in (1, 2, 5, 10) if power * size * 6.001 >= high - low)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        self.start, self.end = round(start, 1), round(end, 1)
        self._low, self._span, self._percent = first * step, (last - first) * step, percent
        self.ticks = [
            (self(tick * step), f"{tick * step * 100:g}%" if percent else f"{tick * step:,.10g}")
            for tick in range(first, last + 1)
        ]

    def __call__(self, value: float) -> float:
        return round(float(self.start + (value - self._low) / self._span * (self.end - self.start)), 1)

    def text(self, value: float) -> str:
        """A value with about three figures of the axis's precision."""
        scale = 100 if self._percent else 1
        decimals = max(0, 2 - math.floor(math.log10(self._span * scale) + 1e-9))
        if not self._percent and value == round(value):
            decimals = 0
        return f"{value * scale:z,.{decimals}f}" + ("%" if self._percent else "")


def _legend(series: Sequence[Series]) -> list[dict[str, Any]]:
    return [
        {
            "name": entry.name,
            "colour": (position if entry.colour is None else entry.colour) % _COLOURS,
            "dashed": entry.dashed,
        }
        for position, entry in enumerate(series)
    ]


def _shorten(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"
