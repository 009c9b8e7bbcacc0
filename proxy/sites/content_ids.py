"""The hashes (CIDs) by which the AT Protocol names a record and its media, worked out from the content itself."""

import base64
import hashlib
import re
from collections.abc import Iterator
from typing import Any

import libipld

_RECORD, _MEDIA = b"\x01\x71\x12\x20", b"\x01\x55\x12\x20"  # version 1, CBOR or raw, SHA-256, 32 bytes
_MEDIA_ID = re.compile(r"bafkrei[a-z2-7]{52}")


def of_media(data: bytes) -> str:
    return libipld.encode_cid(_MEDIA + hashlib.sha256(data).digest())


def of_record(record: object) -> str | None:
    """None for JSON that is no record."""
    try:
        encoded = libipld.encode_dag_cbor(_as_stored(record))
    except (ValueError, TypeError, OverflowError, RecursionError):
        return None
    return libipld.encode_cid(_RECORD + hashlib.sha256(encoded).digest())


def _as_stored(value: object) -> object:
    """JSON spells links and bytes as objects. libipld takes a link as its bytes."""
    match value:
        case {"$link": str(link), **rest} if not rest:
            return libipld.decode_multibase(link)[1]
        case {"$bytes": str(text), **rest} if not rest:
            return base64.b64decode(text + "==")
        case dict():
            return {name: _as_stored(each) for name, each in value.items()}
        case list():
            return [_as_stored(each) for each in value]
    return value


def media_in(record: object) -> dict[str, dict[str, Any]]:
    """Each picture, video and caption file that a record refers to, in whatever field, by its hash."""
    found = {}
    for each in _objects(record):
        match each:
            case {"$type": "blob", "ref": {"$link": str(cid)}} if _MEDIA_ID.fullmatch(cid):
                found[cid] = each
    return found


def has_old_media(record: object) -> bool:
    """Posts from early 2023 name their media in a way that servers no longer accept, and so would not take back."""
    return any(
        each.keys() == {"cid", "mimeType"} or (each.get("$type") == "blob" and not media_in(each))
        for each in _objects(record)
    )


def _objects(root: object) -> Iterator[dict[str, Any]]:
    waiting = [root]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
