"""JSON and CSV for results, and their writing."""

import csv
import io
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from profiles.files import write_private


def json_text(value: object) -> str:
    """NumPy values become plain ones, and an undefined number becomes null."""
    return json.dumps(_plain(value), indent=2, allow_nan=False) + "\n"


def csv_text(rows: Sequence[Mapping[str, object]]) -> str:
    """One column for each key that any row has."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def write_text(path: Path, text: str) -> None:
    """Write a file that only its owner can read, since a report may describe a person."""
    data = text.encode(errors="backslashreplace")
    if path.exists() and not path.is_file():  # a pipe or device must not be replaced
        path.write_bytes(data)
    else:
        path.resolve().parent.mkdir(parents=True, exist_ok=True)
        write_private(path, data)


def _plain(value: object) -> object:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _cell(value: object) -> object:
    value = _plain(value)
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    # A spreadsheet would run such text as a formula. Numbers keep their sign.
    if isinstance(value, str) and (value[:1] in ("\t", "\r") or value.lstrip()[:1] in ("=", "+", "-", "@")):
        return "'" + value
    return value
