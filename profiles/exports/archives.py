"""Chooses what to unpack from a ZIP. Nothing else in it is opened."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import BinaryIO
from zipfile import ZipInfo

from profiles.errors import TagveilError

MAX_MEMBERS = 200_000  # Mastodon adds a file for each picture, and Omnivore for each article
SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")

_NOT_EXPORTS = ("__macosx/", "content/")  # the second holds Omnivore's saved articles
_EXPORT_SUFFIXES = (".csv", ".tsv", ".html", ".htm", ".json", ".xml", ".car")
_NEVER_OPENED = re.compile(r"passw|payment ?cards")
# Safari translates the names of its files. Its bookmarks alone spell the element this way.
_SAFARI = re.compile(rb"<!DOCTYPE NETSCAPE-Bookmark-file-1>.*<Title>", re.DOTALL)


def may_be_export(member: ZipInfo) -> bool:
    name = member.filename.lower()
    ruled_out = name.startswith(_NOT_EXPORTS) or _NEVER_OPENED.search(PurePosixPath(name).name)
    return name.endswith(_EXPORT_SUFFIXES) and not ruled_out


def unzip(file: BinaryIO, most_bytes: int, *, whole: bool) -> list[tuple[ZipInfo, bytes]]:
    """The members that may hold bookmarks or, for a copy, the `whole` of them. Safari's gives only its bookmarks."""
    try:
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                raise TagveilError("this is a spreadsheet or an office document. Save it as CSV (UTF-8).")
            if len(members) > MAX_MEMBERS:
                raise TagveilError(f"the ZIP holds over {MAX_MEMBERS:,} files. Unpack the export from it.")
            chosen = _safaris_bookmarks(archive) or (members if whole else _exports(members))
            if sum(member.file_size for member in chosen) > most_bytes:
                raise TagveilError(
                    f"the ZIP unpacks to a size over the limit of {most_bytes // 10**6} MB. "
                    "Unpack the export from it, or export fewer bookmarks."
                )
            return [(member, _read(archive, member, member.file_size + 1)) for member in chosen]
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        NotImplementedError,
        OverflowError,
        OSError,
    ):
        raise TagveilError("the ZIP is damaged or cut short. Download it again.") from None


def _exports(members: Sequence[ZipInfo]) -> list[ZipInfo]:
    exports = list(filter(may_be_export, members))
    outboxes = [member for member in exports if PurePosixPath(member.filename).name == "outbox.json"]
    return outboxes or exports


def _safaris_bookmarks(archive: zipfile.ZipFile) -> list[ZipInfo]:
    """Its export also holds passwords, cards and history. Each browser profile may add a page."""
    pages = [each for each in archive.infolist() if may_be_export(each) and each.filename.endswith(".html")]
    return [page for page in pages[:20] if _SAFARI.search(_read(archive, page, 500))]


def _read(archive: zipfile.ZipFile, member: ZipInfo, most_bytes: int) -> bytes:
    # Only these two methods can be stopped at the size that the ZIP declares.
    if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise TagveilError("the ZIP is encrypted, or compressed in an unusual way. Unpack it first.")
    with archive.open(member) as file:
        return file.read(most_bytes)
