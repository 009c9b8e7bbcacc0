"""What is kept of the feeds between runs, in an owner-only file: the secret share, and each feed's pages."""

import secrets
from pathlib import Path

from pydantic import BaseModel, Field

from forgery.account import Page
from forgery.supply.directory import Feed
from forgery.supply.share import KEPT_PAGES
from forgery.timing import DAY, HOUR
from profiles.files import write_private
from profiles.posts import page_key
from proxy.pause import growing_pause

REFRESH_SECONDS = 12 * HOUR
RETRY_SECONDS = 600.0  # after a failure; it doubles, up to half the time between refreshes
ASIDE_SECONDS = 30 * DAY


class Record(BaseModel):
    """One feed, or one file of a directory."""

    added: bool = False  # by the user
    pages: list[Page] = []
    judged: list[str] = []  # the addresses that it showed at the last reading
    items: int = 0  # that were new, at the last reading that had any
    refused: dict[str, int] = {}  # how many of those could not be used, by reason
    fault: str | None = None  # at the last attempt
    failures: int = 0  # in a row
    tried_at: float = 0.0
    read_at: float = 0.0
    aside_until: float = 0.0  # another feed has its place until then

    def is_due(self, now: float) -> bool:
        retry = growing_pause(self.failures, RETRY_SECONDS, REFRESH_SECONDS / 2)
        return not 0 <= now - self.tried_at < (retry if self.failures else REFRESH_SECONDS)

    def fail(self, fault: str, now: float) -> None:
        self.fault, self.failures, self.tried_at = fault, self.failures + 1, now

    def take(self, pages: list[Page], refused: dict[str, int], now: float) -> None:
        """Items that have dropped out of the feed are kept, until newer ones push them out."""
        known = {page_key(page.post.url): page for page in (*pages, *self.pages)}
        self.pages = list(known.values())[:KEPT_PAGES]
        if pages or refused:
            self.items, self.refused = len(pages) + sum(refused.values()), refused
        self.fault, self.failures, self.tried_at, self.read_at = None, 0, now, now

    def outcome(self) -> str:
        """What it supplied, or why not."""
        if not self.tried_at:
            return "not read yet, since no decoy has needed a page"
        refused = "".join(f", {number} {why}" for why, number in self.refused.items())
        said = (
            self.fault or f"{self.items - sum(self.refused.values())} of {self.items} items usable{refused}"
        )
        return f"{said}; replaced" if self.aside_until else said


class FeedFile(BaseModel):
    secret: str = Field(default_factory=lambda: secrets.token_hex(16))
    extra_turns: int = 0
    turned_at: float = 0.0
    listed: dict[str, list[Feed]] = {}  # by the address of each directory file that has been downloaded
    downloads: dict[str, Record] = {}  # the directory files that have failed
    records: dict[str, Record] = {}  # the feeds

    @classmethod
    def load(cls, path: Path) -> "FeedFile":
        return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()

    def save(self, path: Path) -> None:
        write_private(path, self.model_dump_json().encode())
