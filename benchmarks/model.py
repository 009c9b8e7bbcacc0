"""Time the language model's first reading of an account, and weigh its process.

Usage: python -m benchmarks.model DATA

Titles are Reddit links, as in benchmarks/report.py. Download the model first.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.report import write_files
from profiles.exports import read_export
from profiles.findings.gist import text_of
from profiles.meaning.process import ModelProcess

TAGVEIL = (sys.executable, "-m", "tagveil")


def bare_model(export: Path) -> None:
    """The floor: the model alone, on a fifth of the titles."""
    texts, model = [text_of(post) for post in read_export(export).posts[::5]], ModelProcess()
    model.embed(["warm"])
    child, started, peak = psutil.Process(model._child.pid), time.perf_counter(), 0
    before = sum(child.cpu_times()[:2])
    for start in range(0, len(texts), 250):
        model.embed(texts[start : start + 250])
        peak = max(peak, child.memory_info().rss)
    wall, cpu = (
        1000 * each / len(texts)
        for each in (time.perf_counter() - started, sum(child.cpu_times()[:2]) - before)
    )
    print(
        f"The model alone: {wall:.1f} ms wall and {cpu:.1f} ms CPU a title, in a process of {peak / 1e6:.0f} MB"
    )


def first_reading(export: Path, environment: dict[str, str]) -> None:
    def run(*arguments: object) -> None:
        subprocess.run([*TAGVEIL, *map(str, arguments)], env=environment, check=True, capture_output=True)

    run("site", "add", "links", "--kind", "shaarli", "--url", "http://127.0.0.1:1")
    run("import", "links", export)
    started, before = time.perf_counter(), sum(os.times()[2:4])
    run("findings", "links")
    wall, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - before
    print(f"First reading of 5,000 bookmarks: {wall:.1f} s wall, {cpu:.1f} s CPU")


def first_findings(export: Path, environment: dict[str, str]) -> None:
    started = time.perf_counter()
    with psutil.Popen(
        [*TAGVEIL, "report", export], env=environment, stderr=subprocess.PIPE, text=True
    ) as report:
        line = next(line for line in report.stderr if line.startswith("First findings"))
        wall, cpu = time.perf_counter() - started, sum(report.cpu_times()[:2])
        report.kill()
    print(f'`report` on 50,000 bookmarks: {wall:.1f} s wall and {cpu:.1f} s CPU to "{line.strip()}"')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_files(folder, parser.parse_args().data)
        environment = os.environ | {"TAGVEIL_HOME": str(folder / "home")}
        first_findings(folder / "50000.html", environment)
        bare_model(folder / "5000.html")
        first_reading(folder / "5000.html", environment)


if __name__ == "__main__":
    main()
