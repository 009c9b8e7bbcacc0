"""A Bluesky account, on whichever server holds it. A post that has been taken down counts as a private one."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urljoin

from profiles.exports.bluesky import POSTS, PROFILE, UNJUDGED, read_post, read_profile
from proxy.errors import UnexpectedReplyError
from proxy.events import Bookmark, Survey
from proxy.sites import content_ids
from proxy.sites.base import Site
from proxy.sites.bluesky.xrpc import ClosedAccountError, Server, error_name
from proxy.sites.client import Client, Login, Reply, Request
from proxy.sites.parsing import Paging, answer, as_list, text
from proxy.sites.vault import KeepsVault

PROFILE_KEY = "self"


class Bluesky(Site, KeepsVault):
    label = "Bluesky"
    has_posts = True
    unjudged = UNJUDGED
    refusal = "A decoy on Bluesky would be spam to your followers and to everyone who reads its hashtags."
    takes_token = True
    token_help = "An app password. In Bluesky, make one under Settings, Privacy and security, App passwords."

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.server = Server()

    def base_urls(self) -> list[str]:
        return []  # none of the user's own traffic is read, so none is decrypted

    @classmethod
    def recognise(cls, page: Reply, url: str) -> str | None:
        """A server of the user's own, by its front page."""
        known = "This is an AT Protocol Personal Data Server" in text(page)[:3000]
        return urljoin(url, "/").rstrip("/") if known else None

    def token_login(self, token: str) -> Login:
        return Login("token", self.url, f"{self.handle} {token}")

    def turned_down(self, request: Request, response: Reply) -> bool:
        return False  # `Server` tells a lapsed session from a wrong password

    async def identify(self, client: Client, expected: str | None) -> str:
        session = answer(await self.server.as_owner(client, "GET", "server.getSession"))
        if session.get("active") is False:
            raise ClosedAccountError
        return str(session["did"])

    async def stamp(self, client: Client) -> str:
        did = await self.identify(client, None)
        return str(answer(await self.server.ask(client, "sync.getLatestCommit", did=did))["rev"])

    async def survey(self, client: Client) -> Survey:
        return Survey()  # each write names the version that it expects, so another device can lose nothing

    async def history(self, client: Client) -> AsyncIterator[Sequence[Bookmark]]:
        # Anyone could list these posts. Only the account that has just logged in is ever read.
        did = await self.identify(client, None)
        down, later = await asyncio.to_thread(self.vault(did).held), list[Bookmark]()
        keys = {key for key, _ in down}
        if profile := await self.fetch(client, did, PROFILE_KEY, PROFILE):
            yield [Bookmark(read_profile(did, profile["value"]), PROFILE_KEY)]
        async for page in self._pages(client, did):
            posts: list[Bookmark] = []
            for each in page:
                key = each["uri"].rpartition("/")[2]
                # A post that has a copy's address comes after the copy, so as not to pass for an edit of it.
                (later if key in keys else posts).append(Bookmark(read_post(did, key, each["value"]), key))
                if key in keys and (key, each["cid"]) in down:
                    down.remove((key, each["cid"]))
                    await self.release(client, did, key, each)
            yield posts
        newest = dict(down).items()
        yield await asyncio.to_thread(lambda: [self.from_vault(did, key, cid) for key, cid in newest]) + later

    async def _pages(self, client: Client, did: str) -> AsyncIterator[list[Any]]:
        query, paging = {"repo": did, "collection": POSTS, "limit": "100"}, Paging()
        while True:
            page = answer(await self.server.ask(client, "repo.listRecords", **query))
            paging.check(each["uri"] for each in as_list(page["records"]))
            yield page["records"]
            if not (page["records"] and page.get("cursor")):
                return
            query["cursor"] = page["cursor"]

    async def fetch(self, client: Client, did: str, key: str, collection: str = POSTS) -> Any:
        """The record as a visitor gets it, with its hash. None only when the server says that there is none."""
        reply = await self.server.ask(client, "repo.getRecord", repo=did, collection=collection, rkey=key)
        if error_name(reply) == "RecordNotFound":
            return None
        found = answer(reply)
        return {"cid": str(found["cid"]), "value": dict(found["value"])}

    async def download(self, client: Client, did: str, cid: str) -> bytes | None:
        """None if the server lacks it, or gives something else."""
        reply = await self.server.ask(client, "sync.getBlob", did=did, cid=cid)
        if reply.status_code in (400, 404):
            return None
        if reply.status_code != 200:
            raise UnexpectedReplyError(reply.status_code)
        data = reply.raw_content or b""
        return data if await asyncio.to_thread(content_ids.of_media, data) == cid else None

    async def release(self, client: Client, did: str, key: str, shown: Any) -> None:
        """Let go of the copy of a post that is up, once the server has given back every byte of it."""
        vault, cid = self.vault(did), shown["cid"]
        if not vault.can_spare(key, cid) or content_ids.of_record(shown["value"]) != cid:
            return
        for each in content_ids.media_in(shown["value"]):
            if await self.download(client, did, each) is None:
                return
        await asyncio.to_thread(vault.discard, key, cid)

    def from_vault(self, did: str, key: str, cid: str) -> Bookmark:
        return Bookmark(replace(read_post(did, key, self.vault(did).record(key, cid)), public=False), key)
