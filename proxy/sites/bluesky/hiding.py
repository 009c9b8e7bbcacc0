"""Nothing on Bluesky can be private, so hiding takes a post down into the vault, and unhiding puts it back."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from profiles.exports.bluesky import POSTS, PROFILE, post_url, profile_url, read_post, read_profile
from proxy.errors import InterruptedByUserError, SiteError, UnexpectedReplyError
from proxy.events import Bookmark
from proxy.sites import content_ids
from proxy.sites.bluesky import PROFILE_KEY, Bluesky
from proxy.sites.bluesky.xrpc import error_name
from proxy.sites.client import Client, Reply
from proxy.sites.hiding import Hider
from proxy.sites.vault import Copy, DamagedCopyError

_LARGEST_MEDIA = 120 * 2**20  # just below the largest reply that we take
_USUAL_UPLOAD_LIMIT = 5 * 2**20  # a server may have lowered its limit to this since the post was made
_LEFT_UP = "It was left up, because Tagveil could not have put it back: "


@dataclass
class _Seen:
    """What one conversation has learnt about the posts in hand, by key."""

    chosen: dict[str, str] = field(default_factory=dict)  # the text that the user was shown
    shown: dict[str, Any] = field(default_factory=dict)  # the server's record, or None
    held: dict[str, str] = field(default_factory=dict)  # the hash of the vault's copy
    copies: dict[str, Copy] = field(default_factory=dict)


def _account(client: Client) -> str:
    assert client.login.account is not None
    return client.login.account


class BlueskyHider(Hider[Bluesky]):
    traces = (
        "Replies to a post and quotes of it stay up, and show that it was deleted. Anyone who has copied it keeps "
        "it, and the server's stream of changes repeats its text for a day or more."
    )

    def edit_url(self, bookmark: Bookmark) -> str:
        return bookmark.post.url

    def seconds_for(self, count: int, *, public: bool) -> float:
        calls, points = (4, 2) if public else (3, 1)
        return self.site.server.budget.seconds_for(count * calls, count * points)

    async def locate(self, client: Client, wanted: Sequence[Bookmark]) -> list[Bookmark]:
        did, found = _account(client), []
        for url, title in {each.post.url: each.post.title for each in wanted}.items():
            if url == profile_url(did):
                profile = await self.site.fetch(client, did, PROFILE_KEY, PROFILE)
                found += [Bookmark(read_profile(did, profile["value"]), PROFILE_KEY)] if profile else []
            elif url.startswith(post_url(did, "")):  # an imported file may be of another account
                key = url.removeprefix(post_url(did, ""))
                client.memo(_Seen).chosen[key] = title
                found += await self._versions(client, did, key)
        return found

    async def _versions(self, client: Client, did: str, key: str) -> list[Bookmark]:
        """The copy that is down, and then the post that is up. There are both if another has taken its address."""
        site, seen, found = self.site, client.memo(_Seen), []
        shown = seen.shown[key] = await site.fetch(client, did, key)
        held = [cid for _, cid in site.vault(did).held(key)]
        if shown and shown["cid"] in held:
            held.remove(shown["cid"])
            await site.release(client, did, key, shown)
        if held:
            seen.held[key] = held[-1]
            found.append(site.from_vault(did, key, held[-1]))
        return [*found, Bookmark(read_post(did, key, shown["value"]), key)] if shown else found

    async def obstacle(self, client: Client, found: Bookmark, *, public: bool) -> str | None:
        if found.post.url == profile_url(_account(client)):
            return "A profile cannot be taken down. Edit it in Bluesky."
        key, seen = str(found.id), client.memo(_Seen)
        if public:
            return await self._load(client, key)
        if seen.chosen[key].split() != found.post.title.split():
            return "It has been edited since you chose it, so it was left up. Sync, and look at it again."
        self.site.server.budget.check("repo.getRecord", "repo.deleteRecord")
        return await self._copy(client, key)

    async def _copy(self, client: Client, key: str) -> str | None:
        seen = client.memo(_Seen)
        record, media = seen.shown[key]["value"], {}
        if content_ids.has_old_media(record):
            return _LEFT_UP + "its media is in an old form that servers no longer accept."
        for cid, about in content_ids.media_in(record).items():
            if about.get("size", 0) > _LARGEST_MEDIA:
                return _LEFT_UP + f"its video is over {_LARGEST_MEDIA >> 20} MB."
            data = await self.site.download(client, _account(client), cid)
            if data is None:
                return _LEFT_UP + "the server did not give a true copy of its media."
            if len(data) > _USUAL_UPLOAD_LIMIT and not await self._upload(client, data, about, write=False):
                return _LEFT_UP + "the server no longer accepts its media."
            media[cid] = data
        seen.copies[key] = Copy(key, seen.shown[key]["cid"], record, media)
        whole = await asyncio.to_thread(seen.copies[key].is_whole)
        return None if whole else _LEFT_UP + "the server's copy does not match its own hash."

    async def _load(self, client: Client, key: str) -> str | None:
        seen, budget = client.memo(_Seen), self.site.server.budget
        if seen.shown[key]:
            return "Another post now has its address, and was left alone. The old one stays in the vault."
        try:
            copy = await asyncio.to_thread(self.site.vault(_account(client)).load, key, seen.held[key])
        except DamagedCopyError as error:
            return str(error)
        budget.check("repo.getRecord", "repo.putRecord", *["repo.uploadBlob"] * bool(copy.media))
        seen.copies[key] = copy
        return None

    async def change(self, client: Client, found: Sequence[Bookmark], *, public: bool) -> None:
        [bookmark] = found
        copy = client.memo(_Seen).copies.pop(str(bookmark.id))
        await (self._put_back if public else self._take_down)(client, copy)

    async def shown_to_visitors(self, client: Client, bookmark: Bookmark) -> bool:
        return any(each.post.public for each in await self.locate(client, [bookmark]))

    async def _take_down(self, client: Client, copy: Copy) -> None:
        vault = self.site.vault(_account(client))
        await asyncio.to_thread(vault.save, copy)
        reply = await self._write(client, "repo.deleteRecord", copy, swapRecord=copy.cid)
        if error_name(reply) == "InvalidSwap":  # its owner has just replaced this version, so look again
            await asyncio.to_thread(vault.discard, copy.key, copy.cid)
            raise InterruptedByUserError

    async def _put_back(self, client: Client, copy: Copy) -> None:
        self.site.vault(_account(client)).mark_returning(copy.key, copy.cid)
        for cid, about in content_ids.media_in(copy.record).items():
            if not await self._upload(client, copy.media[cid], about, write=True):
                return  # the caller's second look finds that it is still down
        # Without `validate`, a post that today's rules would refuse still goes back as it was.
        reply = await self._write(
            client, "repo.putRecord", copy, record=copy.record, swapRecord=None, validate=False
        )
        if error_name(reply) == "InvalidSwap":
            raise InterruptedByUserError
        if reply.status_code == 200 and reply.json()["cid"] != copy.cid:
            raise SiteError("The server changed a post as it went back up. The original stays in the vault.")

    async def _upload(self, client: Client, data: bytes, about: dict[str, Any], *, write: bool) -> bool:
        headers = {"content-type": str(about.get("mimeType"))}
        reply = await self.site.server.as_owner(
            client, "POST", "repo.uploadBlob", content=data, headers=headers, write=write, slow=True
        )
        if reply.status_code >= 500:
            raise UnexpectedReplyError(reply.status_code)
        return reply.status_code == 200 and reply.json()["blob"]["ref"] == about["ref"]

    async def _write(self, client: Client, method: str, copy: Copy, **fields: object) -> Reply:
        fields |= {"repo": _account(client), "collection": POSTS, "rkey": copy.key}
        return await self.site.server.as_owner(client, "POST", method, json=fields, write=True)
