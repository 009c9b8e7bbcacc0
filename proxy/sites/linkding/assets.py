"""The files that hang from a linkding bookmark. A list shows none of them, though each moves its date."""

from dataclasses import replace
from datetime import datetime

from proxy.events import Bookmark
from proxy.sites.client import Client
from proxy.sites.linkding.api import FILE
from proxy.sites.parsing import ACCEPT_JSON, answer

_SNAPSHOT_SECONDS = 24 * 3600  # how long one may wait in the server's queue


class Assets:
    def __init__(self) -> None:
        self._by_snapshots: dict[str | None, float | None] = {}  # by id, a date that a snapshot explains

    async def inspect(self, client: Client, found: Bookmark) -> Bookmark:
        """The bookmark with what its files say of it. Older servers have none, and answer 404."""
        response = await client.send("GET", f"/api/bookmarks/{found.id}/assets/", headers=ACCEPT_JSON)
        assets = [] if response.status_code == 404 else answer(response)["results"]
        if any(asset["asset_type"] != "snapshot" for asset in assets):
            return replace(found, marks=(*found.marks, FILE))
        asked = (datetime.fromisoformat(asset["date_created"]).timestamp() for asset in assets)
        if any(0 <= (found.modified_at or 0) - moment <= _SNAPSHOT_SECONDS for moment in asked):
            self._by_snapshots[found.id] = found.modified_at
        return self.as_edited(found)

    def as_edited(self, found: Bookmark) -> Bookmark:
        """A snapshot is the server's own work, and no edit."""
        if self._by_snapshots.get(found.id) != found.modified_at:
            return found
        return replace(found, modified_at=found.post.saved_at)
