"""Mastodon's `outbox.json`."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial

from profiles.exports.dates import parse_date
from profiles.exports.entries import Edit, Entry, clean_tags
from profiles.exports.json_text import PLACE, Item, decode_at, object_of, objects_of, scalar, text_of
from profiles.exports.markup import unescape
from profiles.exports.mastodon import Visibility, status_post
from profiles.posts import tag_key
from profiles.spelling import compact

_EVERYONE = ("https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public")
_HASHTAG_LINK = re.compile(r"<a\s[^<>]*+>[#\uff03](?:<span>)?([^<>]*+)(?:</span>)?</a>")


def outbox_entries(text: str, activities: Sequence[Item]) -> Iterator[Entry]:
    for activity in activities:
        note, date = object_of(activity.get("object")), text_of(activity, "published")
        extras = (each for name in ("attachment", "oneof", "anyof") for each in objects_of(note.get(name)))
        post = status_post(
            url=text_of(note, "url", "id"),
            warning=text_of(note, "summary"),
            content=text_of(note, "content"),
            more=(text_of(each, "name") for each in extras),
            tags=clean_tags(map(_hashtag, objects_of(note.get("tag")))),
            visibility=_visibility(activity, note),
            saved_at=parse_date(date),
        )
        start = activity.get(PLACE + "object")
        retag = None if start is None else partial(_retag, text, start)
        skip = "a boost" if activity.get("type") == "Announce" else ""
        yield Entry(post, date, retag, skip=skip, tags_in_text=True)


def _visibility(activity: Item, note: Item) -> Visibility:
    """An unlisted post has everyone in `cc`, and anyone can read it."""
    fields = [each.get(name) for each in (activity, note) for name in ("to", "cc")]
    readers = [scalar(each) for field in fields for each in (field if isinstance(field, list) else [field])]
    if any(reader in _EVERYONE for reader in readers):
        return "public"
    return "private" if any(reader.endswith("/followers") for reader in readers) else "direct"


def _hashtag(tag: Item) -> str:
    return text_of(tag, "name").removeprefix("#").strip() if tag.get("type") == "Hashtag" else ""


def _retag(text: str, start: int, tags: Sequence[str]) -> Edit:
    """A hashtag also stands in the post's text, as a link, so it goes from there too."""
    note, end = decode_at(text, start)
    gone = {_hashtag(tag) for tag in objects_of(note.get("tag"))} - {"", *tags}
    spellings = {compact(tag) or tag_key(tag) for tag in gone}  # the list's names may have lost their accents

    def unlinked(content: object) -> object:
        if not isinstance(content, str):
            return content
        return _HASHTAG_LINK.sub(
            lambda link: "" if (compact(unescape(link[1])) or link[1]) in spellings else link[0], content
        )

    for name, value in note.items():
        if name == "tag" and gone:
            note[name] = [tag for tag in value if _hashtag(object_of(tag)) not in gone]
        elif name == "content":
            note[name] = unlinked(value)
        elif name == "contentMap" and isinstance(value, dict):
            note[name] = {language: unlinked(content) for language, content in value.items()}
    old = text[start:end]
    separators = (", ", ": ") if '": ' in old[:20] else (",", ":")
    return Edit(start, end, json.dumps(note, ensure_ascii=old.isascii(), separators=separators))
