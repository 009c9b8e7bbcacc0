"""The part of a site that makes bookmarks private."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from proxy.errors import RateLimitError
from proxy.events import Bookmark
from proxy.sites.base import Part, Site
from proxy.sites.client import Client


class AllowanceError(RateLimitError):
    """From a hider that stops short of the site's limit by itself. The work carries on after `seconds`."""


class Hider[S: Site](Part[S], ABC):
    traces: ClassVar[str] = ""  # what a visitor can still tell, in sentences
    private_place: ClassVar[str | None] = None  # where hiding is moving, the collection that it moves to

    def batch(self, client: Client) -> int:
        """How many bookmarks `change` takes at once. It must make one write of them."""
        return 1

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
    async def change(self, client: Client, found: Sequence[Bookmark], *, public: bool) -> None:
        """Set the visibility of what `locate` has just returned, whose `place` is where to publish it.

        The caller looks again to see that it worked.
        """
