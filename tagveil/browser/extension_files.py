"""Copies the extension out of the package, with the manifest that each browser needs."""

import json
import shutil
from collections.abc import Collection
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from proxy.config.home import Home

type Family = Literal["chromium", "firefox"]

_SOURCE = Path(str(files("extension")))
FIREFOX_ID = "tagveil@tagveil.invalid"


def manifest(family: Family) -> dict[str, Any]:
    """manifest.json is Chromium's, so that the folder loads as it is. Firefox's is laid over it."""
    merged = json.loads((_SOURCE / "manifest.json").read_text(encoding="utf-8"))
    if family == "firefox":
        merged |= json.loads((_SOURCE / "manifest.firefox.json").read_text(encoding="utf-8"))
    return {key: value for key, value in merged.items() if value is not None}


def write_extension(
    folder: Path, family: Family, code: str | None = None, *, without: Collection[str] = ()
) -> None:
    """The extension pairs itself with `code` when it starts. `without` names permissions to leave out."""
    others = shutil.ignore_patterns("*.py", "__pycache__", "manifest*.json")
    shutil.copytree(_SOURCE, folder, ignore=others, dirs_exist_ok=True, copy_function=shutil.copyfile)
    asked = manifest(family)
    asked["permissions"] = [name for name in asked["permissions"] if name not in without]
    (folder / "manifest.json").write_text(json.dumps(asked, indent=2), encoding="utf-8")
    known = {"code": code, "command": Home().command}
    (folder / "pairing.json").write_text(json.dumps(known), encoding="utf-8")
