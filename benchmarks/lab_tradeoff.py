"""The trade-off's recommender beside a plain one that sorts every item and breaks ties at random.

python benchmarks/lab_tradeoff.py DATA/delicious.tsv
"""

import argparse
import time
from pathlib import Path

import numpy as np

from lab.folksonomy import load_folksonomy
from lab.tradeoff.corpus import Corpus, Floats, Integers, Mask
from lab.tradeoff.recommender import Recommender
from profiles.categoriser.categoriser import Categoriser

LENGTH = 50
DRAWS = 5


def plain_precision(corpus: Corpus, test: Mask, users: Integers, profiles: Floats, seed: int) -> float:
    random = np.random.default_rng(seed)
    items = np.unique(corpus.item[test])
    vectors = corpus.item_profiles()[items]
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    hits = 0
    for user, profile in zip(users, profiles, strict=True):
        own = corpus.user == user
        scores = vectors @ profile + random.random(len(items)) * 1e-9
        scores[np.isin(items, corpus.item[own & ~test])] = -1
        hits += int(np.isin(items[np.argsort(-scores)[:LENGTH]], corpus.item[own & test]).sum())
    return hits / LENGTH / len(users)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    corpus = Corpus.of(load_folksonomy(parser.parse_args().data), Categoriser())
    test = corpus.split(np.random.default_rng(0))
    counts = corpus.user_profiles(~test)
    users = np.flatnonzero(counts.any(axis=1) & (np.bincount(corpus.user, test) > 0))
    recommender = Recommender(corpus, test, users)

    started = time.process_time()
    exact = [recommender.precision(counts[users], [LENGTH]).mean() for _ in range(DRAWS)]
    middle = time.process_time()
    drawn = [plain_precision(corpus, test, users, counts[users], seed) for seed in range(DRAWS)]
    ratio = (time.process_time() - middle) / (middle - started)
    print(f"Expected P@{LENGTH}: {exact[0]:.5f}, in {(middle - started) / DRAWS:.3f} CPU seconds")
    print(f"Random ties: {min(drawn):.5f} to {max(drawn):.5f}, each taking {ratio:.0f} times as long")
