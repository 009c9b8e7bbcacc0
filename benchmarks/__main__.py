"""The table of docs/reference/performance.md. Run as `python -m benchmarks DATA [SIZE...]`, on a quiet machine."""

import os
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks import doors
from benchmarks.accounts import write_exports
from benchmarks.rig import rig

SIZES = (500, 5_000, 50_000)


def rows(export, largest):
    with rig() as site:
        proxy = site.start()
        yield "Command", doors.first_reading(proxy, export)
        yield "Command", doors.commands(proxy)
        yield "API", doors.api(proxy)
        yield "Dashboard", doors.dashboard(proxy)
        left_alone_at = time.monotonic()
        yield "Gateway", doors.through_gateway(proxy.home.database)
        yield "Command", doors.report(export)
        if largest:  # it takes minutes to come to rest
            yield "Process", doors.memory(proxy, left_alone_at)
        yield "Proxy", doors.through_proxy(site, proxy)


def spelt(what, figure):
    if what.endswith("MB"):
        return f"{figure:.0f}"
    return f"{float(f'{figure:.3g}'):g} s" if figure >= 1 else f"{float(f'{1000 * figure:.3g}'):g} ms"


def cell(what, ours, floor):
    return spelt(what, ours) + (f" ({spelt(what, floor)})" if floor else "")


def main(data, sizes):
    table = defaultdict(dict)
    print(f"The load is {os.getloadavg()[0]:.1f}.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        write_exports(Path(folder), data, sizes)
        for size in sizes:
            for door, measured in rows(Path(folder) / f"{size}.html", size == sizes[-1]):
                for what, ours, beside, floor in measured:
                    table[door, what, beside or ""][size] = ours, floor
                    print(f"{size:,}: {door}, {what}: {cell(what, ours, floor)}", file=sys.stderr, flush=True)
    print(f"| Door | What | {' | '.join(f'{size:,}' for size in sizes)} | Growth | In brackets |")
    print("|---" * (len(sizes) + 4) + "|")
    for (door, what, beside), figures in sorted(table.items(), key=lambda row: row[0][0] != "Command"):
        cells = " | ".join(cell(what, *figures[size]) if size in figures else "" for size in sizes)
        last = [ours for ours, _ in figures.values()][-2:]
        growth = f"{last[1] / last[0]:.1f}" if len(last) == 2 else ""
        print(f"| {door} | {what} | {cells} | {growth} | {beside} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), tuple(map(int, sys.argv[2:])) or SIZES)
