import pytest

from proxy.store.database import Database, Transaction


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    opened = Database(tmp_path_factory.mktemp("mirror") / "tagveil.db")
    yield opened
    opened.close()


@pytest.fixture
def tx(database):
    with database.connect(write=True) as sql:
        yield Transaction(sql, "links", dict.fromkeys, 5000.0)
        sql.rollback()
