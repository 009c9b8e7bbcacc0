"""The public directories of feeds: which files to download, and the harmless feeds in them."""

import hashlib
import html
import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import quote

from forgery.account import host_of
from forgery.lists import DATA, lines
from profiles.errors import TagveilError

# Most of the OPML files are not well-formed XML.
_OPML_FEED = re.compile(r'xmlUrl="([^"]+)"')


@dataclass(frozen=True, slots=True)
class Feed:
    url: str
    subject: str = ""  # none is known for a feed that the user added
    language: str = "en"


@dataclass(frozen=True, slots=True)
class Listing:
    """One file of a directory. It has one subject, or sections that each have one."""

    url: str
    sha256: str
    subject: str | Mapping[str, str]

    def feeds(self, data: bytes) -> list[Feed]:
        if hashlib.sha256(data).hexdigest() != self.sha256:
            raise TagveilError("it does not match its checksum")
        if isinstance(self.subject, str):
            feeds = [Feed(html.unescape(url), self.subject) for url in _OPML_FEED.findall(data.decode())]
        else:
            sections = json.loads(data)
            feeds = [
                Feed(url, subject, sections[name]["source_language"])
                for name, subject in self.subject.items()
                for url in sections[name]["feeds"]
            ]
        return [feed for feed in feeds if host_of(feed.url)]


def listings() -> list[Listing]:
    return [
        Listing(directory["address"] + quote(name), file["sha256"], file.get("subject") or file["sections"])
        for directory in _table()["directories"]
        for name, file in directory["files"].items()
    ]


def own_feeds() -> list[Feed]:
    return [Feed(url, subject, *language) for subject, url, *language in map(str.split, lines("feeds.txt"))]


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((DATA / "directories.toml").read_text(encoding="utf-8"))
