"""Other people's posts, seen in passing. They shape the population, and some can serve as decoys."""

import hashlib
from collections.abc import Collection
from dataclasses import replace

import sqlalchemy as sa

from profiles.posts import Post, page_key
from proxy.store import counts
from proxy.store.database import Transaction, post_row, row_post
from proxy.store.schema import bookmarks, decoys, seen

MOST_POSTS = 2000  # a site; the oldest make way
MOST_BY_AUTHOR = 20
_MOST_TAGS = 10  # a post, so that a spammer's does not outweigh a page of others


def add(tx: Transaction, post: Post, author: str | None) -> None:
    if not post.tags or not post.url.startswith(("http://", "https://")) or len(post.url) > 2000:
        return
    page, here = page_key(post.url), seen.c.site == tx.site
    if author is None and is_taken(tx, page):  # the listing does not say, so it may be the user's own
        return
    # Posts with no author share one allowance, since they may all be one person's.
    digest = hashlib.sha256((author or "").encode(errors="replace")).hexdigest()[:16]
    pages = tx.sql.scalars(sa.select(seen.c.page).where(here, seen.c.author == digest)).all()
    # A site may list one post with its author in one place, and without in another.
    unsigned = hashlib.sha256(b"").hexdigest()[:16]
    same = sa.exists().where(
        here, seen.c.page == page, sa.true() if author is None else seen.c.author == unsigned
    )
    if page in pages or len(pages) >= MOST_BY_AUTHOR or tx.sql.scalar(sa.select(same)):
        return
    tags = tuple(tag[:100] for tag in post.tags[:_MOST_TAGS])
    kept = replace(post, title=post.title[:300], tags=tags, notes="", public=True)
    row = tx.sql.execute(
        seen.insert().values(post_row(tx.site, kept) | {"author": digest}).returning(seen)
    ).one()
    surplus = sa.select(seen.c.id).where(here).order_by(seen.c.id.desc()).offset(MOST_POSTS)
    dropped = tx.sql.execute(seen.delete().where(seen.c.id.in_(surplus)).returning(seen)).all()
    counts.change(tx, "seen", added=[row_post(row)], removed=map(row_post, dropped))


def is_taken(tx: Transaction, page: str) -> bool:
    """Whether the user has this page, or it was ever proposed as a decoy."""
    return any(
        tx.sql.scalar(sa.select(sa.exists().where(table.c.site == tx.site, table.c.page == page)))
        for table in (bookmarks, decoys)
    )


def taken(tx: Transaction, *, suggested: bool) -> set[str]:
    """Every page that `is_taken`, with or without those that are only suggested."""
    own = sa.select(bookmarks.c.page).where(bookmarks.c.site == tx.site)
    ours = sa.select(decoys.c.page).where(decoys.c.site == tx.site)
    ours = ours if suggested else ours.where(decoys.c.state != "suggested")
    return set(tx.sql.scalars(own.union_all(ours)))


def newest(tx: Transaction, sites: Collection[str]) -> list[Post]:
    query = seen.select().where(seen.c.site.in_(sites)).order_by(seen.c.id.desc()).limit(MOST_POSTS)
    return list(map(row_post, tx.sql.execute(query)))
