"""Folds a decoy in a page to one line that opens on a click. It takes no script."""

from html import escape

from selectolax.lexbor import LexborNode

# Inline, and in the page's own colours, so that it suits any theme.
_LINE = (
    "padding:.25em .7em;font-size:.85em;opacity:.75;cursor:pointer;text-align:left;"
    "white-space:nowrap;overflow:hidden;text-overflow:ellipsis"
)


def fold_item(item: LexborNode, title: str, style: str = "") -> None:
    """`style` lays out the opened content, where the item's own rules did that."""
    item.inner_html = (
        '<details class="tagveil-decoy" style="min-width:0;width:100%">'
        f'<summary style="{_LINE}"><b>Tagveil decoy</b> &middot; {escape(title)}</summary>'
        f'<div style="{style}">{item.inner_html}</div></details>'
    )
