"""The part of a site that makes bookmarks private."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from proxy.errors import RateLimitError
from proxy.events import Bookmark
from proxy.sites.base import Part, Site
from proxy.sites.client import Client, Login

USE_BROWSER = "Log in to the site in a browser that uses Tagveil, and try again."


class AllowanceError(RateLimitError):
    """From a hider that stops short of the site's limit by itself. The work carries on after `seconds`."""


class Hider[S: Site](Part[S], ABC):
    traces: ClassVar[str] = ""  # what a visitor can still tell, in sentences
    private_place: ClassVar[str | None] = None  # where hiding is moving, the collection that it moves to
    several_places: ClassVar[bool] = False  # it can be in several at once, so a move can stop half way

    def batch(self, client: Client) -> int:
        """How many bookmarks `change` takes at once."""
        return 1

    def together(self, client: Client) -> int:
        """How many `locate` takes at once. More than a batch only where ids are never reused."""
        return self.batch(client)

    def seconds_for(self, count: int, *, public: bool) -> float | None:
        """About how long so many changes will take, where the site's allowance decides that."""
        return None

    def edit_url(self, bookmark: Bookmark) -> str:
        """Where its owner can change it on the site."""
        return self.site.url

    @abstractmethod
    async def locate(self, client: Client, wanted: Sequence[Bookmark]) -> list[Bookmark]:
        """What the site now holds at these URLs. An id in `wanted` is only a hint, since ids are reused."""

    async def obstacle(self, client: Client, found: Bookmark, *, public: bool) -> str | None:
        """Why `change` would alter more than this bookmark's visibility, or fail, if it would."""
        return None

    @abstractmethod
    async def change(
        self, client: Client, found: Sequence[Bookmark], *, public: bool
    ) -> Sequence[Bookmark] | None:
        """Set the visibility of what `locate` has just returned, whose `place` is where to publish it.

        Return them as stored if the site's replies give each whole record, or None to have them looked up.
        """

    async def shown_to_visitors(self, client: Client, bookmark: Bookmark) -> bool | None:
        """Look for it with no login. None where that cannot be done."""
        return None


class TakesPassword(ABC):
    """A hider that needs far fewer writes under a browser's login than under an API token."""

    @abstractmethod
    async def log_in(self, client: Client, user: str, password: str) -> Login:
        """Try once only: a site may ban an address that keeps failing."""

    @abstractmethod
    async def log_out(self, client: Client) -> None: ...
