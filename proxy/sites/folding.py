"""Folds a decoy in a page to one line that opens on a click. It takes no script."""

from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from html import escape

from selectolax.lexbor import LexborNode

from proxy.events import Bookmark
from proxy.sites.base import Part, Route, Site

# Inline, and in the page's own colours, so that it suits any theme.
_LINE = (
    "padding:.25em .7em;font-size:.85em;opacity:.75;cursor:pointer;text-align:left;"
    "white-space:nowrap;overflow:hidden;text-overflow:ellipsis"
)


class Folder[S: Site](Part[S], ABC):
    """Keeps decoys out of their owner's way. It may run in a worker thread."""

    @abstractmethod
    def fold(
        self, route: Route, page: str, decoys: Sequence[Bookmark], decoy_only_tags: Set[str]
    ) -> str | None:
        """The owner's view of a `shows_decoys` page with the decoys folded away, or None to leave it."""


def fold_item(item: LexborNode, title: str, style: str = "") -> None:
    """`style` lays out the opened content, where the item's own rules did that."""
    item.inner_html = (
        '<details class="tagveil-decoy" style="min-width:0;width:100%">'
        f'<summary style="{_LINE}"><b>Tagveil decoy</b> &middot; {escape(title)}</summary>'
        f'<div style="{style}">{item.inner_html}</div></details>'
    )
