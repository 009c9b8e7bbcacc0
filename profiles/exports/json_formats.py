"""JSON exports: lists of bookmarks under many tools' names for their fields, and the browsers' trees."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

from profiles.errors import TagveilError
from profiles.exports.dates import parse_date
from profiles.exports.entries import (
    DATE_NAMES,
    MAX_FOLDER_DEPTH,
    Document,
    Edit,
    Entry,
    Retag,
    clean_tags,
    split_words,
    visibility,
)
from profiles.exports.json_text import (
    PLACE,
    Item,
    decode_at,
    load,
    object_of,
    objects_of,
    scalar,
    text_of,
    thinned,
)
from profiles.exports.mastodon import UNJUDGED
from profiles.exports.outbox import outbox_entries
from profiles.posts import Post

# A plain list's tool, the keys that tell it, and whether a bookmark that does not say is public.
_LISTS = (
    ("Pinboard JSON", {"href"}, True),
    ("linkding JSON", {"url", "tagnames"}, False),
    ("Wallabag JSON", {"url", "tags", "isarchived", "createdat"}, False),
    ("Omnivore JSON", {"url", "labels", "savedat"}, False),
    ("Karakeep JSON", {"content", "tags", "createdat", "note"}, False),
    ("Delicious JSON", {"url", "tags"}, True),
    ("JSON", {"url", "labels"}, True),
)
_CHROME_EPOCH = -11_644_473_600  # it counts microseconds from 1601


def open_json(text: str) -> Document | None:
    loaded = load(text)
    root = object_of(loaded)
    if text_of(root, "type").startswith("text/x-moz-place"):
        return Document("Firefox JSON", _firefox_entries(text, root))
    if "bookmarkbar" in object_of(root.get("roots")):
        return Document("Chrome bookmarks", _chrome_entries(root["roots"]))
    if any(activities := objects_of(root.get("ordereditems"))):  # likes and bookmarks list only addresses
        return Document("Mastodon outbox", outbox_entries(text, activities), unjudged=UNJUDGED)
    if any("links" in collection for collection in objects_of(root.get("collections"))):
        return Document("Linkwarden JSON", _linkwarden_entries(text, root))
    listed = root.get("posts", root.get("bookmarks", root.get("results", loaded)))
    if not isinstance(listed, list):
        return None
    items = objects_of(listed)
    for name, signs, public in _LISTS:
        if not items or any(signs <= item.keys() for item in items):
            entries = _listed_entries(text, root, items, public=public)
            prefix = "." if name == "Pinboard JSON" else None
            return Document(name if items else "JSON", entries, _missing(root, items), hidden_prefix=prefix)
    return None


def _missing(root: Item, items: Sequence[Item]) -> str:
    """An API gives its bookmarks a page at a time."""
    total = root.get("count")
    if not isinstance(total, int) or total <= len(items):
        return ""
    return f"This is one page, with {len(items):,} of {total:,} bookmarks. For all, ask with ?limit={total}."


def _listed_entries(text: str, root: Item, items: Sequence[Item], *, public: bool) -> Iterator[Entry]:
    # Karakeep's lists are its folders.
    names = {text_of(each, "id"): text_of(each, "name") for each in objects_of(root.get("lists"))}
    for item in items:
        lists = item["lists"] if isinstance(item.get("lists"), list) else []
        yield _entry(text, item, clean_tags(names.get(scalar(each), "") for each in lists), public=public)


def _linkwarden_entries(text: str, root: Item) -> Iterator[Entry]:
    for collection in objects_of(root["collections"]):
        folders, public = clean_tags([text_of(collection, "name")]), collection.get("ispublic") is True
        for link in objects_of(collection.get("links")):
            yield _entry(text, link, folders, public=public)
    for link in objects_of(root.get("pinnedlinks")):
        if link.get("tags"):  # a second copy of a link, which must lose its tags with the first
            yield _entry(text, link, (), public=False)


def _entry(text: str, item: Item, folders: tuple[str, ...], *, public: bool) -> Entry:
    pinboard = "href" in item  # where "description" is the title
    date = text_of(item, *DATE_NAMES)
    key = next((name for name in ("tags", "tagnames") if name in item), "labels")
    public, unclear = visibility(lambda name: scalar(item.get(name)), unstated=public)
    post = Post(
        url=text_of(item, "href", "url") or text_of(object_of(item.get("content")), "url"),
        title=text_of(item, "description") if pinboard else text_of(item, "title", "name"),
        tags=_tags(item.get(key), " "),
        notes=text_of(item, "extended") if pinboard else _notes(item),
        public=public,
        saved_at=parse_date(date),
    )
    return Entry(post, date, _retagger(text, item, key, " "), folders, unclear)


def _notes(item: Item) -> str:
    texts = (text_of(item, name) for name in ("description", "note", "notes"))
    return "\n".join(dict.fromkeys(filter(None, texts)))


def _tags(value: object, separator: str) -> tuple[str, ...]:
    if isinstance(value, list):
        return clean_tags(map(_tag, value))
    if isinstance(value, dict):
        raise TagveilError("its tags are one JSON object, not a list. Export it as HTML or CSV instead.")
    text = "" if isinstance(value, bool) else scalar(value)
    return split_words(text) if separator == " " else clean_tags(text.split(separator))


def _tag(value: object) -> str:
    if not isinstance(value, dict | list):
        return scalar(value).strip()
    fields = {key.lower(): field for key, field in object_of(value).items()}
    if not fields.keys() & {"name", "label"}:
        raise TagveilError('its tags are JSON objects with no "name". Export it as HTML or CSV instead.')
    return text_of(fields, "name", "label").strip()


def _retagger(text: str, item: Item, key: str, separator: str) -> Retag | None:
    return partial(_retag, text, item[PLACE + key], separator) if PLACE + key in item else None


def _retag(text: str, start: int, separator: str, tags: Sequence[str]) -> Edit:
    if text[start] == "[":
        return thinned(text, start, lambda value: _tag(value) in tags)
    end = decode_at(text, start)[1]
    return Edit(start, end, json.dumps(separator.join(tags), ensure_ascii=text[start:end].isascii()))


def _firefox_entries(text: str, root: Item) -> Iterator[Entry]:
    waiting: list[tuple[Item, tuple[str, ...], bool]] = [(root, (), False)]
    while waiting:
        node, folders, are_tags = waiting.pop()
        if "uri" in node or node.get("type") == "text/x-moz-place":
            date = text_of(node, "dateadded")
            post = Post(
                url=text_of(node, "uri"),
                title=text_of(node, "title"),
                tags=folders if are_tags else _tags(node.get("tags"), ","),
                public=False,
                saved_at=parse_date(date),
            )
            yield Entry(post, date, None if are_tags else _retagger(text, node, "tags", ","), folders)
        elif children := objects_of(node.get("children")):
            if "root" not in node:  # the menu, the toolbar and the like are not the user's own folders
                folders = clean_tags((*folders, text_of(node, "title")))[-MAX_FOLDER_DEPTH:]
            are_tags |= node.get("root") == "tagsFolder"  # older backups keep a folder for each tag
            waiting.extend((child, folders, are_tags) for child in reversed(children))


def _chrome_entries(roots: Item) -> Iterator[Entry]:
    # The bar, "Other bookmarks" and the like are not the user's own folders.
    top = [node for root in roots.values() for node in objects_of(object_of(root).get("children"))]
    waiting: list[tuple[Item, tuple[str, ...]]] = [(node, ()) for node in reversed(top)]
    while waiting:
        node, folders = waiting.pop()
        if node.get("type") == "folder":
            folders = clean_tags((*folders, text_of(node, "name")))[-MAX_FOLDER_DEPTH:]
            waiting.extend((child, folders) for child in reversed(objects_of(node.get("children"))))
            continue
        date = text_of(node, "dateadded")
        counted = date.isdecimal() and len(date) == 17
        saved_at = int(date) / 1e6 + _CHROME_EPOCH if counted else None
        post = Post(text_of(node, "url"), text_of(node, "name"), public=False, saved_at=saved_at)
        yield Entry(post, date, None, folders)
