"""Parses JSON and remembers where the tags stand, so that a copy can differ in nothing else."""

import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from profiles.errors import TagveilError
from profiles.exports.entries import Edit, plain_name

type Item = dict[str, Any]

PLACE = "@"  # item["@tags"] is where the value of item["tags"] starts. No plain name has this sign

_START = re.compile(r'\s*+(?:\[\s*+(?:[\[\]{"]|\Z)|\{)')
# Within a text every quote follows a backslash, so this finds only keys.
_KEY = re.compile(r'"(?<!\\")(tags|tag_names|labels|object)"\s*+:\s*+', re.IGNORECASE)
_GAP = re.compile(r"[\s,]*+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_MARK = "\0at "

decode_at = json.JSONDecoder().raw_decode


def is_json(text: str) -> bool:
    return bool(_START.match(text))


def load(text: str) -> object:
    """Keys become plain names, so `created_at` and `createdAt` are one."""
    marker = json.dumps(_MARK)[:-1]
    if marker in text:
        raise TagveilError("the JSON holds a NUL character in a key. Export it again.")
    marked = _KEY.sub(lambda key: f'{marker}{key[1]}":{key.end()},{key[0]}', text)
    try:
        return json.loads(marked, object_pairs_hook=lambda pairs: {_name(key): value for key, value in pairs})
    except json.JSONDecodeError as error:
        raise TagveilError(
            f"the JSON is damaged or cut short at line {error.lineno} ({error.msg}). Export it again."
        ) from None
    except (RecursionError, ValueError):
        raise TagveilError("the JSON is nested too deeply or holds a vast number. Export it again.") from None


@lru_cache(1000)
def _name(key: str) -> str:
    return PLACE + plain_name(key.removeprefix(_MARK)) if key.startswith(_MARK) else plain_name(key)


def scalar(value: object) -> str:
    return _SURROGATE.sub("\ufffd", str(value)) if isinstance(value, str | int | float) else ""


def text_of(item: Item, *names: str) -> str:
    """The first of these fields that holds any text."""
    values = (item.get(name) for name in names)
    return next((text for value in values if not isinstance(value, bool) and (text := scalar(value))), "")


def object_of(value: object) -> Item:
    return value if isinstance(value, dict) else {}


def objects_of(value: object) -> list[Item]:
    """Anything else in the list becomes an empty object, so that it is still counted."""
    return list(map(object_of, value)) if isinstance(value, list) else []


def thinned(text: str, start: int, keep: Callable[[object], bool]) -> Edit:
    """Drop items from the list at `start`. The others keep their spelling and layout."""
    end = decode_at(text, start)[1]
    items = list(_items(text, start + 1, end - 1))
    kept = [text[first:last] for value, first, last in items if keep(value)]
    if not kept:
        return Edit(start, end, "[]")
    gap = text[items[0][2] : items[1][1]] if len(items) > 1 else ""
    return Edit(items[0][1], items[-1][2], gap.join(kept))


def _items(text: str, position: int, end: int) -> Iterator[tuple[object, int, int]]:
    while (gap := _GAP.match(text, position)) and gap.end() < end:
        value, position = decode_at(text, gap.end())
        yield value, gap.end(), position
