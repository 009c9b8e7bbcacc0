"""Turns the words that a user types for a matter into the matter."""

import shlex
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from profiles.errors import TagveilError
from profiles.matters.words import checked_words, words_key
from tagveil.control import call
from tagveil.terminal import warn

UNNAMED = 0  # the id of the review that has no matter


def quoted(words: str) -> str:
    """For a command to copy. Matters are full of apostrophes, which shlex would make unreadable."""
    return shlex.quote(words) if any(sign in words for sign in '"$`\\!') else f'"{words}"'


def find(typed: Sequence[str], *, adding: bool = False) -> list[dict[str, Any]]:
    """With `adding`, words that are like no matter's make a new one."""
    known = {words_key(each["words"]): each for each in call("GET", "/matters")} if typed else {}
    found = []
    for words in map(checked_words, typed):
        if words_key(words) in known:
            found.append(known[words_key(words)])
            continue
        alike = get_close_matches(words_key(words), known, 1, cutoff=0.85)
        if adding and not alike:
            found.append(call("POST", "/matters", {"words": words}))
            warn("That is now one of your matters. `tagveil matter remove` erases it.")
            continue
        hint = (
            f"Did you mean “{known[alike[0]]['words']}”?" if alike else "`tagveil matter list` shows yours."
        )
        raise TagveilError(
            f"There is no matter “{words}”, so nothing was changed. {hint} To add it, run "
            f"`tagveil matter add {quoted(words)}`."
        )
    return found
