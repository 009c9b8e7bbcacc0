"""Tagveil works when installed away from its checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.helpers import ROOT, missing


def run(*command, cwd):
    environment = {
        name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")
    }
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_from_a_fresh_install(source, tmp_path):
    uv = os.environ.get("UV") or shutil.which("uv") or missing("needs uv")
    if source == "wheel":
        run(uv, "build", "--wheel", "--out-dir", tmp_path, cwd=ROOT)
        [package] = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("needs a git checkout")
    run(uv, "venv", "--python", sys.executable, tmp_path / "venv", cwd=tmp_path)
    run(uv, "pip", "install", "--python", tmp_path / "venv", package, cwd=tmp_path)
    site = json.loads(run(tmp_path / "venv" / "bin" / "tagveil", "demo", "--json", cwd=tmp_path))["sites"][
        "demo"
    ]
    assert (site["guarded_matters"], site["hiding"]["caught"]) == (1, 1)
    assert site["decoy_tags"] > 0
    assert site["apparent_risk_bits"] < site["actual_risk_bits"]
    shutil.rmtree(tmp_path / "venv")
