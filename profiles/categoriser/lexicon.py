"""Everyday tags and their categories, model-labelled for this project."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from types import MappingProxyType

from profiles.categories import CATEGORIES
from profiles.spelling import compact, singulars

FOLDER = Path(__file__).parents[1] / "data" / "lexicon"


@cache
def lexicon() -> Mapping[str, str | None]:
    """Map lower-case tags, their words joined by hyphens, to a category, or to None if they name no topic."""
    return MappingProxyType(
        {
            tag: category
            for category in (*CATEGORIES, None)
            for tag in lexicon_file(category).read_text(encoding="utf-8").split()
        }
    )


def lexicon_file(category: str | None) -> Path:
    return FOLDER / f"{(category or 'none').lower()}.txt"


def find_entry(words: Sequence[str]) -> str | None:
    """The entry that these words spell, or are the plural of, wherever the gaps between them fall."""
    joined, entries = "".join(words), _by_compact_form()
    return next((entries[form] for form in (joined, *singulars(joined)) if form in entries), None)


def entries_within(words: Sequence[str]) -> Iterator[str]:
    """The entries inside a phrase, longest first, so that "heavy metal bands" holds no "metal"."""
    start = 0
    while start < len(words):
        for length in (3, 2, 1):
            if entry := find_entry(words[start : start + length]):
                yield entry
                break
        start += length


@cache
def _by_compact_form() -> dict[str, str]:
    return {compact(tag): tag for tag in lexicon()}
