"""Every decoy that was ever proposed, and what became of it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from forgery.account import Source
from profiles.posts import Post, page_key
from proxy.store import counts
from proxy.store.database import Transaction, post_row, row_post
from proxy.store.schema import decoys

type State = Literal[
    "suggested",  # waits for the user's answer
    "accepted",  # waits to be sent
    "rejected",
    "cancelled",  # never sent: the settings changed, or the user already had the page
    "sending",  # it may or may not be on the site
    "unconfirmed",  # not on the site when we looked, but a stalled server could still store it
    "posted",
    "deleted",  # by us, or by the user
    "withdrawn",  # gone, and the user wanted that page
    "dropped",  # sent, and never stored
    "changed",  # on the site, and not as we left it, so the user is asked whose it is
    "adopted",  # they have said that it is theirs, so it goes only if they name it
]

WAITING: tuple[State, ...] = ("suggested", "accepted")
UNSURE: tuple[State, ...] = ("sending", "unconfirmed")
MAYBE_ON_SITE: tuple[State, ...] = ("posted", *UNSURE)
GONE: tuple[State, ...] = ("deleted", "withdrawn", "dropped")  # until a backup is restored
AS_REAL: tuple[State, ...] = ("changed", "adopted")  # in our copy of the account, like the user's own
EVER_SENT: tuple[State, ...] = (*MAYBE_ON_SITE, *GONE, *AS_REAL)

_PLAIN = ("source", "state", "remote_id", "sent_at", "detail", "modified_at", "place", "chosen")
_HERE = decoys.select().where(decoys.c.site == sa.bindparam("site"))
_ALL = _HERE.order_by(decoys.c.id)
_IN_STATES = _ALL.where(decoys.c.state.in_(sa.bindparam("states")))
_WITH_ID = _HERE.where(decoys.c.id == sa.bindparam("id"))
_ON_PAGES = _HERE.where(decoys.c.page.in_(sa.bindparam("pages")))
_POSTED = _HERE.where(decoys.c.state == "posted")


@dataclass(frozen=True, slots=True)
class Entry:
    post: Post  # once posted, exactly as the site stores it
    source: Source
    state: State
    remote_id: str | None = None
    sent_at: float | None = None
    detail: str = ""
    id: int = 0
    modified_at: float | None = None  # these two as in `Bookmark`
    place: str | None = None
    earlier: tuple[tuple[tuple[str, ...], bool], ...] = ()  # tags and visibility that a backup may still have
    chosen: bool = False  # the user accepted it, so it is sent again if it does not arrive

    @property
    def page(self) -> str:
        return page_key(self.post.url)


def _entries(tx: Transaction, query: sa.Select, **values: object) -> list[Entry]:  # type: ignore[type-arg]
    return [
        Entry(
            row_post(row),
            id=row.id,
            earlier=tuple((tuple(tags), public) for tags, public in row.earlier),
            **{name: getattr(row, name) for name in _PLAIN},
        )
        for row in tx.sql.execute(query, {"site": tx.site, **values})
    ]


def entries(tx: Transaction, states: Collection[State] | None = None) -> list[Entry]:
    return _entries(tx, _ALL) if states is None else _entries(tx, _IN_STATES, states=list(states))


def get(tx: Transaction, id: int) -> Entry | None:
    return next(iter(_entries(tx, _WITH_ID, id=id)), None)


def on_pages(tx: Transaction, urls: Iterable[str]) -> list[Entry]:
    return _entries(tx, _ON_PAGES, pages=list(map(page_key, urls)))


def on_page(tx: Transaction, url: str) -> list[Entry]:
    return on_pages(tx, [url])


def posted_with_id(tx: Transaction, remote_id: str) -> list[Entry]:
    return _entries(tx, _POSTED.where(decoys.c.remote_id == remote_id))


def newest_posted(tx: Transaction, most: int) -> list[Entry]:
    """Oldest first."""
    return _entries(tx, _POSTED.order_by(decoys.c.sent_at.desc()).limit(most))[::-1]


def pages_on_site(tx: Transaction) -> set[str]:
    query = sa.select(decoys.c.page).where(decoys.c.site == tx.site, decoys.c.state.in_(MAYBE_ON_SITE))
    return set(tx.sql.scalars(query))


def sent_since(tx: Transaction, since: float) -> list[float]:
    query = sa.select(decoys.c.sent_at).where(decoys.c.site == tx.site, decoys.c.sent_at > since)
    return sorted(tx.sql.scalars(query))


def count_by_state(tx: Transaction) -> dict[str, int]:
    query = sa.select(decoys.c.state, sa.func.count()).where(decoys.c.site == tx.site)
    return {row[0]: row[1] for row in tx.sql.execute(query.group_by(decoys.c.state))}


def save(tx: Transaction, entry: Entry) -> Entry:
    """Add an entry, or replace the one with its id. Only posted decoys count in the apparent profile."""
    old = get(tx, entry.id)
    earlier = list(entry.earlier)
    if (
        old
        and old.sent_at
        and (was := (old.post.tags, old.post.public)) != (entry.post.tags, entry.post.public)
    ):
        earlier = list(dict.fromkeys([*old.earlier, was]))
    row = (
        post_row(tx.site, entry.post) | {name: getattr(entry, name) for name in _PLAIN} | {"earlier": earlier}
    )
    statement = decoys.update().where(decoys.c.id == entry.id) if old else decoys.insert()
    [saved] = _entries(tx, _WITH_ID, id=tx.sql.scalar(statement.values(row).returning(decoys.c.id)))
    added, removed = ([each.post] if each and each.state == "posted" else [] for each in (saved, old))
    counts.change(tx, "decoy", added, removed)
    return saved


def move(tx: Transaction, old: Entry, new: Entry) -> Entry:
    """Replace an entry unless the user has acted on it since it was read. Return it as it now stands."""
    current = get(tx, old.id)
    return save(tx, new) if current == old else current or old


def discard(tx: Transaction, entry: Entry) -> None:
    """Drop an entry that was never sent, so that its page can be used again."""
    tx.sql.execute(decoys.delete().where(decoys.c.id == entry.id))
