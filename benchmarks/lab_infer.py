"""How the cost of `tagveil lab infer` grows with ten times the users and ten times the targets.

python benchmarks/lab_infer.py DATA/bibsonomy.tsv
"""

import argparse
import random
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from lab.folksonomy import Folksonomy, load_folksonomy
from lab.infer import experiment
from lab.infer.decoys import Forger
from lab.infer.site import Rules
from lab.infer.timeline import lay_out
from profiles.categoriser.categoriser import Categoriser

TARGETS = 10


def multiplied(data: Folksonomy, times: int) -> Folksonomy:
    """Each user several times over. Every copy keeps a different four fifths of the posts."""
    chance = random.Random(0)
    copies = {
        f"{user}/{copy}": [post for post in posts if chance.random() < 0.8]
        for user, posts in data.posts.items()
        for copy in range(times)
    }
    return replace(data, posts={user: posts for user, posts in copies.items() if posts})


def cpu_seconds(data: Folksonomy, targets: int) -> float:
    model, started = Categoriser(), time.process_time()
    timeline = lay_out(data, np.random.default_rng(0), known=[4, 8, 16, 32], targets=targets)
    forger = Forger(data, timeline, categorise=model, embed=model.embed)
    experiment.run(timeline, forger, rules=Rules(), defences=experiment.Defences())
    return time.process_time() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    original = load_folksonomy(parser.parse_args().data)
    costs = []
    for times in (1, 10):
        data = multiplied(original, times)
        costs.append(cpu_seconds(data, TARGETS * times))
        print(f"{len(data.posts):,} users, {TARGETS * times} targets: {costs[-1]:.1f} CPU seconds")
    print(f"Ten times the users cost {costs[1] / costs[0]:.1f} times as much.")
