"""Time `tagveil report` and `tagveil sanitise` on exports of 5,000 and 50,000 bookmarks.

Usage: python -m benchmarks.report DATA

Each run is a new process with an empty home, so no tag is cached. Download the model first.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

SIZES = (5_000, 50_000)
# The yardstick: Python's own HTML parser, doing nothing with what it reads.
PARSE_ONLY = (
    "import html.parser, sys; html.parser.HTMLParser().feed(open(sys.argv[1], encoding='utf-8').read())"
)


def write_files(folder: Path, data: Path) -> None:
    from benchmarks.accounts import write_exports
    from profiles.exports.files import MAX_BYTES

    write_exports(folder, data, SIZES)
    (folder / "oversize.html").write_bytes(b" " * (MAX_BYTES + 1))
    with zipfile.ZipFile(folder / "oversize.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "oversize.html", "bookmarks.html")


def run(label: str, *arguments: object, expected_status: int = 0) -> tuple[float, str]:
    """Print the cost of one Python process, and return its CPU seconds and its output."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdout=output, env=os.environ | {"TAGVEIL_HOME": home}
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
        if os.waitstatus_to_exitcode(status) != expected_status:
            sys.exit(f"{label} ended with the wrong status")
        megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        print(f"{label:32}{wall:7.1f} s wall{cpu:7.1f} s CPU{megabytes:6.0f} MB", flush=True)
        output.seek(0)
        return cpu, output.read()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child's peak memory starts from its parent's, so the data is loaded in another process.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_files, folder, data).result()
        costs = []
        for size in SIZES:
            path = folder / f"{size}.html"
            yardstick, _ = run(f"html.parser, {size:,}", "-c", PARSE_ONLY, path)
            cpu, output = run(f"report, {size:,}", "-m", "tagveil", "report", path, "--json")
            costs.append(cpu)
            result = json.loads(output)
            tags, found = (
                len(result["tag_counts"]),
                sum(len(each["bookmarks"]) for each in result["findings"]),
            )
            print(
                f"  {tags:,} different tags, {found:,} findings; {cpu / yardstick:.1f} times html.parser's CPU"
            )
            run(f"sanitise --top 10, {size:,}", "-m", "tagveil", "sanitise", path, "--top", 10)
        print(f"Ten times the bookmarks cost `report` {costs[1] / costs[0]:.1f} times the CPU")
        for file in ("oversize.html", "oversize.zip"):
            run(f"refusing {file}", "-m", "tagveil", "report", folder / file, expected_status=1)


if __name__ == "__main__":
    main()
