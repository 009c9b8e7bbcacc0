"""Everyday tags and their categories, model-labelled for this project."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType

from profiles.categories import CATEGORIES

FOLDER = Path(__file__).parent / "data" / "lexicon"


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
