"""Fit the head that finds sensitive subjects in a title, profiles/data/findings/head.npz.

    python scripts/build_findings_head.py DATA [--cache FILE]

It reads Reddit titles and Open Directory descriptions (see docs/development/models.md), and no test set.
"""

import argparse
import random
from pathlib import Path

import numpy as np
from findings_data import Example, examples, written_examples
from fitting import fit, save
from vector_cache import CachedEmbedder

from profiles.categoriser.lexicon import lexicon as everyday_tags
from profiles.findings.gist import LONGEST_TEXT
from profiles.findings.lexicon import lexicon, words_in
from profiles.findings.meaning import FILE, LABELS, SUBJECTS
from profiles.meaning.head import Head
from profiles.meaning.layout import Embed

SCRAPS = 6000
LEAST_CHANCE = 0.5  # that a first fit must give a weak label which no word supports
SHARES = {"written": 8.0, "diseases": 4.0}  # the other sources hold few texts like these
STEPS, DECAY, INPUT_DROPOUT = 6000, 0.05, 0.2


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
            names.append(
                (Example(phrase.replace("_", " "), label, "diseases" if medical else "lexicon"), True)
            )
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


def training_rows(data: Path) -> list[tuple[Example, bool]]:
    titles = [each for each in examples(data) if not each.held_out]
    written = [(each, True) for each in written_examples()]
    return [*filter(None, map(relabelled, titles)), *lexicon_examples(), *harmless_names(titles), *written]


def fitted(rows: list[tuple[Example, bool]], embed: Embed) -> Head:
    vectors = embed([each.text[:LONGEST_TEXT] for each, _ in rows])
    labels = np.array([LABELS.index(each.label) for each, _ in rows])
    shares = np.array([SHARES.get(each.group, 1) for each, _ in rows])
    supported = np.array([support for _, support in rows])
    first = fit(vectors, labels, shares, units=64, steps=STEPS // 3)
    # Many titles in a subreddit ("I need help") say nothing of its subject, and must not teach it.
    kept = supported | (first.chances(vectors)[np.arange(len(rows)), labels] >= LEAST_CHANCE)
    return fit(vectors, labels, shares * kept, steps=STEPS, decay=DECAY, input_dropout=INPUT_DROPOUT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="where to keep vectors between runs")
    arguments = parser.parse_args()
    rows = training_rows(arguments.data)
    save(fitted(rows, CachedEmbedder(arguments.cache).embed), FILE)
    print(f"Wrote {FILE} from {len(rows):,} examples.")


if __name__ == "__main__":
    main()
