import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given, settings
from hypothesis import strategies as st

from profiles.posts import Post
from profiles.user import count_categories, count_tags
from proxy.events import Bookmark, BulkEdited, Deleted, Saved, TagRenamed
from proxy.mirror.learning import learn
from proxy.store import bookmarks, counts, records, schema
from proxy.store.database import Database, StoreError, Transaction

CATEGORY = {"jazz": "Arts", "golf": "Sports", "linux": "Computers"}


def categorise(tags):
    return {tag: CATEGORY.get(tag) for tag in tags}


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return Database(tmp_path_factory.mktemp("store") / "tagveil.db")


def test_the_migrations_build_the_schema(database):
    with database.connect() as sql:
        assert compare_metadata(MigrationContext.configure(sql), schema.metadata) == []


def test_a_database_from_a_newer_release_is_refused(tmp_path):
    Database(tmp_path / "db").close()
    with closing(sqlite3.connect(tmp_path / "db", autocommit=True)) as other:
        other.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer Tagveil"):
        Database(tmp_path / "db")


tag = st.sampled_from(["jazz", "Jazz", "golf", "linux", "toread", "'; DROP TABLE tags"])
ids = st.sampled_from("1234")
post = st.builds(
    Post, st.sampled_from("abcd"), tags=st.lists(tag, max_size=4).map(tuple), public=st.booleans()
)
event = st.one_of(
    st.builds(Saved, st.builds(Bookmark, post, st.none() | ids), new=st.booleans()),
    st.builds(Deleted, ids),
    st.builds(TagRenamed, tag, st.none() | tag, st.booleans()),
    st.builds(BulkEdited, st.tuples(ids), st.tuples(tag), st.tuples(tag), st.none() | st.booleans()),
)


@settings(max_examples=40, deadline=None)
@given(st.lists(event, max_size=15))
def test_running_totals_equal_a_fresh_count(database, events):
    with database.connect(write=True) as sql:
        tx = Transaction(sql, "links", categorise, 1.0)
        learn(tx, events)
        posts = [row.bookmark.post for row in bookmarks.everything(tx)]
        for audience in ("public", "operator"):
            tags = count_tags(posts, audience)
            assert {name: count for name, _, count in counts.tags_in_use(tx, "real", audience)} == tags
            assert list(counts.totals(tx, "real", audience).categories) == list(
                count_categories(tags, categorise)
            )
        records.erase(tx)


def test_the_words_of_notes_are_not_stored(database):
    with database.connect(write=True) as sql:
        tx = Transaction(sql, "notes", categorise, 1.0)
        bookmarks.add(tx, [Bookmark(Post("a", notes="my pin"))])
        assert bookmarks.newest(tx, 1)[0].notes == "xx xxx"


def test_risk_history_is_bounded_and_keeps_its_span(database):
    with database.connect(write=True) as sql:
        for at in range(700):
            records.note_risk(tx := Transaction(sql, "history", categorise, at), at, at)
        times = [at for at, _, _ in records.risk_history(tx)]
    assert (len(times) <= 500, times[0], times[-1]) == (True, 0, 699)
