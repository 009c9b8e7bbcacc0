"""Small things kept about a site: single facts, and its risk over time."""

from dataclasses import replace
from typing import Any, Literal

import sqlalchemy as sa

from proxy.store import schema
from proxy.store.database import Database, Transaction
from proxy.store.schema import facts, risk_points

type Fact = Literal[
    "account",
    "address",  # the kind and URL that the data came from
    "categoriser",  # its fingerprint, and the next one's
    "detector",
    "challenged",
    "closed_to_visitors",  # the site shows them no bookmark, whatever each one says
    "dismissed",
    "drafts",  # decoys that are planned
    "last_bookmark_at",
    "purging",  # a purge has begun and not finished
    "secret",
    "signs_version",  # moves whenever the findings may have
    "synced_at",
    "unchecked",  # since when new saves have gone unchecked, and whether the user has been told
    "unfinished",  # some bookmarks were read without the model
    "vectors",  # the version of those that are stored
    "warned",
]

_MOST_POINTS = 500
_FACT = sa.select(facts.c.value).where(
    facts.c.site == sa.bindparam("site"), facts.c.name == sa.bindparam("name")
)


def fact(tx: Transaction, name: Fact) -> Any:
    return tx.sql.scalar(_FACT, {"site": tx.site, "name": name})


def of_every_site(database: Database, name: Fact) -> list[Any]:
    with database.connect() as sql:
        return list(sql.scalars(sa.select(facts.c.value).where(facts.c.name == name)))


def set_fact(tx: Transaction, name: Fact, value: object) -> None:
    tx.sql.execute(facts.insert().prefix_with("OR REPLACE"), {"site": tx.site, "name": name, "value": value})


def note_risk(tx: Transaction, actual: float, apparent: float) -> None:
    here = risk_points.c.site == tx.site
    last = tx.sql.execute(risk_points.select().where(here).order_by(risk_points.c.at.desc()).limit(1)).first()
    if last and (last.actual, last.apparent) == (actual, apparent):
        return
    row = {"site": tx.site, "at": tx.now, "actual": actual, "apparent": apparent}
    tx.sql.execute(risk_points.insert().prefix_with("OR REPLACE"), row)
    if (tx.sql.scalar(sa.select(sa.func.count()).where(here)) or 0) > _MOST_POINTS:
        # Thin out the most crowded stretches, so that the whole span stays on the chart.
        times = [at for at, _, _ in risk_history(tx)]
        crowded = sorted(range(1, len(times) - 1, 2), key=lambda i: times[i + 1] - times[i - 1])[:100]
        tx.sql.execute(risk_points.delete().where(here, risk_points.c.at.in_([times[i] for i in crowded])))


def risk_history(tx: Transaction) -> list[tuple[float, float, float]]:
    """Time, actual risk and apparent risk, oldest first."""
    query = risk_points.select().where(risk_points.c.site == tx.site).order_by(risk_points.c.at)
    return [(row.at, row.actual, row.apparent) for row in tx.sql.execute(query)]


_BY_SITE = [table for table in schema.metadata.tables.values() if "site" in table.c]


def addresses(tx: Transaction) -> dict[str, list[str] | None]:
    """Every name that has data, with its address where that is known."""
    names = tx.sql.scalars(
        sa.select(facts.c.site).where(facts.c.site != "").union(sa.select(schema.decoys.c.site))
    )
    return {name: fact(replace(tx, site=name), "address") for name in names.all()}


def take_over(tx: Transaction, old_name: str) -> None:
    for table in _BY_SITE:
        tx.sql.execute(table.update().where(table.c.site == old_name).values(site=tx.site))


def erase_history(tx: Transaction) -> None:
    """All that was learnt from the site. What we did there stays, since it may be the same account, moved."""
    kept = facts.c.name.in_(["dismissed", "purging", "secret"])
    tx.sql.execute(facts.delete().where(facts.c.site == tx.site, ~kept))
    for table in (schema.bookmarks, schema.seen, risk_points):
        tx.sql.execute(table.delete().where(table.c.site == tx.site))
    for table in (schema.tag_counts, schema.category_counts):
        tx.sql.execute(table.delete().where(table.c.site == tx.site, table.c.kind != "decoy"))


def erase(tx: Transaction) -> None:
    """Everything about the site, and the tags that no other site uses."""
    for table in _BY_SITE:
        tx.sql.execute(table.delete().where(table.c.site == tx.site))
    tx.sql.execute(schema.tags.delete().where(schema.tags.c.tag.not_in(sa.select(schema.tag_counts.c.name))))
