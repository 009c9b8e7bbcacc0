"""Time `tagveil report` and `tagveil sanitise` on exports of 5,000 and 50,000 bookmarks.

Usage: python benchmarks/report.py DATA

Titles and addresses are Reddit links. Tags are drawn from all users of Delicious and BibSonomy, so the
vocabulary is larger than one person's. `report` should take at most 20 s on the smaller export, and at most
ten times as long on the larger.
Each run is a new process with an empty home, so no tag is cached. Download the model first.
"""

import argparse
import csv
import gzip
import html
import json
import os
import random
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
    from lab.folksonomy import load_folksonomy
    from profiles.exports.files import MAX_BYTES

    sets = [load_folksonomy(data / "folksonomies" / name) for name in ("delicious.tsv", "bibsonomy.tsv")]
    tag_lists = [post.tags for each in sets for posts in each.posts.values() for post in posts]
    with gzip.open(data / "pages" / "reddit_links.tsv.gz", "rt", encoding="utf-8", newline="") as file:
        titles = {
            row["url"]: row["title"] for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        }
    for size in SIZES:
        rng = random.Random(0)
        drawn = zip(rng.sample(list(titles), size), rng.sample(tag_lists, size), strict=True)
        lines = [
            f'<DT><A HREF="{html.escape(url)}" PRIVATE="0" '
            f'ADD_DATE="{1_200_000_000 + number * 4000}" TAGS="{html.escape(",".join(tags))}">'
            f"{html.escape(titles[url])}</A>\n<DD>A short note on the page.\n"
            for number, (url, tags) in enumerate(drawn)
        ]
        text = f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{''.join(lines)}</DL><p>\n"
        (folder / f"{size}.html").write_text(text, encoding="utf-8")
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
