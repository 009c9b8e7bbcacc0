"""Running totals of tags and categories."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import batched
from typing import Literal

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from profiles.categories import Vector, to_vector
from profiles.posts import Audience, Post
from proxy.store.database import Transaction, storable
from proxy.store.schema import category_counts, tag_counts, tags

type Kind = Literal["real", "decoy", "seen"]

# Two more rows among the categories.
_NO_CATEGORY = "(none)"
_POSTS = "(posts)"


@dataclass(frozen=True, slots=True)
class Totals:
    categories: Vector
    uncategorised: int
    posts: int


def _adder(table: sa.Table) -> sa.Insert:
    statement = insert(table)
    sums = {name: table.c[name] + statement.excluded[name] for name in ("operator", "public")}
    return statement.on_conflict_do_update(index_elements=["site", "kind", "name"], set_=sums)


_ADD_TAGS, _ADD_CATEGORIES = _adder(tag_counts), _adder(category_counts)
# Built once, since building a query costs more than running this one.
_TOTALS = {
    audience: sa.select(category_counts.c.name, sa.func.sum(category_counts.c[audience]))
    .where(category_counts.c.site.in_(sa.bindparam("sites")), category_counts.c.kind == sa.bindparam("kind"))
    .group_by(category_counts.c.name)
    for audience in ("operator", "public")
}


def change(tx: Transaction, kind: Kind, added: Iterable[Post] = (), removed: Iterable[Post] = ()) -> None:
    by_tag: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0])
    by_category: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0])
    for posts, step in ((added, 1), (removed, -1)):
        for post in posts:
            _add(by_category[_POSTS], step, step * post.public)
            shown = set(post.tags_seen_by("public", tx.hidden_prefix))
            for tag in post.tag_keys:
                _add(by_tag[storable(tag)], step, step * (tag in shown))
    for tag, category in categories_of(tx, by_tag).items():
        _add(by_category[category or _NO_CATEGORY], *by_tag[tag])
    key = {"site": tx.site, "kind": kind}
    for statement, changes in ((_ADD_TAGS, by_tag), (_ADD_CATEGORIES, by_category)):
        if changes:
            rows = [key | {"name": name, "operator": n, "public": m} for name, (n, m) in changes.items()]
            tx.sql.execute(statement, rows)
    if fewer := [key | {"name": tag} for tag, (n, _) in by_tag.items() if n < 0]:
        named = (tag_counts.c[column] == sa.bindparam(column) for column in ("site", "kind", "name"))
        tx.sql.execute(tag_counts.delete().where(*named, tag_counts.c.operator <= 0), fewer)


def _add(pair: list[int], operator: int, public: int) -> None:
    pair[0] += operator
    pair[1] += public


def categories_of(tx: Transaction, keys: Collection[str]) -> dict[str, str | None]:
    """Each tag's category. It is stored, so that a tag leaves the totals by the category it came in by."""
    known: dict[str, str | None] = {}
    for batch in batched(keys, 500):
        known.update(
            (row.tag, row.category) for row in tx.sql.execute(tags.select().where(tags.c.tag.in_(batch)))
        )
    if fresh := dict(tx.categorise([key for key in keys if key not in known])):
        tx.sql.execute(tags.insert(), [{"tag": tag, "category": category} for tag, category in fresh.items()])
    return known | fresh


def totals(tx: Transaction, kind: Kind, audience: Audience, sites: Collection[str] = ()) -> Totals:
    """For the transaction's site, or summed over `sites`."""
    rows = tx.sql.execute(_TOTALS[audience], {"sites": list(sites) or [tx.site], "kind": kind})
    found = {name: count for name, count in rows}  # noqa: C416 (dict() would take it for a mapping)
    return Totals(to_vector(found), found.get(_NO_CATEGORY, 0), found.get(_POSTS, 0))


def on_site(tx: Transaction) -> int:
    """How many bookmarks the account holds, decoys included."""
    return totals(tx, "real", "operator").posts + totals(tx, "decoy", "operator").posts


def tags_in_use(tx: Transaction, kind: Kind, audience: Audience) -> list[tuple[str, str | None, int]]:
    """Each tag with its category and count, the commonest first."""
    table = tag_counts.c
    query = (
        sa.select(table.name, tags.c.category, table[audience])
        .join_from(tag_counts, tags, tags.c.tag == table.name)
        .where(table.site == tx.site, table.kind == kind, table[audience] > 0)
        .order_by(table[audience].desc(), table.name)
    )
    return [(tag, category, count) for tag, category, count in tx.sql.execute(query)]


def decoy_only_tags(tx: Transaction) -> set[str]:
    real = tag_counts.alias()
    also_real = sa.exists().where(
        real.c.site == tx.site, real.c.kind == "real", real.c.name == tag_counts.c.name
    )
    query = sa.select(tag_counts.c.name).where(tag_counts.c.site == tx.site, tag_counts.c.kind == "decoy")
    return set(tx.sql.scalars(query.where(~also_real)))


def recategorise(sql: sa.Connection, categories: Mapping[str, str | None]) -> None:
    """Give stored tags new categories, on every site."""
    if not categories:
        return
    update = tags.update().where(tags.c.tag == sa.bindparam("key")).values(category=sa.bindparam("new"))
    sql.execute(update, [{"key": tag, "new": category} for tag, category in categories.items()])
    table, name = tag_counts.c, sa.func.coalesce(tags.c.category, _NO_CATEGORY)
    sums = (
        sa.select(table.site, table.kind, name, sa.func.sum(table.operator), sa.func.sum(table.public))
        .join_from(tag_counts, tags, tags.c.tag == table.name)
        .group_by(table.site, table.kind, name)
    )
    sql.execute(category_counts.delete().where(category_counts.c.name != _POSTS))
    sql.execute(category_counts.insert().from_select(["site", "kind", "name", "operator", "public"], sums))
