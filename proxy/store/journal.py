"""Every change of visibility that Tagveil has made or is to make. Each is written here first."""

import hashlib
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import batched
from typing import Literal

import sqlalchemy as sa

from profiles.findings.topics import Topic
from profiles.posts import Post, page_key
from proxy.events import Bookmark
from proxy.problems import Alert
from proxy.store.database import Transaction, post_row, row_post, storable
from proxy.store.schema import bookmarks, journal

type State = Literal[
    "waiting",  # to be hidden; nothing has been sent
    "hiding",  # it may or may not be private yet
    "hidden",
    "returning",  # to be made public again; nothing has been sent
    "restoring",  # it may or may not be public yet
    "restored",  # public again at the user's wish, which keep_private then respects
    "deleted",  # on the site, while it was hidden
    "skipped",  # never hidden
    "catching",  # a save that we made private is on its way to the site
]
type Cause = Literal[
    "chosen",  # by the user
    "arrived",  # by keep_private, after it had been public for a while
    "caught",  # by keep_private, before it reached the site
    "unjudged",  # the same, because it could not be judged in time
]

TO_HIDE: tuple[State, ...] = ("waiting", "hiding")
TO_RESTORE: tuple[State, ...] = ("returning", "restoring")
PENDING = (*TO_HIDE, *TO_RESTORE)
WANTED_PUBLIC = ("restored", *TO_RESTORE)

GONE = "It is no longer on the site at that address."
EXPOSED = "An edit or a restored backup made it public again, so Tagveil hid it again."

SAVING_SECONDS = 300
_SAME_DATE_SECONDS = 5  # the date of a save through a form is our own estimate


@dataclass(frozen=True, slots=True)
class Entry:
    post: Post  # without its notes
    state: State
    cause: Cause
    at: float
    topics: tuple[Topic, ...] = ()
    remote_id: str | None = None
    place: str | None = None  # the collection that it came from
    digest: str | None = None  # of its title, tags and notes when we hid it
    modified_at: float | None = None  # the site's own time for our change
    answered: bool = True  # False until the user has seen what keep_private did
    detail: str = ""
    id: int = 0
    hide: int | None = None  # the number of the hide that asked for it
    anyway: bool = False  # to be published as it now stands, whatever has changed
    altered: str = ""  # the old values, if more than its visibility changed when we wrote it

    @property
    def bookmark(self) -> Bookmark:
        return Bookmark(self.post, self.remote_id)

    def may_be(self, other: Bookmark, slack: float = _SAME_DATE_SECONDS) -> bool:
        """One URL can be saved twice, and an id can be reused, so all that is known of both must agree."""
        ours, theirs = self.post.saved_at, other.post.saved_at
        return (
            self.post.url == other.post.url
            and (self.remote_id is None or other.id in (None, self.remote_id))
            and (ours is None or theirs is None or abs(ours - theirs) <= slack)
        )


_PLAIN = [field.name for field in fields(Entry) if field.name not in ("post", "topics", "id")]


def _entries(tx: Transaction, *conditions: sa.ColumnElement[bool]) -> list[Entry]:
    query = journal.select().where(journal.c.site == tx.site, *conditions).order_by(journal.c.id)
    return [
        Entry(row_post(row), topics=tuple(row.topics), id=row.id, **{n: getattr(row, n) for n in _PLAIN})
        for row in tx.sql.execute(query)
    ]


def entries(tx: Transaction, states: Collection[State] | None = None) -> list[Entry]:
    return _entries(tx) if states is None else _entries(tx, journal.c.state.in_(states))


def with_ids(tx: Transaction, ids: Iterable[int]) -> list[Entry]:
    return [entry for some in batched(ids, 2000) for entry in _entries(tx, journal.c.id.in_(some))]


def on_pages(tx: Transaction, urls: Iterable[str]) -> list[Entry]:
    pages = {storable(page_key(url)) for url in urls}
    return [entry for some in batched(pages, 2000) for entry in _entries(tx, journal.c.page.in_(some))]


def page(tx: Transaction, words: Sequence[str], offset: int, limit: int) -> tuple[int, list[Entry]]:
    """How many have all these words in their title or address, and some of them, counting from the newest."""
    query = sa.select(*journal.c["id", "title", "url"]).where(
        journal.c.site == tx.site, journal.c.state != "catching"
    )
    rows = tx.sql.execute(query.order_by(journal.c.id.desc()))
    ids = [
        id for id, title, url in rows if all(word.casefold() in f"{title} {url}".casefold() for word in words)
    ]
    return len(ids), with_ids(tx, reversed(ids[offset:][:limit]))


def _on_its_page(*conditions: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    return sa.exists().where(
        bookmarks.c.site == journal.c.site, bookmarks.c.page == journal.c.page, *conditions
    )


def unanswered(tx: Transaction) -> list[Entry]:
    """What we have made private unasked, until the user has answered."""
    return _entries(tx, journal.c.state == "hidden", ~journal.c.answered)


def still_public(tx: Transaction) -> list[Entry]:
    """What should have been made private unasked, and could not be."""
    return _entries(tx, journal.c.state == "skipped", ~journal.c.answered, _on_its_page(bookmarks.c.public))


def count(tx: Transaction, states: Collection[State]) -> int:
    here = (journal.c.site == tx.site, journal.c.state.in_(states))
    return tx.sql.scalar(sa.select(sa.func.count()).select_from(journal).where(*here)) or 0


def queue(tx: Transaction, states: Collection[State], *, urgent: bool = False) -> list[int]:
    """The ids, in the order to take them up. The `urgent` are new saves, public meanwhile, and not yet tried."""
    query = sa.select(journal.c.id).where(journal.c.site == tx.site, journal.c.state.in_(states))
    if urgent:
        query = query.where(journal.c.state == "waiting", ~journal.c.answered)
    return list(tx.sql.scalars(query.order_by(journal.c.at, journal.c.id)))


def note_deletions(tx: Transaction) -> None:
    """Our copy is whole, so what it lacks has gone from the site."""
    missing = journal.update().where(journal.c.site == tx.site, journal.c.state == "hidden", ~_on_its_page())
    tx.sql.execute(missing.values(state="deleted", detail=GONE))


def _row(tx: Transaction, entry: Entry) -> dict[str, object]:
    plain = {name: getattr(entry, name) for name in _PLAIN}
    return post_row(tx.site, replace(entry.post, notes="")) | plain | {"topics": list(entry.topics)}


def add(tx: Transaction, new: Iterable[Entry]) -> list[int]:
    insert = journal.insert().returning(journal.c.id)
    return [tx.sql.execute(insert, _row(tx, entry)).scalar_one() for entry in new]


def move(tx: Transaction, changes: Sequence[tuple[Entry, Entry]]) -> list[Entry]:
    """Replace each entry whose state is still what it was. Return the replacements that were made."""
    update = journal.update().where(
        journal.c.id == sa.bindparam("key"), journal.c.state == sa.bindparam("was")
    )
    return [
        new
        for old, new in changes
        if tx.sql.execute(update, _row(tx, new) | {"key": old.id, "was": old.state}).rowcount
    ]


def discard(tx: Transaction, old: Iterable[Entry]) -> None:
    for entry in old:
        tx.sql.execute(journal.delete().where(journal.c.id == entry.id))


def portable(some: Iterable[Entry]) -> list[Entry]:
    """For a file, which must not be a way to have anything changed. What may be private counts as hidden."""
    kept = (each for each in some if each.state in ("hiding", "hidden", "restored", *TO_RESTORE))
    return [
        replace(x, state="restored" if x.state == "restored" else "hidden", hide=None, anyway=False)
        for x in kept
    ]


def merge(tx: Transaction, new: Sequence[Entry]) -> int:
    """Add the entries for URLs that this journal lacks. What we know first-hand stands."""
    known = {
        each.post.url for each in on_pages(tx, [entry.post.url for entry in new]) if each.state != "skipped"
    }
    return len(add(tx, (entry for entry in portable(new) if entry.post.url not in known)))


def digest(post: Post) -> str:
    """Of the words alone, since one site's export, forms and API differ in spacing and in the order of tags."""
    parts = (re.findall(r"[^\s,]+", text) for text in (post.title, post.notes, " ".join(post.tag_keys)))
    title, notes, tags = parts
    return hashlib.sha256(storable(repr((title, notes, sorted(set(tags))))).encode()).hexdigest()[:32]


def caught_alert(site: str, cause: Cause) -> Alert:
    one, several = {
        "unjudged": (
            "could not be checked in time, so it was saved as private",
            "could not be checked in time, so they were saved as private",
        ),
        "arrived": (
            "was public for a while, and has been made private",
            "were public for a while, and have been made private",
        ),
    }.get(cause, [f"{verb} saved as private, by your rules for new saves" for verb in ("was", "were")])
    way_out = f"open the dashboard, or see `tagveil hidden {site}`"
    return Alert(
        f"{site}: A new bookmark {one}. To publish it, {way_out}.",
        f"{site}: {{count}} new bookmarks {several}. To publish any, {way_out}.",
        site,
        "hidden",
    )
