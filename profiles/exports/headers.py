"""Finds a table's header, whatever its delimiter and whatever a spreadsheet has put above it."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from profiles.exports.entries import plain_name


class Header(NamedTuple):
    line: int
    text: str
    delimiter: str
    headings: list[str]  # without case, spaces or punctuation
    columns: dict[str, int]  # the position of each known one


def possible_headers(lines: Iterable[str], known: Mapping[str, Sequence[str]]) -> Iterator[Header]:
    """Each way to read each of the first lines. `known` gives each column's names, most telling first."""
    for number, line in enumerate(islice(lines, 30), start=1):
        for delimiter in ",;\t|" if len(line) < 10_000 else "":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            headings = list(map(plain_name, cells))
            columns = {
                column: headings.index(name)
                for column, names in known.items()
                for name in reversed(names)
                if name in headings
            }
            yield Header(number, line, delimiter, headings, columns)
