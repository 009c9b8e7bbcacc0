"""What release 0.1.0 stored opens whole. The files in released/ were written by it, and never change."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.helpers import tagveil

RELEASED = Path(__file__).parent / "released"
EXPECTED = json.loads((RELEASED / "expected.json").read_text())


def rows(home, columns):
    with closing(sqlite3.connect(home / "tagveil.db")) as sql:
        return {
            table: set(sql.execute(f"SELECT {', '.join(names)} FROM {table}"))
            for table, names in columns.items()
        }


def as_json(*arguments):
    result = tagveil(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def assert_same_decoys(ignoring=()):
    for old, new in zip(EXPECTED["decoys"], as_json("decoys", "list", "links"), strict=True):
        assert {key: new[key] for key in old if key not in ignoring} == {
            key: old[key] for key in old if key not in ignoring
        }


def test_a_home(private_home):
    shutil.copy(RELEASED / "config.toml", private_home)
    with closing(sqlite3.connect(private_home / "tagveil.db")) as sql:
        sql.executescript((RELEASED / "tagveil.sql").read_text())
        edit = '[{"ids": null, "add": ["All"], "remove": [], "public": false, "clear": false}]'
        sql.execute("INSERT OR REPLACE INTO facts VALUES ('links', 'blind_edits', ?)", [edit])
        sql.commit()
        tables = ("bookmarks", "decoys", "corrections", "tag_counts", "risk_points")
        columns = {table: [row[1] for row in sql.execute(f"PRAGMA table_info({table})")] for table in tables}
    before = rows(private_home, columns)
    assert all(before.values())

    status = as_json("status")["sites"]["links"]
    assert rows(private_home, columns) == before
    for key, value in EXPECTED["status"].items():
        assert status[key] == (pytest.approx(value) if isinstance(value, float) else value), key
    assert_same_decoys(ignoring=["tags"])  # a kept one is now shown with the user's tags
    assert ("swept", '["+all", "private"]') in rows(private_home, {"facts": ["name", "value"]})["facts"]
    [health] = (each for each in as_json("findings", "links")["findings"] if each["topic"] == "health")
    assert [each["url"] for each in health["bookmarks"]] == ["https://example.org/clinic"]


def test_a_ledger_file(private_home):
    shutil.copy(RELEASED / "config.toml", private_home)
    assert tagveil("decoys", "import", "links", RELEASED / "ledger.json").returncode == 0
    assert_same_decoys(ignoring=["id"])
