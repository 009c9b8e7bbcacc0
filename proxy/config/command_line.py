"""Spells the commands that Tagveil shows so that they work as shown, however it was started."""

import os
import re
import shlex
import shutil
import sys
from functools import cache
from pathlib import Path

_SHOWN = re.compile(r"`tagveil( [^`]*)`")


@cache
def program() -> str:
    project = Path(sys.prefix).parent
    # uv puts the program on the path of this process alone.
    if "UV_RUN_RECURSION_DEPTH" in os.environ and (project / "pyproject.toml").exists():
        inside = Path.cwd().is_relative_to(project)
        return shlex.join(["uv", "run", *(() if inside else ("--project", str(project))), "tagveil"])
    return "tagveil" if shutil.which("tagveil") else shlex.join([sys.executable, "-m", "tagveil"])


def home_flag(home: Path | str | None) -> str:
    return f" --home {shlex.quote(str(Path(home).expanduser().absolute()))}" if home else ""


def as_typed(text: str, home: Path | str | None = None) -> str:
    """Rewrite each `tagveil …` in backticks."""
    flag = home_flag(home or os.environ.get("TAGVEIL_HOME"))
    return _SHOWN.sub(lambda found: f"`{program()}{found[1]}{'' if '--home' in found[1] else flag}`", text)
