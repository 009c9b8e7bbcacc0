"""What a Bluesky post or profile says, read the same way from a `.car` export and from the live account."""

from collections.abc import Iterator, Mapping
from typing import Any

import libipld

from profiles import post_text
from profiles.errors import TagveilError
from profiles.exports.dates import parse_date
from profiles.exports.entries import Document, Entry, clean_tags
from profiles.exports.json_text import Item, object_of, objects_of, scalar, text_of
from profiles.posts import Post

POSTS, PROFILE = "app.bsky.feed.post", "app.bsky.actor.profile"
UNJUDGED = (
    "Your likes, reposts, follows, blocks and lists are public too, and Tagveil does not judge them. "
    "It reads the descriptions of pictures and videos, but does not look at them."
)


def profile_url(did: str) -> str:
    """By the account's lasting name, since a handle can change."""
    return f"https://bsky.app/profile/{did}"


def post_url(did: str, key: str) -> str:
    return f"{profile_url(did)}/post/{key}"


def read_post(did: str, key: str, record: Item) -> Post:
    """Any app may have written the record, so no field is taken on trust."""
    features = [
        each for facet in objects_of(record.get("facets")) for each in objects_of(facet.get("features"))
    ]
    embed = object_of(record.get("embed"))
    media = object_of(embed.get("media")) or embed  # a quote keeps its pictures one level down
    card = object_of(media.get("external"))
    described = [media, *objects_of(media.get("images")), *objects_of(media.get("items"))]
    warnings = objects_of(object_of(record.get("labels")).get("values"))
    parts = [
        _with_whole_links(record),
        *(text_of(each, "val") for each in warnings),
        *(text_of(each, "alt") for each in described),
        text_of(card, "title"),
        text_of(card, "description"),
    ]
    more_tags = record["tags"] if isinstance(record.get("tags"), list) else []
    tags = clean_tags([*(text_of(each, "tag") for each in features), *map(scalar, more_tags)])
    return Post(
        url=post_url(did, key),
        title=post_text.compose(parts, (text_of(each, "uri") for each in (*features, card))),
        tags=tuple(dict.fromkeys(tags)),
        saved_at=parse_date(text_of(record, "createdAt")),
    )


def _with_whole_links(record: Item) -> str:
    """The app cuts a link short in the text, and keeps the whole of it in a facet."""
    written = text_of(record, "text")
    text, encoded = written, written.encode()
    for facet in objects_of(record.get("facets")):
        start, end = map(object_of(facet.get("index")).get, ("byteStart", "byteEnd"))
        if not (isinstance(start, int) and isinstance(end, int)):
            continue
        shown = encoded[start:end].decode(errors="ignore")
        for link in (text_of(each, "uri") for each in objects_of(facet.get("features"))):
            if "." in shown.rstrip(".") and shown.rstrip(".") in link and link not in text:
                text = text.replace(shown, link, 1)
    return text


def read_profile(did: str, record: Item) -> Post:
    parts = (text_of(record, name) for name in ("displayName", "pronouns", "description"))
    title = post_text.compose(parts, [text_of(record, "website")])
    return Post(profile_url(did), title, saved_at=parse_date(text_of(record, "createdAt")))


def is_car(data: bytes) -> bool:
    return data[1:8] == b"\xa2eroots"  # its header, after one byte of length


def open_car(data: bytes) -> Document:
    try:
        header, blocks = libipld.decode_car(data)
        commit = blocks[header["roots"][0]]
        entries = list(_entries(scalar(commit["did"]), blocks, commit["data"]))
    except (ValueError, LookupError, TypeError, RecursionError):
        raise TagveilError(
            "the CAR file is damaged, cut short or not a Bluesky account. In Bluesky, choose Export my data again."
        ) from None
    return Document("Bluesky export", iter(entries), unjudged=UNJUDGED)


def _entries(did: str, blocks: Mapping[bytes, Any], root: bytes) -> Iterator[Entry]:
    for path, cid in sorted(_paths(blocks, root)):
        collection, _, key = path.partition("/")
        if collection in (POSTS, PROFILE):
            record = object_of(blocks[cid])
            post = read_post(did, key, record) if collection == POSTS else read_profile(did, record)
            yield Entry(post, text_of(record, "createdAt"), None)


def _paths(blocks: Mapping[bytes, Any], root: bytes) -> Iterator[tuple[str, bytes]]:
    """Walks the repository's tree. Within a node, each key leaves out what it shares with the one before."""
    waiting, seen = [root], set()
    while waiting:
        cid = waiting.pop()
        if cid in seen:
            raise ValueError("the tree has a loop")
        seen.add(cid)
        node, key = blocks[cid], b""
        for item in node["e"]:
            key = key[: item["p"]] + item["k"]
            yield key.decode(), item["v"]
        waiting += filter(None, [node["l"], *(item["t"] for item in node["e"])])
