"""linkding's tags are records of their own: forms name them by id, and they outlive their bookmarks."""

import re
import threading
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from profiles.posts import Post, tag_key
from proxy.errors import InterruptedByUserError, UnexpectedReplyError
from proxy.events import Bookmark, BulkEdited, Event, Stale, TagRenamed
from proxy.sites.client import Client
from proxy.sites.linkding import api
from proxy.sites.parsing import get_json

_ALL = 100_000
_SAME_SAVE = 5.0  # the most seconds between the dates of a bookmark and of a tag that its save made


class Tags:
    def __init__(self) -> None:
        # `events` changes these in a worker, while our own requests read them on the event loop.
        self._lock = threading.Lock()
        self._names: dict[str, str] = {}  # by id; replaced whole, so that a reader needs no lock
        self._made_by_decoys: set[str] = set()

    async def refresh(self, client: Client) -> dict[str, float]:
        """Return when each tag was made, by id."""
        tags = (await get_json(client, "/api/tags/", limit=_ALL))["results"]
        with self._lock:
            self._names = {str(tag["id"]): tag["name"] for tag in tags}
        return {str(tag["id"]): datetime.fromisoformat(tag["date_added"]).timestamp() for tag in tags}

    async def learn_ids(self, client: Client, decoy: Post) -> None:
        """So that a rename of one of its tags can be followed."""
        if not self._knows(decoy.tags):
            await self.refresh(client)

    def _knows(self, tags: Iterable[str]) -> bool:
        return set(map(tag_key, tags)) <= set(map(tag_key, self._names.values()))

    def with_unknown(self, events: list[Event]) -> list[Event]:
        """A bulk edit can put a new tag on a decoy. Reading the history gives that tag's id."""
        added = (tag for event in events if isinstance(event, BulkEdited) and event.ids for tag in event.add)
        return events if self._knows(added) else [*events, Stale()]

    def changed(self, id: str | None, fields: dict[str, str]) -> list[Event]:
        """What a form on the tags page did."""
        if id:
            return self.renamed(id, fields["name"].strip().replace(" ", "-"))
        if "delete_tag" in fields:
            return self.renamed(fields["delete_tag"], None)
        target = fields.get("target_tag", "").strip()
        return [TagRenamed(old, target, match_case=False) for old in fields.get("merge_tags", "").split()]

    def renamed(self, id: str | None, new: str | None) -> list[Event]:
        with self._lock:
            if id is None or (old := self._names.get(id)) is None:
                return [Stale()]
            self._names = {key: name for key, name in (self._names | {id: new or ""}).items() if name}
            self._made_by_decoys.discard(id)  # the user has taken an interest in it
        return [TagRenamed(old, new, match_case=False)]

    async def left_by(self, client: Client, decoy: Bookmark) -> list[str]:
        """The ids of the tags that a decoy made and only this one still has."""
        with suppress(UnexpectedReplyError):  # an unused tag is no reason to leave a decoy
            return await self._left_by(client, decoy)
        return []

    async def _left_by(self, client: Client, decoy: Bookmark) -> list[str]:
        made_at, orphans = await self.refresh(client), []
        for id, name in self._names.items():
            if tag_key(name) not in decoy.post.tag_keys:
                continue
            with self._lock:
                if (
                    self._names.get(id) == name
                    and 0 <= made_at[id] - (decoy.post.saved_at or 0) <= _SAME_SAVE
                ):
                    self._made_by_decoys.add(id)
                ours = id in self._made_by_decoys
            # Deleting a tag strips it from every bookmark. So the search must be one that linkding cannot
            # misread, and it must prove itself by finding the decoy.
            if ours and re.fullmatch(r"[\w.+-]+", name):
                pages = [await get_json(client, path, q=f"#{name}", limit=2) for path in api.LISTS]
                if [str(item["id"]) for page in pages for item in page["results"]] == [decoy.id]:
                    orphans.append(id)
        return orphans

    async def delete(self, client: Client, ids: Iterable[str]) -> None:
        """They would stay in autocomplete, and lend their spelling to the user's later tags."""
        with suppress(InterruptedByUserError, UnexpectedReplyError):  # an unused tag is no reason to fail
            for id in ids:
                await api.delete(client, f"/api/tags/{id}/")
                self.renamed(id, None)
