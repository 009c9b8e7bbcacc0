"""Reads a combination as the user types it: tags joined by plus signs."""

import difflib
from collections.abc import Collection

from lab.sanitise.history import Combination
from profiles.errors import TagveilError
from profiles.posts import tag_key

_MOST_PIECES = 40


def parse_combination(text: str, known: Collection[str]) -> Combination:
    """The export's own tags decide which plus signs are separators, so `c+++java` needs no escapes."""
    pieces = text.split("+")
    if len(pieces) > _MOST_PIECES:
        raise TagveilError(f"A combination can hold at most {_MOST_PIECES} tags. Name fewer.")
    # readings[n] holds up to two ways of reading the first n pieces as known tags.
    readings: list[list[Combination]] = [[()]]
    for end in range(1, len(pieces) + 1):
        ways = [
            (*earlier, tag)
            for start in range(end)
            if (tag := tag_key("+".join(pieces[start:end]))) in known
            for earlier in readings[start]
        ]
        readings.append(ways[:2])
    if " + " in text and all(tag_key(tag) in known for tag in text.split(" + ")):
        readings[-1] = [tuple(map(tag_key, text.split(" + ")))]
    if len(readings[-1]) > 1:
        # A tag that is spelt like the whole request must not let the combination itself slip through.
        if all(tag_key(piece) in known for piece in pieces):
            return tuple(sorted(set(map(tag_key, pieces))))
        first, second = (" + ".join(reading) for reading in readings[-1])
        raise TagveilError(
            f"{text!r} could mean {first!r} or {second!r}. Write one of these, with its spaces."
        )
    if not readings[-1]:
        stuck = max(end for end, ways in enumerate(readings) if ways)
        raise TagveilError(_unknown(tag_key(pieces[stuck]), text, known))
    return tuple(sorted(set(readings[-1][0])))


def _unknown(tag: str, text: str, known: Collection[str]) -> str:
    if not tag:
        return f'{text!r} has an empty tag. Join tags with one plus sign, as in --hide "jazz+piano".'
    similar = difflib.get_close_matches(tag, known)
    advice = f"Did you mean {' or '.join(map(repr, similar))}?" if similar else "Check its spelling."
    return f'No bookmark has the tag {tag!r}. {advice} Join tags with a plus sign, as in "jazz+piano".'
