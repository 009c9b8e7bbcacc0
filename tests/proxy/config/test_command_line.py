import os
import re
import subprocess
import sys

import pytest

from tests.support.helpers import ROOT, missing


@pytest.mark.parametrize(
    "start", [["uv", "run", "tagveil"], [sys.executable, "-m", "tagveil"]], ids=["uv", "module"]
)
def test_a_command_on_screen_works_as_shown(start, tmp_path):
    folders = [each for each in os.get_exec_path() if not os.path.exists(f"{each}/tagveil")]  # noqa: PTH110
    if start[0] == "uv" and not any(os.path.exists(f"{each}/uv") for each in folders):  # noqa: PTH110
        missing("needs uv")
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("TAGVEIL", "UV_RUN"))
    }
    options = {
        "env": environment | {"PATH": os.pathsep.join(folders), "UV_NO_SYNC": "1"},
        "cwd": ROOT,
        "capture_output": True,
        "text": True,
    }
    home = tmp_path / "my home"
    home.mkdir()
    (home / "config.toml").write_text('[sites.links]\nkind = "shaarli"\nurl = "http://127.0.0.1:9"\n')
    error = subprocess.run([*start, "--home", home, "decoys", "delete", "links", "7"], **options).stderr
    shown = subprocess.run(re.search("`(.*)`", error)[1], shell=True, **options)
    assert shown.stdout == "links has no decoys.\n", error + shown.stderr
