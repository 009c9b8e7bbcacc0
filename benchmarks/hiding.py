"""The mining lab's checks that are too slow for the test suite. Exits with 1 if any fails.

Usage: python benchmarks/hiding.py DATA/mining [integer] [genetic] [sequences] [answers] [noisy]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from lab.mining import noisy
from lab.mining.itemsets import mine_itemsets
from lab.mining.sequences import mine_sequences
from lab.mining.spmf import SpmfFile, as_text, itemset_text

# The threshold, and the sensitive itemsets' ranks by falling utility.
TASKS = {
    "foodmart": (7_206, range(100, 1001, 100)),
    "mushroom": (400_000, range(500, 2501, 500)),
    "chess": (600_000, range(50, 251, 50)),  # played no part in choosing the solver's settings
}
SEQUENCE_ANSWERS = (
    ("sign", 25_000, 95, 2_685_920),
    ("sign", 19_000, 751, 16_440_460),
    ("leviathan", 24_000, 174, 5_427_859),
    ("leviathan", 18_000, 486, 11_784_923),
)
FREQUENT_ANSWERS = (
    ("bms1_spmf.txt", 120, 798, 245_431),
    ("bms1_spmf.txt", 60, 3_991, 489_206),
    ("bms2_spmf.txt", 155, 3_743, 977_666),
    ("bms2_spmf.txt", 78, 23_294, 2_942_119),
    ("retail.dat", 882, 159, 467_857),
    ("retail.dat", 177, 2_691, 1_265_182),
)


def hide(file: Path, threshold: int, *options: str) -> tuple[list[dict[str, Any]], float]:
    """The command's rows, and the wall seconds that it took in all."""
    command = [
        sys.executable,
        "-m",
        "tagveil",
        "lab",
        "hide",
        str(file),
        f"--min-utility={threshold}",
        "--json",
    ]
    started = time.perf_counter()
    result = json.loads(subprocess.run([*command, *options], stdout=subprocess.PIPE, check=True).stdout)
    wall = time.perf_counter() - started
    print(f"{file.name}: {result['high_patterns']} high, {result['sensitive']} sensitive, {wall:.0f} s wall")
    for row in result["rows"]:
        keys = ("method", "hf_count", "mc_count", "ac_count", "utility_change", "dus", "cpu_seconds", "note")
        print("   ", {key: row[key] for key in keys})
    return result["rows"], wall


def hide_task(data: Path, name: str, *options: str) -> tuple[list[dict[str, Any]], float]:
    file, (threshold, ranks) = data / f"{name}_utility.txt", TASKS[name]
    high = mine_itemsets(SpmfFile(file).database(), threshold)
    ranked = sorted(high, key=lambda itemset: -high[itemset])
    with tempfile.TemporaryDirectory() as folder:
        sensitive = Path(folder, "sensitive.txt")
        sensitive.write_text(as_text(itemset_text(ranked[rank - 1]) for rank in ranks))
        return hide(file, threshold, f"--sensitive={sensitive}", *options)


def integer(data: Path) -> Iterator[bool]:
    for name in TASKS:
        heuristics, _ = hide_task(data, name, "--method=hhuif,msicf,fputt,msu-mau,msu-miu")
        (row,), wall = hide_task(data, name, "--method=ilp")
        allowed = min(each["mc_count"] for each in heuristics) * (0.95 if name == "mushroom" else 1)
        yield row["hf_count"] == 0 and row["mc_count"] <= allowed and wall < 60


def genetic(data: Path) -> Iterator[bool]:
    (insertion, plain, stored), _ = hide_task(data, "foodmart", "--method=ga-insertion,ppumgat,ppumgat+")
    yield insertion["hf_count"] == 0
    yield all(plain[key] == stored[key] for key in ("hf", "mc", "ac", "dss", "dus", "ius"))


def sequences(data: Path) -> Iterator[bool]:
    rows, _ = hide(data / "sign_sequence_utility.txt", 25_000)
    yield all(row["hf_count"] == row["ac_count"] == 0 for row in rows)


def answers(data: Path) -> Iterator[bool]:
    """Counts and sums on which independent miners agree."""
    for name, threshold, *expected in SEQUENCE_ANSWERS:
        rows = SpmfFile(data / f"{name}_sequence_utility.txt").sequences()
        started = time.process_time()
        patterns = mine_sequences(rows, threshold)
        print(f"{name} at {threshold}: {len(patterns)} patterns in {time.process_time() - started:.1f} s CPU")
        yield [len(patterns), sum(patterns.values())] == expected
    for name, support, *expected in FREQUENT_ANSWERS:
        itemsets = noisy.frequent_itemsets(SpmfFile(data / name).transactions(), support)
        print(f"{name} at {support}: {len(itemsets)} itemsets")
        yield [len(itemsets), sum(itemsets.values())] == expected


def noise(data: Path) -> Iterator[bool]:
    rows = SpmfFile(data / "bms1_spmf.txt").transactions()
    plan = noisy.plan_noise(rows, Fraction(1))
    draws: tuple[noisy.Draw, ...] = ("queue", "uniform")
    for draw in draws:
        released = (noisy.add_noise(rows, plan, draw, np.random.default_rng(seed)) for seed in range(5))
        results = [noisy.evaluate(rows, each, plan, 120) for each in released]
        keys = ("mean_relative_error", "uncorrected_error", "mean_bias", "false", "missed")
        worst = max(result["mean_relative_error"] for result in results)
        exposed = fmean(result["exposure"][0]["real_share"] for result in results)
        means = {key: round(fmean(result[key] for result in results), 4) for key in keys}
        print(f"{draw}: {means}, worst error {worst:.4f}, most exposed item {exposed:.2f}")
        if draw == "queue":
            yield worst <= 0.033


def main() -> None:
    parts = {
        "integer": integer,
        "genetic": genetic,
        "sequences": sequences,
        "answers": answers,
        "noisy": noise,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help="The default is all of them.")
    options = parser.parse_args()
    failed = [name for name in options.parts or parts if False in list(parts[name](options.data))]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
