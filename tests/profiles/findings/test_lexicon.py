import re
from collections import Counter
from typing import get_args

from profiles.findings.lexicon import FOLDER, LONGEST_PHRASE, Grade, lexicon, words_in

LINES = [
    line.partition(": ")[::2]
    for path in FOLDER.glob("*.txt")
    for line in path.read_text(encoding="utf-8").splitlines()
    if line and not line.startswith("#")
]
ENTRIES = [
    entry
    for head, entries in LINES
    if head.split()[-1] in get_args(Grade.__value__)
    for entry in entries.split()
]


def test_every_line_has_a_known_heading():
    grades = "|".join((*get_args(Grade.__value__), "common"))
    known = re.compile(rf"([a-z][a-z]|other) ({grades})|hosts|apps|local|fiction|not people")
    assert [head for head, _ in LINES if not known.fullmatch(head)] == []


def test_no_entry_is_listed_twice():
    assert [entry for entry, count in Counter(ENTRIES).items() if count > 1] == []


def test_every_entry_can_match():
    def matches(entry):
        words = words_in(entry.replace("*", "zzz"))
        return len(words) <= LONGEST_PHRASE and [found for found, _ in lexicon().matches(words)] == [
            " ".join(words)
        ]

    assert [entry for entry in ENTRIES if not matches(entry)] == []
