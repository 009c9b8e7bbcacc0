"""Worked examples from the papers, random databases, and slow but plain ways to the right answer."""

import hashlib
from collections import Counter
from itertools import combinations, product

from hypothesis import strategies as st

from lab.mining.database import Database
from lab.mining.itemsets import mine_itemsets
from lab.mining.spmf import SpmfFile, as_text, row_line
from tests.support.helpers import shared_data


def letters(text):
    return tuple(ord(letter) - ord("A") + 1 for letter in text)


def _table(profits, text):
    rows = [{letters(cell[0])[0]: int(cell[1:]) for cell in row.split()} for row in text.split(";")]
    return [{item: quantity * profits[item - 1] for item, quantity in row.items()} for row in rows]


# Table I of "Privacy Preserving Utility Mining: A Survey".
SURVEY = _table(
    [2, 6, 5, 1, 3, 8],
    "A1 B9 C2 E5 F9; A7 C1 D7; B3 C1 D1 E1 F5; D5 E5; B1 E10 F7; C2 D2; A7 C5 D10 E10 F8; B4 C9 D9 E9;"
    "D7 E7 F5; A2 B2 C7 D4 E5 F3",
)
# The running example of the PPUMGAT paper.
PPUMGAT = _table(
    [7, 15, 10, 6, 2, 1],
    "D6 F1; E6; A5 E1; B5 F2; C8 F2; A4 E1; B2 C3 D2; A7 B3 E2; E4; A5 B2 E5; C1 F1; A3 E3",
)


def mine(rows, min_utility, **options):
    return mine_itemsets(Database.from_rows(rows), min_utility, **options)


def real(name):
    return SpmfFile(shared_data(f"mining/{name}"))


def write_rows(path, rows):
    path.write_text(as_text(map(row_line, rows)))
    return path


def digest(found):
    text = "".join(f"{' '.join(map(str, itemset))}:{utility}\n" for itemset, utility in found.items())
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _subsets(items):
    return [subset for size in range(1, len(items) + 1) for subset in combinations(sorted(items), size)]


def every_itemset(rows):
    utilities = Counter()
    for row in rows:
        for itemset in _subsets(row):
            utilities[itemset] += sum(row[item] for item in itemset)
    return utilities


def every_pattern(sequences):
    utilities = Counter()
    for events in sequences:
        best = {}
        for picks in product(*([(), *_subsets(event)] for event in events)):
            if pattern := tuple(filter(None, picks)):
                worth = sum(event[item] for event, pick in zip(events, picks, strict=True) for item in pick)
                best[pattern] = max(worth, best.get(pattern, 0))
        utilities.update(best)
    return utilities


def at_least(utilities, min_utility):
    return {pattern: utility for pattern, utility in utilities.items() if utility >= min_utility}


def thresholds(utilities):
    """Mostly the utility of some pattern, so that there are ties."""
    return st.sampled_from(
        sorted({1, *(value + step for value in utilities.values() for step in (0, 0, 1))} - {0})
    )


def _rows(items, size):
    quantities = st.dictionaries(st.integers(0, items), st.integers(0, 6), min_size=1, max_size=size)
    return quantities.map(lambda row: {item: quantity * (item % 3 + 1) for item, quantity in row.items()})


databases = st.lists(_rows(6, 6), min_size=1, max_size=12)
sequence_databases = st.lists(st.lists(_rows(3, 2), min_size=1, max_size=4), min_size=1, max_size=5)
