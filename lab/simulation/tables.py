"""Reads the lab's TSV files of links and histories: UTF-8, a header, no quoting, and perhaps gzipped."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

from profiles.errors import TagveilError


def columns_of(path: Path) -> list[str]:
    return [name.lower() for name in next(_lines(path), (0, []))[1]]


def rows_of(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its line number."""
    columns, lines = columns_of(path), _lines(path)
    next(lines, None)
    for number, cells in lines:
        if len(cells) != len(columns):
            raise TagveilError(
                f"{path}, line {number}: {len(cells)} cells, where the header has {len(columns)}."
            )
        yield number, dict(zip(columns, cells, strict=True))


def _lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(file, start=1):
                if line.strip():
                    yield number, [cell.strip() for cell in line.split("\t")]
    except UnicodeError:
        raise TagveilError(f"{path} is not UTF-8. Save it in that encoding.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise TagveilError(f"{path} cannot be read ({error}). Check that it is there and whole.") from None
