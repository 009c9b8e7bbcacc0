"""Fit the head that tells a title's subject, forgery/data/subjects.npy.

    python scripts/build_subjects_head.py DATA [--cache FILE]

It learns from Reddit titles, by subreddit. The links that stand in for feeds in the lab are left out, so the lab's
decoys are tagged by a head that never saw them.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from findings_data import examples, rows
from sklearn.linear_model import LogisticRegression
from vector_cache import CachedEmbedder

from forgery.lists import DATA, subjects
from forgery.supply.tagging import HEAD
from lab.simulation.web import Web

MOST_TITLES = 170  # of one subreddit
NEAREST, NEAR = 60, 0.33  # titles that a subject with few of its own takes by its description
PENALTY = 10
SCALE = 8  # unit vectors have small parts, which would make the fit slow
LEAST_CHANCE = 0.1  # that a first fit must give a title's own label


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="where to keep vectors between runs")
    arguments = parser.parse_args()
    embed = CachedEmbedder(arguments.cache).embed
    in_lab = {link.url for links in Web(arguments.data / "pages").items.values() for link in links}
    posted = defaultdict(list)
    shared = {each.text for each in examples(arguments.data)}  # first, since their vectors are in the cache
    for row in sorted(
        rows(arguments.data / "pages/reddit_links.tsv.gz"), key=lambda row: row["title"] not in shared
    ):
        if row["url"] not in in_lab and len(posted[row["subreddit"]]) < MOST_TITLES:
            posted[row["subreddit"]].append(row["title"])
    titles = [title for own in posted.values() for title in own]
    closeness = embed(titles) @ embed([each.description for each in subjects()]).T

    label_of = {
        title: label
        for label, subject in enumerate(subjects())
        for name in subject.subreddits
        for title in posted[name]
    }
    for label, subject in enumerate(subjects()):
        if sum(len(posted[name]) for name in subject.subreddits) < NEAREST:
            near = np.flatnonzero((closeness.argmax(axis=1) == label) & (closeness[:, label] >= NEAR))
            label_of |= {titles[at]: label for at in near[np.argsort(-closeness[near, label])][:NEAREST]}
        label_of |= dict.fromkeys([subject.description, *subject.description.split(", ")], label)

    vectors, labels = SCALE * embed(list(label_of)), np.array(list(label_of.values()))
    # Subreddits differ greatly in size, which says little about how common their subjects are.
    weights = np.bincount(labels)[labels] ** -0.5
    weights /= weights.mean()
    model = LogisticRegression(alpha=PENALTY, max_iter=300).fit(vectors, labels, sample_weight=weights)
    # Many titles ("This is amazing") say nothing of their subject, and must not teach it.
    kept = model.predict_proba(vectors)[np.arange(len(labels)), labels] >= LEAST_CHANCE
    model.fit(vectors[kept], labels[kept], sample_weight=weights[kept])
    assert len(model.classes_) == len(subjects())
    np.save(DATA / HEAD, np.vstack([SCALE * model.coef_.T, model.intercept_]).astype(np.float16))
    print(f"Wrote {DATA / HEAD} from {kept.sum():,} of {len(labels):,} examples.")


if __name__ == "__main__":
    main()
