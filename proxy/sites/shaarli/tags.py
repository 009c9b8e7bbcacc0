"""Shaarli's tags, counted alike wherever they are read."""

from collections.abc import Iterable


def counted(stored: Iterable[str]) -> tuple[str, ...]:
    """Shaarli can store `a,b` as one tag, but its export cannot tell that from two. So it is always two."""
    parts = (part.strip() for tag in stored for part in tag.split(","))
    return tuple(dict.fromkeys(filter(None, parts)))


def typed(text: str, separator: str) -> tuple[str, ...]:
    """The tags that Shaarli makes of a form's field."""
    parts = text.split() if separator.isspace() else text.split(separator)
    return counted(part.strip().removeprefix("-") for part in parts)
