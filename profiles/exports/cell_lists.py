"""A list inside one cell of a table, as JSON or Python writes it: `["jazz", "piano"]`."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress

_QUOTED = r"""\s*+(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')\s*+"""
_SURE = re.compile(rf"\[(?:{_QUOTED}(?:,{_QUOTED})*+,?)?\s*+\]")
_LIKELY = re.compile(r"\[[^\[\]]*+\]|null")


def is_list(cell: str, *, surely: bool = False) -> bool:
    """Without quotes inside, `[draft]` may be a tag."""
    return bool(_SURE.fullmatch(cell) or (not surely and _LIKELY.fullmatch(cell)))


def read_list(cell: str) -> list[str]:
    if _SURE.fullmatch(cell):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
                return [item.encode(errors="replace").decode() for item in parse(cell)]
    return [] if cell == "null" else [item.strip().strip("\"'") for item in cell[1:-1].split(",")]


def write_list(old: str, items: Sequence[str]) -> str:
    """In the style of `old`, which is the cell as it stands in the file."""
    items = list(filter(None, items))
    if old.lstrip(' "[').startswith("'") or ", '" in old:
        return repr(items)
    return json.dumps(items, ensure_ascii=old.isascii(), separators=(", " if '", "' in old else ",", ":"))
