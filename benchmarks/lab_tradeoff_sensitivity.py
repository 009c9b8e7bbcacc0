"""How the result at rate 0.1 moves with the ways in which our experiment differs from the paper's.

python benchmarks/lab_tradeoff_sensitivity.py DATA/delicious.tsv
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from lab.folksonomy import load_folksonomy
from lab.tradeoff import experiment
from lab.tradeoff.corpus import Corpus
from profiles.categoriser.categoriser import Categoriser

SPLITS = 20


def with_fewer_posts(corpus: Corpus, share: float) -> Corpus:
    kept = np.random.default_rng(0).random(len(corpus.user)) < share
    kept[np.unique(corpus.user, return_index=True)[1]] = True
    return replace(corpus, user=corpus.user[kept], item=corpus.item[kept], counts=corpus.counts[kept])


def labelled_by_item(corpus: Corpus) -> Corpus:
    """Count all of a post's tags under its item's leading categories, as a directory of pages would."""
    items = corpus.item_profiles()
    leading = (items == items.max(axis=1, keepdims=True)) & (items > 0)
    return replace(corpus, counts=leading[corpus.item] * corpus.counts.sum(axis=1, keepdims=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    corpus = Corpus.of(load_folksonomy(parser.parse_args().data), Categoriser())
    for name, variant in {
        "As it is": corpus,
        "62% of the posts": with_fewer_posts(corpus, 0.62),
        "Labelled by item": labelled_by_item(corpus),
    }.items():
        rows = [experiment.run(variant, rates=[0.1], seeds=[seed])["rows"][0] for seed in range(SPLITS)]
        cuts, losses = (np.array([row[key] for row in rows]) for key in ("risk_reduction", "utility_loss"))
        print(
            f"{name}: risk cut {cuts.mean():.1%}, P@50 lost {losses.mean():.1%} "
            f"({losses.min():.1%} to {losses.max():.1%} on single splits)"
        )
