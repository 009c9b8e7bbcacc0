"""The one table of kinds, and the manual's copy of it."""

import subprocess
import sys
from pathlib import Path

from proxy.sites import KINDS, site_class

DOCS = Path(__file__).parents[3] / "docs"


def row(name, kind):
    site = site_class(name)
    cells = [
        "Yes" if has else "No"
        for has in (site.takes_token, kind.hider, kind.poster, kind.traffic, kind.folder)
    ]
    cells[1] = "Takes down" if kind.takes_down else cells[1]
    return f"| `{name}` | {' | '.join(cells)} | `{'operator' if site.hosted else 'public'}` |"


def test_the_manual_says_what_each_kind_can_do():
    table = "\n".join(row(name, kind) for name, kind in KINDS.items())
    assert f"|---|\n{table}\n\n" in (DOCS / "reference" / "sites.md").read_text(), table
    guide = (DOCS / "guide" / "sites.md").read_text()
    assert [name for name in KINDS if f"\n| {site_class(name).label}" not in guide] == []


def test_no_account_that_can_hide_loads_mitmproxy():
    modules = [f"proxy.sites.{kind.hider.partition(':')[0]}" for kind in KINDS.values() if kind.hider]
    script = f"import sys, {', '.join(modules)}; sys.exit('mitmproxy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
