"""Builds one HTML file that needs no script, font or image from anywhere else."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from lab.report.charts import BarChart, LineChart

_TEMPLATES = Environment(
    loader=PackageLoader("lab.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_NUMBER = re.compile(r"[-+\u2212<>]?\d[\d.,]*\s?(%|\u00d7|s|ms|MB|bits)?(\s[(\[\u00b1].*)?|n/a|-|")


class Page:
    """Blocks appear in the order they are added. Every string is shown as text, never as markup."""

    def __init__(self, title: str, subtitle: str = "") -> None:
        self._title = title
        self._subtitle = subtitle
        self._blocks: list[dict[str, Any]] = []

    def heading(self, text: str) -> None:
        self._blocks.append({"kind": "heading", "text": text})

    def paragraph(self, text: str) -> None:
        self._blocks.append({"kind": "paragraph", "text": text})

    def notice(self, text: str) -> None:
        """A paragraph that stands out, for a warning or a verdict."""
        self._blocks.append({"kind": "notice", "text": text})

    def bullets(self, lines: Iterable[str]) -> None:
        self._blocks.append({"kind": "bullets", "lines": list(lines)})

    def headlines(self, figures: Iterable[tuple[str, str]]) -> None:
        """A row of large figures, each given as (value, what it is)."""
        self._blocks.append({"kind": "headlines", "figures": list(figures)})

    def table(
        self,
        headings: Sequence[str],
        rows: Iterable[Sequence[object]],
        caption: str = "",
        *,
        folded: bool = False,
    ) -> None:
        """Cells are shown as `str` gives them. A folded table opens on a click on its caption."""
        cells = [[str(cell) for cell in row] for row in rows]
        numeric = [all(_NUMBER.fullmatch(row[column]) for row in cells) for column in range(len(headings))]
        self._blocks.append(
            {
                "kind": "table",
                "headings": headings,
                "rows": cells,
                "numeric": numeric,
                "caption": caption,
                "folded": folded,
            }
        )

    def charts(self, *charts: LineChart | BarChart) -> None:
        """Charts given together stand side by side where there is room."""
        self._blocks.append({"kind": "charts", "charts": charts})

    def html(self) -> str:
        template = _TEMPLATES.get_template("page.html")
        return template.render(title=self._title, subtitle=self._subtitle, blocks=self._blocks)
