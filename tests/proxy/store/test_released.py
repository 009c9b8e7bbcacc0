"""What each release stored opens whole. The files in released/ were written by those releases, and never change."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.helpers import tagveil
from tests.support.hiding import Hiding
from tests.support.proxy_harness import ProxyThread
from tests.support.shaarli_server import ShaarliUser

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
        if not key.endswith("risk_bits"):  # which is not stored, and moves with the bundled population
            assert status[key] == (pytest.approx(value) if isinstance(value, float) else value), key
    assert status["actual_risk_bits"] > status["apparent_risk_bits"] > 0
    assert_same_decoys(ignoring=["tags"])  # a kept one is now shown with the user's tags
    assert ("swept", '["+all", "private"]') in rows(private_home, {"facts": ["name", "value"]})["facts"]
    [health] = (each for each in as_json("findings", "links")["findings"] if each["topic"] == "health")
    assert [each["url"] for each in health["bookmarks"]] == ["https://example.org/clinic"]


def test_a_ledger_file(private_home):
    shutil.copy(RELEASED / "config.toml", private_home)
    assert tagveil("decoys", "import", "links", RELEASED / "ledger.json").returncode == 0
    assert_same_decoys(ignoring=["id"])


@pytest.mark.parametrize("carried", ["home", "ledger file"])
def test_decoys_and_hiding_of_schema_3_can_still_be_undone(private_home, shaarli, one_model, carried):
    def released(name):
        return (RELEASED / "r0003" / name).read_text().replace("http://127.0.0.1:9", shaarli.url)

    shaarli.datastore.write_text(released("datastore.php"))
    (private_home / "config.toml").write_text(released("config.toml"))
    if carried == "home":
        with closing(sqlite3.connect(private_home / "tagveil.db")) as sql:
            sql.executescript(released("tagveil.sql"))
    expected, before = json.loads(released("expected.json")), shaarli.bookmarks()
    proxy = ProxyThread(private_home).start()
    try:
        hiding = Hiding(proxy)
        if carried == "home":
            assert expected["status"].items() <= proxy.status().items()
            for old, new in zip(expected["hidden"], hiding.journal(), strict=True):
                assert (old | {"state": "hidden"}).items() <= new.items()
        else:
            proxy.api("POST", "/sites/links/decoys/ledger", json.loads(released("ledger.json")))
        assert [(x["url"], x["state"]) for x in proxy.decoys()] == [
            (x["url"], x["state"]) for x in expected["decoys"]
        ]
        ShaarliUser(shaarli.url, **proxy.client_options()).log_in()
        proxy.sync()
        proxy.api("POST", "/sites/links/findings/scan")
        found = proxy.api("GET", "/sites/links/findings")
        flagged = {each["url"] for finding in found["findings"] for each in finding["bookmarks"]}
        assert ("https://example.org/debt" in flagged) == (carried != "home"), "the home holds its dismissal"
        assert proxy.purge()["done"] == 2
        assert len(hiding.unhide(all=True)["restored"]) == 3
    finally:
        proxy.stop()
    purged = {each["url"] for each in expected["decoys"] if each["state"] == "posted"}
    private = {f"https://example.org/{name}" for name in ("2", "diary", "caught")}
    assert shaarli.bookmarks() == [
        x | {"private": x["url"] in private} for x in before if x["url"] not in purged
    ]
