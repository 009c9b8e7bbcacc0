"""JSON exports: Pinboard's, Delicious's and Firefox's backups."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from profiles.errors import TagveilError
from profiles.exports.dates import parse_date
from profiles.exports.entries import (
    MAX_FOLDER_DEPTH,
    Document,
    Edit,
    Entry,
    Retag,
    clean_tags,
    is_public,
    split_words,
)
from profiles.posts import Post

type Item = dict[str, Any]

_START = re.compile(r'\s*+(?:\[\s*+(?:[\[\]{"]|\Z)|\{)')
_STRING = re.compile(r'(?P<key>"tags"\s*+:\s*+)|"(?:[^"\\]++|\\.)*+"?', re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_TAGS_AT = "\0tags at"


def open_json(text: str) -> Document | None:
    if not _START.match(text):
        return None
    root = _load(text)
    if isinstance(root, dict) and _text(root, "type").startswith("text/x-moz-place"):
        return Document("Firefox JSON", _firefox_entries(text, root))
    items = root.get("posts") if isinstance(root, dict) else root
    if not isinstance(items, list):
        return None
    items = [item if isinstance(item, dict) else {} for item in items]
    if not items or any("href" in item for item in items):
        return Document("Pinboard JSON", (_listed_entry(text, item) for item in items))
    if any("url" in item and "tags" in item for item in items):
        return Document("Delicious JSON", (_listed_entry(text, item) for item in items))
    return None


def _load(text: str) -> object:
    """Parse, giving each object that has tags one more key: the place of their value in the text."""
    marker = json.dumps(_TAGS_AT)
    if marker in text:
        raise TagveilError("the JSON holds a NUL character in a key. Export it again.")
    marked = _STRING.sub(
        lambda match: f"{marker}:{match.end()},{match[0]}" if match["key"] else match[0], text
    )
    try:
        return json.loads(
            marked, object_pairs_hook=lambda pairs: {key.lower(): value for key, value in pairs}
        )
    except json.JSONDecodeError as error:
        raise TagveilError(
            f"the JSON is damaged or cut short at line {error.lineno} ({error.msg}). Export it again."
        ) from None
    except (RecursionError, ValueError):
        raise TagveilError("the JSON is nested too deeply or holds a vast number. Export it again.") from None


def _scalar(value: object) -> str:
    return _SURROGATE.sub("\ufffd", str(value)) if isinstance(value, str | int | float) else ""


def _text(item: Item, name: str) -> str:
    value = item.get(name)
    return "" if isinstance(value, bool) else _scalar(value)


def _tags(item: Item, separator: str) -> tuple[str, ...]:
    value = item.get("tags")
    if isinstance(value, dict):
        value = [value]
    if not isinstance(value, list):
        text = _text(item, "tags")
        return split_words(text) if separator == " " else clean_tags(text.split(separator))
    if any(isinstance(tag, dict | list) for tag in value):
        raise TagveilError("its tags are JSON objects, not text. Export it as HTML or CSV instead.")
    return clean_tags(map(_scalar, value))


def _retagger(text: str, item: Item, separator: str) -> Retag | None:
    return partial(_retag, text, item[_TAGS_AT], separator) if _TAGS_AT in item else None


def _retag(text: str, start: int, separator: str, tags: Sequence[str]) -> Edit:
    old, end = json.JSONDecoder().raw_decode(text, start)
    quote = partial(json.dumps, ensure_ascii=text[start:end].isascii())
    if not isinstance(old, list):
        return Edit(start, end, quote(separator.join(tags)))
    inside = text[start + 1 : end - 1]
    indent, closing = inside.removesuffix(inside.lstrip()), inside.removeprefix(inside.rstrip())
    items = f",{indent or ' '}".join(map(quote, tags))
    return Edit(start, end, f"[{indent}{items}{closing}]" if tags else "[]")


def _listed_entry(text: str, item: Item) -> Entry:
    pinboard = "href" in item  # where "description" is the title
    date = _text(item, "time") or _text(item, "created")
    post = Post(
        url=_text(item, "href" if pinboard else "url"),
        title=_text(item, "description" if pinboard else "title"),
        tags=_tags(item, " "),
        notes=_text(item, "extended" if pinboard else "description"),
        public=is_public(lambda name: _scalar(item.get(name)), unstated=True),
        saved_at=parse_date(date),
    )
    return Entry(post, date, _retagger(text, item, " "))


def _firefox_entries(text: str, root: Item) -> Iterator[Entry]:
    waiting: list[tuple[Item, tuple[str, ...], bool]] = [(root, (), False)]
    while waiting:
        node, folders, are_tags = waiting.pop()
        if "uri" in node or node.get("type") == "text/x-moz-place":
            date = _text(node, "dateadded")
            post = Post(
                url=_text(node, "uri"),
                title=_text(node, "title"),
                tags=folders if are_tags else _tags(node, ","),
                public=False,
                saved_at=parse_date(date),
            )
            yield Entry(post, date, None if are_tags else _retagger(text, node, ","), folders)
        elif isinstance(children := node.get("children"), list):
            if "root" not in node:  # the menu, the toolbar and the like are not the user's own folders
                folders = clean_tags((*folders, _text(node, "title")))[-MAX_FOLDER_DEPTH:]
            are_tags |= node.get("root") == "tagsFolder"  # older backups keep a folder for each tag
            waiting.extend(
                (child, folders, are_tags) for child in reversed(children) if isinstance(child, dict)
            )
