"""Opens an export file, or each export inside a ZIP, and recognises its format by its content."""

import codecs
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from profiles.errors import TagveilError
from profiles.exports.entries import Document
from profiles.exports.json_formats import open_json
from profiles.exports.json_text import is_json
from profiles.exports.netscape import open_netscape
from profiles.exports.pinboard_xml import open_pinboard_xml
from profiles.exports.tables import open_table

MAX_BYTES = 100_000_000  # of a file, and of all that a ZIP unpacks to
MAX_ZIP_MEMBERS = 50_000  # Omnivore adds a file for each article

UNKNOWN_FORMAT = (
    "this is not a bookmark export that Tagveil knows. It reads bookmark HTML, Pinboard XML, the JSON and CSV "
    'of many bookmarking tools, and any CSV whose header names a "url" and a "tags" column.'
)
_UNKNOWN_JSON = (
    "this JSON is not a bookmark export that Tagveil knows. Export the bookmarks as HTML or CSV, or write "
    'them as a list of objects that each have "url" and "tags".'
)
_OTHER_FILES = {
    b"mozLz4": "this is a compressed Firefox backup. In Firefox, choose Export Bookmarks to HTML.",
    b"SQLite format": "this is a database. Export your bookmarks from it as HTML.",
    b"\x1f\x8b": "this file is compressed with gzip. Unpack it first.",
    b"\xd0\xcf\x11\xe0": "this is a spreadsheet. Save it as CSV (UTF-8).",
}
_NOTES = re.compile(r"(?:\s*+(?:/[/*]|#|```).*+)++")
_NOT_EXPORTS = ("__macosx/", "content/")  # the second holds Omnivore's saved articles
_EXPORT_SUFFIXES = (".csv", ".tsv", ".html", ".htm", ".json", ".xml")


@dataclass(frozen=True, slots=True)
class Part:
    """A whole file, or one member of a ZIP."""

    data: bytes
    member: zipfile.ZipInfo | None = None

    def open(self) -> Document | None:
        """None for a member of a ZIP that holds no bookmarks."""
        name = self.member.filename.lower() if self.member else ""
        if self.member and (name.startswith(_NOT_EXPORTS) or not name.endswith(_EXPORT_SUFFIXES)):
            return None
        if document := _recognise(self.text()):
            return document
        if self.member and not name.endswith(".csv"):  # such as Pocket's annotations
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


def read_parts(path: Path) -> list[Part]:
    with naming(path):
        try:
            _check_size(path.stat().st_size, "the file is")
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)  # a pipe has no size to check first
        except OSError as error:
            raise TagveilError(f"{error.strerror}. Give the path of an export file.") from None
        _check_size(len(data), "the file is")
        return unpack(data)


def _check_size(size: int, subject: str) -> None:
    if size > MAX_BYTES:
        raise TagveilError(
            f"{subject} over the limit of {MAX_BYTES // 10**6} MB. "
            "Export fewer bookmarks, choose a format without icons and articles, or unpack the export from its ZIP."
        )


def unpack(data: bytes) -> list[Part]:
    if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return [Part(data)]
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            _check_size(sum(member.file_size for member in members), "the ZIP unpacks to a size")
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                raise TagveilError("this is a spreadsheet or an office document. Save it as CSV (UTF-8).")
            if len(members) > MAX_ZIP_MEMBERS:
                raise TagveilError(
                    f"the ZIP holds over {MAX_ZIP_MEMBERS:,} files. Unpack the export from it."
                )
            return [Part(_read_member(archive, member), member) for member in members]
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError):
        raise TagveilError("the ZIP is damaged or cut short. Download it again.") from None


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Only these two methods can be stopped at the size that the ZIP declares.
    if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise TagveilError("the ZIP is encrypted, or compressed in an unusual way. Unpack it first.")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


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
        return open_pinboard_xml(text) or open_netscape(text)
    if (notes := _NOTES.match(text)) and is_json(text[notes.end() :]):
        raise TagveilError("a comment or a code fence stands above the JSON. Remove it.")
    return open_json(text) if is_json(text) else open_table(text) or open_netscape(text)
