"""Fit the head that finds sensitive subjects in a title, profiles/data/findings/head.npy.

    python scripts/build_findings_head.py DATA [--cache FILE]

It reads Reddit titles and Open Directory descriptions (see docs/findings.md), and no test set.
"""

import argparse
import random
from pathlib import Path

import numpy as np
from findings_data import CachedEmbedder, Example, examples
from sklearn.linear_model import LogisticRegression

from profiles.categoriser.lexicon import lexicon as everyday_tags
from profiles.findings.lexicon import lexicon, words_in
from profiles.findings.meaning import FILE, LABELS, LONGEST_TEXT, SUBJECTS

PENALTY = 40
SCRAPS = 9000
SCALE = 8  # unit vectors have small parts, which would make the fit slow
LEAST_CHANCE = 0.5  # that a first fit must give a weak label which no word supports


def relabelled(example: Example) -> tuple[Example, bool] | None:
    """The example as the lexicon would correct it and whether a word supports it, or None to leave it out."""
    entries = [entry for _, entry in lexicon().matches(words_in(example.text))]
    certain = {entry.topic for entry in entries if entry.topic and entry.grade == "sure"}
    probable = {entry.topic for entry in entries if entry.topic and entry.grade == "likely"}
    if len(certain) == 1 and example.label not in probable | {"technical"}:
        return example._replace(label=certain.pop()), True
    if example.label in SUBJECTS:
        return example, example.label in certain | probable
    if example.label == "grim":
        grim = any(entry.grade == "grim" for entry in entries)
        return (example, True) if grim and not certain | probable else None
    return None if certain else (example, True)


def lexicon_examples() -> list[tuple[Example, bool]]:
    """Titles are often just a name, such as that of a disease or of a library."""
    names = []
    for phrase, entry in lexicon().phrases.items():
        medical = entry.topic == "health" and entry.grade in ("sure", "likely")
        label = entry.topic if medical or entry.grade == "sure" else entry.grade
        if entry.language == "en" and label in LABELS:
            # The other sources hold few bare names of diseases, so these count several times.
            names += [(Example(phrase.replace("_", " "), label, "lexicon"), True)] * (4 if medical else 1)
    return names


def harmless_names(fitted: list[Example]) -> list[tuple[Example, bool]]:
    """Everyday tags and scraps of titles, without which any short or odd title looks sensitive."""
    rng = random.Random(0)
    names = [
        Example(tag.replace("-", " "), "technical" if category == "Computers" else "harmless", "tags")
        for tag, category in everyday_tags().items()
        if category not in ("Health", "Society", "News")
    ]
    for each in rng.sample([each for each in fitted if each.label in ("harmless", "technical")], SCRAPS):
        words = each.text.split()
        start = rng.randrange(len(words))
        names.append(each._replace(text=" ".join(words[start : start + rng.randint(2, 5)])))
    return [
        (each, True)
        for each in names
        if not any(entry.topic for _, entry in lexicon().matches(words_in(each.text)))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="where to keep vectors between runs")
    arguments = parser.parse_args()
    fitted = [each for each in examples(arguments.data) if not each.held_out]
    rows = [*filter(None, map(relabelled, fitted)), *lexicon_examples(), *harmless_names(fitted)]
    vectors = SCALE * CachedEmbedder(arguments.cache).embed([each.text[:LONGEST_TEXT] for each, _ in rows])
    labels = np.array([LABELS.index(each.label) for each, _ in rows])
    supported = np.array([support for _, support in rows])

    model = LogisticRegression(alpha=PENALTY, max_iter=300).fit(vectors, labels)
    # Many titles in a subreddit ("I need help") say nothing of its subject, and must not teach it.
    kept = supported | (model.predict_proba(vectors)[np.arange(len(rows)), labels] >= LEAST_CHANCE)
    model.fit(vectors[kept], labels[kept])
    np.save(FILE, np.vstack([SCALE * model.coef_.T, model.intercept_]).astype(np.float32))
    print(f"Wrote {FILE} from {kept.sum():,} of {len(rows):,} examples.")


if __name__ == "__main__":
    main()
