"""Reads and writes the text formats of the SPMF library."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NoReturn

import numpy as np

from lab.mining import arrays
from lab.mining.database import UTILITY_LIMIT, Database, Events, Itemset, Pattern, Row
from profiles.errors import TagveilError

_NUMBER = r"[0-9]{1,18}"
_UTILITY_ROW = re.compile(r"([0-9][0-9 \t]*):[ \t]*([0-9]+)[ \t]*:([0-9 \t]+)")
_SEQUENCE_ROW = re.compile(rf"(.*\s)-2(?:\s+SUtility:\s*({_NUMBER}))?", re.IGNORECASE)
_SEQUENCE_CELL = re.compile(rf"({_NUMBER})\[({_NUMBER})\]")
_ITEM = re.compile(_NUMBER)
_TOO_LARGE = f"a number or the running total passes {UTILITY_LIMIT:,}. Use smaller units or item numbers"


class SpmfFile:
    """A file's rows with their line numbers. As in SPMF, lines that start with #, % or @ are not rows."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            lines = [line.strip() for line in path.read_text(encoding="utf-8-sig").split("\n")]
        except UnicodeDecodeError:
            raise TagveilError(f"{path} is not UTF-8 text. Unpack it, or save it as UTF-8.") from None
        self.header = [line for line in lines if line.startswith("@")]  # names the items
        self.lines = [(number, line) for number, line in enumerate(lines, 1) if line and line[0] not in "#%@"]
        if not self.lines:
            raise TagveilError(f"{path} has no rows. Give a file with one row on each line.")

    def _refuse(self, number: int, problem: str) -> NoReturn:
        raise TagveilError(f"{self.path}, line {number}: {problem}.")

    def holds_sequences(self) -> bool:
        return "[" in self.lines[0][1]

    def database(self) -> Database:
        """Rows such as `1 5 9:20:4 6 10`: items, their total, and each one's utility."""
        fields, lengths = [], []
        for number, line in self.lines:
            if not (match := _UTILITY_ROW.fullmatch(line)):
                self._refuse(number, _expected("items:total:utilities", "1 5 9:20:4 6 10", line))
            fields.append(match.groups())
            lengths.append(len(match[1].split()))
            if lengths[-1] != (count := len(match[3].split())):
                self._refuse(number, f"{lengths[-1]} items have {count} utilities. Give one for each item")
        items, totals, utilities = (
            np.fromstring(" ".join(column), dtype=np.int64, sep=" ") for column in zip(*fields, strict=True)
        )
        database = Database(items, utilities, np.array(lengths, dtype=np.int64))
        self._check(database, totals)
        return database

    def _check(self, database: Database, totals: arrays.Ints) -> None:
        row = arrays.owners(database.lengths)
        running = np.cumsum(database.utilities, dtype=np.float64)
        for at in np.flatnonzero(np.maximum(running, database.items) > UTILITY_LIMIT)[:1]:
            self._refuse(self.lines[row[at]][0], _TOO_LARGE)
        sums = arrays.sum_by(row, database.utilities, len(totals))
        for at in np.flatnonzero(sums != totals)[:1]:
            self._refuse(self.lines[at][0], _wrong_total(totals[at], sums[at]))
        names, item = arrays.compact(database.items, int(database.items.max()) + 1)
        cells = np.sort(row * len(names) + item)
        for cell in cells[1:][cells[1:] == cells[:-1]][:1]:
            self._refuse(self.lines[cell // len(names)][0], _repeated(names[cell % len(names)]))

    def sequences(self) -> list[Events]:
        """Rows such as `1[4] 5[6] -1 9[10] -1 -2 SUtility:20`, where -1 ends an event."""
        sequences, running = [], 0
        for number, line in self.lines:
            if not (match := _SEQUENCE_ROW.fullmatch(line)):
                self._refuse(number, "a sequence must end with -2, or with -2 SUtility:TOTAL")
            events: Events = [{}]
            for word in match[1].split():
                if word == "-1":
                    events.append({})
                elif not (cell := _SEQUENCE_CELL.fullmatch(word)):
                    self._refuse(number, _expected("item[utility] or -1", "5[20]", word))
                elif (item := int(cell[1])) in events[-1]:
                    self._refuse(number, _repeated(item))
                else:
                    events[-1][item] = int(cell[2])
            total = sum(sum(event.values()) for event in events)
            if match[2] and int(match[2]) != total:
                self._refuse(number, _wrong_total(int(match[2]), total))
            if (running := running + total) > UTILITY_LIMIT:
                self._refuse(number, _TOO_LARGE)
            sequences.append([event for event in events if event])
        return sequences

    def transactions(self) -> list[Itemset]:
        """Rows of plain items. Event marks and utilities are set aside."""
        if ":" in self.lines[0][1] and not self.holds_sequences():
            return [tuple(sorted(row)) for row in self.database().rows()]
        rows = (self._events(number, line) for number, line in self.lines)
        return [tuple(sorted({item for event in events for item in event})) for events in rows]

    def patterns(self) -> dict[Pattern, int]:
        """Patterns such as `1 5 -1 9`, each with its line. Text from # on is ignored, as in `#UTIL: 410`."""
        patterns: dict[Pattern, int] = {}
        for number, line in self.lines:
            patterns.setdefault(self._events(number, line.partition("#")[0]), number)
        return patterns

    def itemsets(self) -> dict[Itemset, int]:
        patterns = self.patterns()
        for pattern, number in patterns.items():
            if len(pattern) > 1:
                self._refuse(number, "this is a sequence, but the data holds transactions. Leave out the -1")
        return {pattern[0]: number for pattern, number in patterns.items()}

    def _events(self, number: int, line: str) -> Pattern:
        events: list[set[int]] = [set()]
        for word in line.split():
            if word in ("-1", "-2"):
                events.append(set())
            elif _ITEM.fullmatch(word):
                events[-1].add(int(word))
            else:
                self._refuse(number, _expected("items with spaces between them", "1 5 9", word))
        if not any(events):
            self._refuse(number, "there are no items. Add some, or remove the line")
        return tuple(tuple(sorted(event)) for event in events if event)


def _expected(shape: str, example: str, found: str) -> str:
    shown = found if len(found) <= 60 else found[:60] + "..."
    return f"expected {shape}, in whole numbers from 0 as in {example!r}, but found {shown!r}"


def _wrong_total(stated: int, actual: int) -> str:
    return f"the total is {stated}, but the utilities add up to {actual}. Correct one of them"


def _repeated(item: int) -> str:
    return f"item {item} is listed twice. List it once, with the sum of its utilities"


def itemset_text(itemset: Iterable[int]) -> str:
    return " ".join(map(str, itemset))


def pattern_text(pattern: Pattern) -> str:
    return " ".join(f"{itemset_text(event)} -1" for event in pattern)


def itemset_lines(found: Mapping[Itemset, int]) -> list[str]:
    # One format for each size is several times as fast as joining the items.
    formats = ["%d " * size + "#UTIL: %d" for size in range(max(map(len, found), default=0) + 1)]
    return [formats[len(itemset)] % (*itemset, utility) for itemset, utility in found.items()]


def pattern_lines(found: Mapping[Pattern, int]) -> list[str]:
    return [f"{pattern_text(pattern)} #UTIL: {utility}" for pattern, utility in found.items()]


def row_line(row: Row) -> str:
    return f"{itemset_text(row)}:{sum(row.values())}:{itemset_text(row.values())}"


def sequence_line(events: Sequence[Row]) -> str:
    words = ("".join(f"{item}[{utility}] " for item, utility in event.items()) + "-1 " for event in events)
    return f"{''.join(words)}-2  SUtility:{sum(sum(event.values()) for event in events)}"


def as_text(lines: Iterable[str]) -> str:
    return "\n".join([*lines, ""])
