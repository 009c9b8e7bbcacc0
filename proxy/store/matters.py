"""The user's matters, their answers in each review, and what was hidden for each. These are kept nowhere else."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from profiles.errors import TagveilError
from profiles.posts import page_key
from proxy.store.database import Transaction, storable
from proxy.store.schema import bookmarks, matter_answers, matter_guards, matter_pages, matters


@dataclass(frozen=True, slots=True)
class Matter:
    id: int
    words: str
    gist: bytes | None = None  # None until the model has read the words


UNNAMED = Matter(0, "")  # the review of the most personal bookmarks, which has no row of its own


@dataclass(frozen=True, slots=True)
class Progress:
    """How far one matter has got on one site."""

    id: int
    words: str
    looked: int
    about: int
    exposed: int  # ticked, and still public
    hidden: bool  # so that new saves are checked for it


def named(tx: Transaction) -> list[Matter]:
    return [Matter(*row) for row in tx.sql.execute(matters.select().order_by(matters.c.id))]


def with_id(tx: Transaction, id: int) -> Matter:
    for matter in (UNNAMED, *named(tx)):
        if matter.id == id:
            return matter
    raise TagveilError("That matter has been removed. `tagveil matter list` shows the others.")


def add(tx: Transaction, words: str) -> Matter:
    id = tx.sql.execute(matters.insert().returning(matters.c.id), {"words": storable(words)}).scalar_one()
    return with_id(tx, id)


def set_gist(tx: Transaction, id: int, gist: bytes) -> None:
    tx.sql.execute(matters.update().where(matters.c.id == id).values(gist=gist))


def remove(tx: Transaction, id: int) -> None:
    """From every site. The words stay in the file until `Database.scrub`."""
    tx.sql.execute(matters.delete().where(matters.c.id == id))
    for table in (matter_answers, matter_guards, matter_pages):
        tx.sql.execute(table.delete().where(table.c.matter == id))


def _here(tx: Transaction, table: sa.Table, id: int) -> sa.ColumnElement[bool]:
    return (table.c.site == tx.site) & (table.c.matter == id)


def answers(tx: Transaction, id: int) -> dict[str, bool]:
    """Whether each URL is about the matter, oldest answer first."""
    query = sa.select(*matter_answers.c["url", "about"]).where(_here(tx, matter_answers, id))
    return {url: about for url, about in tx.sql.execute(query.order_by(matter_answers.c.position))}  # noqa: C416


def set_answers(tx: Transaction, id: int, given: Mapping[str, bool]) -> None:
    tx.sql.execute(matter_answers.delete().where(_here(tx, matter_answers, id)))
    rows = [
        {
            "site": tx.site,
            "matter": id,
            "url": url,
            "page": page_key(url),
            "about": about,
            "position": position,
        }
        for position, (url, about) in enumerate(given.items())
    ]
    if rows:
        tx.sql.execute(matter_answers.insert(), rows)


def guarded(tx: Transaction) -> list[int]:
    """The matters that have been hidden on this site."""
    return list(tx.sql.scalars(sa.select(matter_guards.c.matter).where(matter_guards.c.site == tx.site)))


def note_hidden(tx: Transaction, id: int, urls: Iterable[str]) -> None:
    key = {"site": tx.site, "matter": id}
    tx.sql.execute(matter_guards.insert().prefix_with("OR IGNORE"), key)
    if rows := [key | {"url": storable(url)} for url in urls]:
        tx.sql.execute(matter_pages.insert().prefix_with("OR IGNORE"), rows)


def note_unhidden(tx: Transaction, ids: Collection[int]) -> None:
    for table in (matter_guards, matter_pages):
        tx.sql.execute(table.delete().where(table.c.site == tx.site, table.c.matter.in_(ids)))


def hidden_for(tx: Transaction) -> defaultdict[int, set[str]]:
    """The URLs that were made private for each matter. The journal says whether they still are."""
    urls = defaultdict(set)
    for row in tx.sql.execute(matter_pages.select().where(matter_pages.c.site == tx.site)):
        urls[row.matter].add(row.url)
    return urls


def progress(tx: Transaction) -> list[Progress]:
    """Every named matter, and the unnamed one if anything has been done about it."""
    answer = matter_answers.c
    public = sa.exists().where(
        bookmarks.c.site == answer.site,
        bookmarks.c.page == answer.page,
        bookmarks.c.url == answer.url,
        bookmarks.c.public,
    )
    query = sa.select(
        answer.matter,
        sa.func.count(),
        sa.func.count().filter(answer.about),
        sa.func.count().filter(answer.about, public),
    )
    rows = tx.sql.execute(query.where(answer.site == tx.site).group_by(answer.matter))
    counts = {id: (looked, about, exposed) for id, looked, about, exposed in rows}
    hidden = guarded(tx)
    return [
        Progress(each.id, each.words, *counts.get(each.id, (0, 0, 0)), each.id in hidden)
        for each in (*named(tx), UNNAMED)
        if each.words or each.id in counts or each.id in hidden
    ]
