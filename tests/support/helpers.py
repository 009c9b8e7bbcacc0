"""What tests in every folder share."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def shared_data(name):
    """The path of a research data file, which is not ours to ship."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"needs the research data file {name}")
    return path


def missing(reason):
    """Skip for want of a program, except in CI, where that would hide a broken install."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def next_second():
    """Some sites give times in whole seconds."""
    time.sleep(1.05)


def tagveil(*arguments, **options):
    """Run the command as a user would."""
    command = [sys.executable, "-m", "tagveil", *map(str, arguments)]
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert "Traceback" not in result.stderr, result.stderr
    return result
