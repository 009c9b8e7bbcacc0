"""The list of what a visitor sees now."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query

from profiles.posts import Post
from proxy.api.messages import Message
from proxy.api.needs import NamedSite
from proxy.hiding.criteria import Search
from proxy.store import bookmarks, counts, ledger, records
from proxy.store.database import Transaction

router = APIRouter()


class Seen(Message):
    url: str
    title: str
    tags: list[str]
    saved_at: float | None
    decoy: bool


class Visible(Message):
    total: int
    bookmarks: list[Seen]


def _described(post: Post, decoy: bool, hidden_prefix: str | None) -> Seen:
    tags = list(post.as_published(hidden_prefix).tags)
    return Seen(url=post.url, title=post.title, tags=tags, saved_at=post.saved_at, decoy=decoy)


def _visible(tx: Transaction, search: Search, offset: int, limit: int) -> Visible:
    if records.fact(tx, "closed_to_visitors"):
        return Visible(total=0, bookmarks=[])
    posted = [replace(each.post, saved_at=each.sent_at) for each in ledger.entries(tx, ["posted"])]
    decoys = [post for post in posted if post.public and search.finds(post)]
    if search.text:
        real = list(filter(search.finds, bookmarks.public_labels_perhaps_with(tx, search.words)))
        total = len(real)
    else:
        real = bookmarks.public_labels(tx, offset + limit)
        total = counts.totals(tx, "real", "public").posts
    both = [(post, False) for post in real] + [(post, True) for post in decoys]
    both.sort(key=lambda each: -(each[0].saved_at or 0))
    page = [_described(post, decoy, tx.hidden_prefix) for post, decoy in both[offset : offset + limit]]
    return Visible(total=total + len(decoys), bookmarks=page)


@router.get("/sites/{name}/visible")
async def get_visible(
    site: NamedSite,
    search: str = "",
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> Visible:
    """Newest first, by our copy of the account."""
    return await site.live.store.read(lambda tx: _visible(tx, Search(search), offset, limit))
