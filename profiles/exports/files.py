"""Opens an export file, or each export inside a ZIP, and recognises its format by its content."""

import codecs
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import lz4.block

from profiles.errors import TagveilError
from profiles.exports import archives
from profiles.exports.bluesky import is_car, open_car
from profiles.exports.entries import Document
from profiles.exports.json_formats import open_json
from profiles.exports.json_text import is_json
from profiles.exports.netscape import open_netscape
from profiles.exports.pinboard_xml import open_pinboard_xml
from profiles.exports.shaarli_feed import open_shaarli_feed
from profiles.exports.tables import open_table

MAX_BYTES = 100_000_000  # of a file, and of all that is unpacked from a ZIP

UNKNOWN_FORMAT = (
    "this is not a bookmark export that Tagveil knows. It reads bookmark HTML, Pinboard XML, the JSON and CSV "
    'of many bookmarking tools, and any CSV whose header names a "url" and a "tags" column.'
)
_UNKNOWN_JSON = (
    "this JSON is not a bookmark export that Tagveil knows. Export the bookmarks as HTML or CSV, or write "
    'them as a list of objects that each have "url" and "tags".'
)
_OTHER_FILES = {
    b"SQLite format": "this is a database. Export your bookmarks from it as HTML.",
    b"\x1f\x8b": "this file is compressed with gzip. Unpack it first.",
    b"\xd0\xcf\x11\xe0": "this is a spreadsheet. Save it as CSV (UTF-8).",
}
_NOTES = re.compile(r"(?:\s*+(?:/[/*]|#|```).*+)++")
_FIREFOX = b"mozLz40\0"


@dataclass(frozen=True, slots=True)
class Part:
    """A whole file, or one member of a ZIP."""

    data: bytes
    member: zipfile.ZipInfo | None = None

    def open(self) -> Document | None:
        """None for a member of a ZIP that holds no bookmarks."""
        if self.member and not archives.may_be_export(self.member):
            return None
        if is_car(self.data):
            return open_car(self.data)
        if document := _recognise(self.text()):
            return document
        if self.member and not self.member.filename.lower().endswith(".csv"):  # such as Pocket's annotations
            return None
        raise TagveilError(_UNKNOWN_JSON if is_json(self.text()) else UNKNOWN_FORMAT)

    def text(self) -> str:
        return _decode(self.data)

    def with_text(self, text: str) -> "Part":
        return Part(
            text.encode("utf-8-sig" if self.data.startswith(codecs.BOM_UTF8) else "utf-8"), self.member
        )


@contextmanager
def naming(path: Path, part: Part | None = None) -> Iterator[None]:
    """Put the file's name in front of a reader's message."""
    try:
        yield
    except TagveilError as error:
        inside = f" ({part.member.filename})" if part and part.member else ""
        raise TagveilError(f"{path}{inside}: {error}") from None


def read_parts(path: Path, *, whole: bool) -> list[Part]:
    """Unless the `whole` of a ZIP is wanted, its pictures and the like stay packed, and count towards no limit."""
    with naming(path):
        try:
            with path.open("rb") as file:
                if file.seekable() and file.peek().startswith(archives.SIGNATURES):
                    return [
                        Part(data, member) for member, data in archives.unzip(file, MAX_BYTES, whole=whole)
                    ]
                _check_size(path.stat().st_size)
                data = file.read(MAX_BYTES + 1)  # a pipe has no size to check first
        except OSError as error:
            raise TagveilError(f"{error.strerror}. Give the path of an export file.") from None
        _check_size(len(data))
        return unpack(data, whole=whole)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TagveilError(
            f"the file is over the limit of {MAX_BYTES // 10**6} MB. "
            "Export fewer bookmarks, or choose a format without icons and articles."
        )


def unpack(data: bytes, *, whole: bool = True) -> list[Part]:
    if data.startswith(archives.SIGNATURES):
        members = archives.unzip(io.BytesIO(data), MAX_BYTES, whole=whole)
        return [Part(content, member) for member, content in members]
    return [Part(_firefox_json(data.removeprefix(_FIREFOX)) if data.startswith(_FIREFOX) else data)]


def _firefox_json(packed: bytes) -> bytes:
    _check_size(int.from_bytes(packed[:4], "little"))
    try:
        return bytes(lz4.block.decompress(packed))
    except (lz4.block.LZ4BlockError, ValueError):
        raise TagveilError("the Firefox backup is damaged or cut short. Take another one.") from None


def _decode(data: bytes) -> str:
    for signature, message in _OTHER_FILES.items():
        if data.startswith(signature):
            raise TagveilError(message)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise TagveilError(f"line {line} is not UTF-8 text. Save the file with the UTF-8 encoding.") from None


def _recognise(text: str) -> Document | None:
    if not text or text.isspace():
        return Document("empty file", iter(()))
    if text[:1000].lstrip().startswith("<"):
        return open_pinboard_xml(text) or open_shaarli_feed(text) or open_netscape(text)
    if (notes := _NOTES.match(text)) and is_json(text[notes.end() :]):
        raise TagveilError("a comment or a code fence stands above the JSON. Remove it.")
    return open_json(text) if is_json(text) else open_table(text) or open_netscape(text)
