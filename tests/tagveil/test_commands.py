"""The commands around the proxy, as a user runs them."""

import json
import socket

import pytest

from proxy.config.home import Home
from tests.support.helpers import tagveil
from tests.support.proxy_harness import Harness
from tests.support.shaarli_server import free_port


def refused(*arguments):
    result = tagveil(*arguments, timeout=120)
    assert result.returncode == 1
    assert result.stderr.count("Error:") == 1
    return result.stderr


def answer(*arguments):
    result = tagveil(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("section", ["proxy", "dashboard"])
def test_a_busy_port(private_home, section):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        Harness(private_home).configure(section, port=taken.getsockname()[1])
        assert f"set another port under [{section}]" in refused("run")


def test_a_bad_config_or_database_is_named_and_left_alone(private_home):
    home = Harness(private_home).home
    home.database.write_bytes(b"not a database" * 100)
    assert f"{home.database} is damaged" in refused("run")
    assert home.database.read_bytes() == b"not a database" * 100
    home.config.write_text("[proxy]\nport = 'many'")
    assert "proxy.port" in refused("run")
    assert home.config.read_text() == "[proxy]\nport = 'many'"


def test_a_missing_model(private_home):
    Harness(private_home).configure("categoriser", model_dir="nowhere")
    assert "language model is missing" in refused("run")


def test_without_the_proxy_sites_can_be_set_up_and_a_history_imported(tmp_path):
    home = tmp_path / "new"
    down = f"https://127.0.0.1:{free_port()}"
    added = tagveil("site", "add", "links", "--kind", "shaarli", "--url", down, "--home", home)
    assert "certificate" in added.stderr
    export = tmp_path / "export.csv"
    export.write_text("url,tags\nhttps://example.org/a,jazz\nhttps://example.org/b,golf\n")
    assert answer("--home", home, "import", "links", export)["added"] == 2
    assert answer("--home", home, "import", "links", export)["added"] == 0
    assert answer("--home", home, "categorise", "jazz", "--set", "sports") == {"jazz": "Sports"}
    assert answer("--home", home, "categorise", "Jazz", "toread") == {"Jazz": "Sports", "toread": None}
    assert answer("--home", home, "status")["sites"]["links"]["profile"]["Sports"] == 1
    assert "tagveil run" in refused("--home", home, "sync", "links")
    assert all(path.stat().st_mode & 0o077 == 0 for path in (home, *home.rglob("*")))
    assert tagveil("--home", home, "site", "remove", "links", "--yes").returncode == 0
    assert answer("--home", home, "site", "list") == {}
    assert b"example.org" not in b"".join(path.read_bytes() for path in home.glob("tagveil.db*"))


def test_forget_warns_and_the_ledger_file_rescues_the_decoys(scene, tmp_path):
    decoys, ledger = scene.forge(), tmp_path / "ledger.json"
    assert tagveil("decoys", "export", "links", ledger).returncode == 0
    assert f"{len(decoys)} decoys are still on links" in refused("forget", "links")
    assert f"{len(decoys)} decoys are still on links" in refused("site", "remove", "links")
    assert tagveil("forget", "links", "--yes").returncode == 0
    stored = b"".join(path.read_bytes() for path in Home().data.glob("tagveil.db*"))
    assert b"example.org" not in stored
    assert b"triathlon" not in stored
    assert "does not" in refused("decoys", "export", "links", ledger)  # it would replace the only copy

    scene.user.http.get("/")
    assert answer("sync", "links")["decoys"] == 0
    assert scene.proxy.status()["bookmarks"] == 8 + len(decoys)
    assert tagveil("decoys", "import", "links", ledger).returncode == 0
    assert scene.proxy.status()["bookmarks"] == 8
    (tmp_path / "export.html").write_bytes(scene.user.export())
    changes = answer("import", "links", tmp_path / "export.html")
    assert (changes["added"], changes["decoys"]) == (0, len(decoys))
    assert scene.proxy.purge()["done"] == len(decoys)


def test_text_cannot_act_in_the_terminal():
    assert "\\x1b[2J[bold]" in tagveil("categorise", "\x1b[2J[bold]").stdout
