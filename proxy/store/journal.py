"""Every change of visibility that Tagveil has made or is to make. Each is written here first."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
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
    "released",  # the user has changed or deleted it, so it is no longer ours to undo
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
NEVER_PUBLIC: tuple[Cause, ...] = ("caught", "unjudged")

PUBLISHED = "You made it public."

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


def _still_held() -> sa.ColumnElement[bool]:
    return sa.exists().where(bookmarks.c.site == journal.c.site, bookmarks.c.page == journal.c.page)


def unanswered(tx: Transaction) -> list[Entry]:
    """What keep_private has made private, unless the user has since answered, or deleted it."""
    return _entries(tx, journal.c.state == "hidden", ~journal.c.answered, _still_held())


def count(tx: Transaction, states: Collection[State]) -> int:
    """A hidden bookmark that the user has deleted does not count."""
    here = (
        journal.c.site == tx.site,
        journal.c.state.in_(states),
        (journal.c.state != "hidden") | _still_held(),
    )
    return tx.sql.scalar(sa.select(sa.func.count()).select_from(journal).where(*here)) or 0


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
    return [each if each.state == "restored" else replace(each, state="hidden") for each in kept]


def merge(tx: Transaction, new: Sequence[Entry]) -> int:
    """Add the entries for URLs that this journal lacks. What we know first-hand stands."""
    known = {
        each.post.url for each in on_pages(tx, [entry.post.url for entry in new]) if each.state != "skipped"
    }
    return len(add(tx, (entry for entry in portable(new) if entry.post.url not in known)))


def follow(tx: Transaction, stored: Sequence[Bookmark]) -> None:
    """Take note of bookmarks that have just entered our copy of the account."""
    _note_published(tx, {each.post.url: each for each in stored if each.post.public})
    # A note, or an address with no scheme, has its real address only after a sync.
    private = [each for each in stored if not each.post.public and re.match(r"/|\w+:", each.post.url)]
    for entry in entries(tx, ["catching"]) if private else ():
        alike = (each for each in private if _is_save_of(entry, each.post))
        if saved := max(
            alike, key=lambda x: (x.post.url == entry.post.url, x.post.saved_at or 0), default=None
        ):
            private.remove(saved)
            _confirm(tx, entry, saved)


def _note_published(tx: Transaction, public: Mapping[str, Bookmark]) -> None:
    """If the user makes one of these private again, that is their doing, and not ours to undo."""
    ours = [each for each in on_pages(tx, public) if each.state == "hidden" and each.post.url in public]
    published = (each for each in ours if each.may_be(public[each.post.url]))
    move(tx, [(each, replace(each, state="restored", detail=PUBLISHED)) for each in published])


def _is_save_of(entry: Entry, post: Post) -> bool:
    """A site may give a note an address, complete one that has no scheme, or take fields out of its query."""
    sent = entry.post
    if page_key(sent.url) == page_key(post.url):
        return True
    tidied = post.url.partition("?")[0].endswith(sent.url.partition("?")[0])
    recent = abs((post.saved_at or 0) - entry.at) < SAVING_SECONDS
    return tidied and recent and sent.title in ("", post.title) and sent.tag_keys == post.tag_keys


def _confirm(tx: Transaction, entry: Entry, saved: Bookmark) -> None:
    earlier = on_pages(tx, [saved.post.url])
    discard(tx, (each for each in earlier if each.state == "hidden" and each.may_be(saved)))
    move(tx, [(entry, replace(entry, state="hidden", post=saved.post, remote_id=saved.id))])
    tx.alerts.append(caught_alert(tx.site, entry.cause))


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
