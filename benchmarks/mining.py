"""Time `tagveil lab mine` side by side with PAMI's and SPMF's EFIM, and check that all three agree.

Usage: python benchmarks/mining.py DATA/mining --pami-python PEERS/bin/python --spmf-jar PEERS/spmf.jar

Both peers are GPL. Install them in an environment of their own; they run as separate programs.
Each figure is the median of whole processes that read the file and write the itemsets, taken in turns.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

CASES = (("foodmart", 2_500), ("mushroom", 400_000), ("chess", 539_165))
# The two Python programs also print the CPU seconds that they spend after their imports.
PAMI = """
import sys, time
from PAMI.highUtilityPattern.basic.EFIM import EFIM
started = time.process_time()
miner = EFIM(sys.argv[1], int(sys.argv[2]), " ")
miner.mine()
miner.save(sys.argv[3])
print(time.process_time() - started)
"""
LIBRARY = """
import pathlib, sys, time
from lab.mining import itemsets
from lab.mining import spmf
started = time.process_time()
found = itemsets.mine_itemsets(spmf.SpmfFile(pathlib.Path(sys.argv[1])).database(), int(sys.argv[2]))
pathlib.Path(sys.argv[3]).write_text(spmf.as_text(spmf.itemset_lines(found)))
print(time.process_time() - started)
"""


def run(command: list[str], printed: Path, environment: dict[str, str]) -> tuple[float, float]:
    """Wall and CPU seconds."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    with printed.open("w") as output:
        subprocess.run(command, stdout=output, stderr=subprocess.DEVNULL, env=environment, check=True)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def itemsets_in(path: Path) -> dict[frozenset[str], int]:
    pairs = (line.replace("#UTIL", "").split(":") for line in path.read_text().splitlines())
    return {frozenset(items.split()): int(utility) for items, utility in pairs}


def compare(file: Path, threshold: int, options: argparse.Namespace, folder: Path) -> None:
    out, printed = folder / "out.txt", folder / "printed.txt"
    arguments = [str(file), str(threshold), str(out)]
    commands = {
        "tagveil": [sys.executable, "-m", "tagveil", "lab", "mine", str(file), f"--min-utility={threshold}"],
        "library": [sys.executable, "-c", LIBRARY, *arguments],
        "PAMI": [options.pami_python, "-c", PAMI, *arguments],
        "SPMF": ["java", "-jar", options.spmf_jar, "run", "EFIM", str(file), str(out), str(threshold)],
    }
    # An installed program has its bytecode compiled. The first, untimed round does that for all.
    environment = {
        **os.environ,
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
    }
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    working: dict[str, list[float]] = {"library": [], "PAMI": []}
    expected = None
    for _ in range(options.repeats + 1):
        for name, command in commands.items():
            out.unlink(missing_ok=True)
            times[name].append(run(command, printed, environment))
            found = itemsets_in(printed if name == "tagveil" else out)
            if found != (expected := expected or found):
                sys.exit(f"{name} disagrees on {file}")
            if name in working:
                working[name].append(float(printed.read_text().split()[-1]))
    for column, clock in enumerate(("wall", "CPU")):
        ours, pami, spmf = (
            median(pair[column] for pair in times[name][1:]) for name in ("tagveil", "PAMI", "SPMF")
        )
        print(
            f"{file.name} {clock}: tagveil {ours:.2f} s, PAMI {pami:.2f} s ({pami / ours:.1f}x), "
            f"SPMF {spmf:.2f} s ({spmf / ours:.1f}x)"
        )
    ours, pami = (median(seconds[1:]) for seconds in working.values())
    print(
        f"{file.name} CPU after imports: tagveil {ours:.2f} s, PAMI {pami:.2f} s ({pami / ours:.1f}x)",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pami-python", required=True)
    parser.add_argument("--spmf-jar", required=True)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name, threshold in CASES:
            compare(options.data / f"{name}_utility.txt", threshold, options, Path(folder))
    print(f"Load average: {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main()
