"""Headings and wrapped paragraphs for the terminal."""

import shutil
import sys
import textwrap

from tagveil.terminal import say


def heading(text: str) -> None:
    say(f"\n{text}\n{'-' * len(text)}")


def paragraph(text: str, *, bullet: bool = False) -> None:
    # In a pipe a paragraph stays on one line, where a search can find any phrase of it.
    width = min(shutil.get_terminal_size().columns, 100) if sys.stdout.isatty() else sys.maxsize
    first, rest = ("- ", "  ") if bullet else ("", "")
    say(textwrap.fill(text, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False))
