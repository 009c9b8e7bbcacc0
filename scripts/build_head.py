"""Fit the categoriser's head, profiles/data/head.npz.

    python scripts/build_head.py DATA

DATA/odp holds Open Directory paths and URLs (see docs/categoriser.md).
Of the test pages it reads only the addresses, to keep their sites out of training.
"""

import argparse
import csv
import gzip
import random
import re
import string
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from profiles.categories import CATEGORIES
from profiles.categoriser import head
from profiles.categoriser.categoriser import Categoriser
from profiles.categoriser.head import LABELS
from profiles.categoriser.lexicon import lexicon
from profiles.posts import page_key
from profiles.spelling import compact, unglue, words_of

HIDDEN_UNITS = 256
STEPS = 3000
BATCH = 128
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.05
INPUT_DROPOUT = 0.2
HIDDEN_DROPOUT = 0.5
HOST_NAMES = 34_000

type Examples = list[tuple[str, str | None]]
type Array = NDArray[np.float32]


@dataclass(frozen=True)
class Source:
    examples: Examples
    weight: float  # of the whole source, however many examples it has
    # A source that lacks a label is no evidence against it, so the loss leaves that label out.
    lacks: tuple[str | None, ...] = ()


def plain(text: str) -> str:
    return " ".join(words_of(text))


def topic_names(folder: Path) -> Examples:
    with (folder / "odp239_paths.txt").open(encoding="utf-8") as file:
        paths = [row["description"].split(" > ") for row in csv.DictReader(file, delimiter="\t")]
    with (folder / "mozilla_site_to_odp.tsv").open(encoding="utf-8") as file:
        paths += [row["path"].split("/") for row in csv.DictReader(file, delimiter="\t")]
    names = (
        (plain(name), top)
        for top, *below in paths
        if top in CATEGORIES
        for name in (*below, " ".join(reversed(below)))
        if name
    )
    return list(dict.fromkeys(names))


def site_name(url: str) -> str:
    return compact(page_key(url).partition(".")[0])


def host_names(folder: Path, costs: dict[str, float]) -> Examples:
    """Site names that split into a few words, such as "water ski ranch"."""
    with gzip.open(folder / "dmoz_urls.tsv.gz", "rt", encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in file]
    random.Random(0).shuffle(rows)
    with (folder / "dmoz_pages_test.tsv").open(encoding="utf-8") as file:
        held_out = {site_name(line.partition("\t")[0]) for line in file}
    names: dict[str, str | None] = {}
    for url, category in rows:
        match = re.fullmatch(r"https?://(?:www\.)?([a-z-]{6,30})\.[a-z.]{2,6}/?", url)
        if match and category in CATEGORIES and site_name(url) not in held_out:
            parts = [part for word in words_of(match[1]) for part in unglue(word, costs)]
            if 2 <= len(parts) <= 4 and all(part in costs for part in parts):
                names[" ".join(parts)] = category
        if len(names) == HOST_NAMES:
            break
    return list(names.items())


def padded(entries: Examples) -> Examples:
    """Entries beside a word with no topic, as in "fishing tips", which should not drown them."""
    rng = random.Random(0)
    fillers = [text for text, category in entries if category is None]
    return [(" ".join(rng.sample([text, rng.choice(fillers)], 2)), category) for text, category in entries]


def noise() -> Examples:
    """Keyboard mashing, hashes and course codes."""
    rng = random.Random(0)

    def run(alphabet: str, shortest: int, longest: int) -> str:
        return "".join(rng.choices(alphabet, k=rng.randint(shortest, longest)))

    letters = string.ascii_lowercase
    return [
        (text, None)
        for _ in range(300)
        for text in (
            run(letters, 4, 14),
            run("0123456789abcdef", 6, 32),
            run(letters, 2, 4) + run("0123456789", 3, 4),
        )
    ]


def fit(sources: list[Source], categoriser: Categoriser) -> dict[str, Array]:
    """One hidden layer with dropout, by AdamW."""
    vectors = categoriser.embed([text for source in sources for text, _ in source.examples])
    labels = np.array([LABELS.index(label) for source in sources for _, label in source.examples])
    sizes = [len(source.examples) for source in sources]
    chances = np.repeat([source.weight / len(source.examples) for source in sources], sizes)
    possible = np.repeat(
        [[label not in source.lacks for label in LABELS] for source in sources], sizes, axis=0
    )

    rng = np.random.default_rng(0)
    weights = {
        "hidden_weights": 0.3 * rng.standard_normal((vectors.shape[1], HIDDEN_UNITS), np.float32),
        "hidden_bias": np.zeros(HIDDEN_UNITS, np.float32),
        "output_weights": HIDDEN_UNITS**-0.5 * rng.standard_normal((HIDDEN_UNITS, len(LABELS)), np.float32),
        "output_bias": np.zeros(len(LABELS), np.float32),
    }
    moments = {name: (np.zeros_like(array), np.zeros_like(array)) for name, array in weights.items()}

    def dropout(values: Array, share: float) -> Array:
        return values * (rng.random(values.shape, np.float32) > share) / (1 - share)

    for step, batch in enumerate(rng.choice(len(labels), (STEPS, BATCH), p=chances / chances.sum())):
        inputs = dropout(vectors[batch], INPUT_DROPOUT)
        hidden = dropout(
            np.maximum(inputs @ weights["hidden_weights"] + weights["hidden_bias"], 0), HIDDEN_DROPOUT
        )
        scores = hidden @ weights["output_weights"] + weights["output_bias"]
        odds = np.exp(scores - scores.max(axis=1, keepdims=True)) * possible[batch]
        error = odds / odds.sum(axis=1, keepdims=True)
        error[np.arange(BATCH), labels[batch]] -= 1
        hidden_error = (error @ weights["output_weights"].T) * (hidden > 0) / (1 - HIDDEN_DROPOUT)
        gradients = (inputs.T @ hidden_error, hidden_error.sum(axis=0), hidden.T @ error, error.sum(axis=0))
        for (name, array), gradient in zip(weights.items(), gradients, strict=True):
            mean, square = moments[name]
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            array -= (
                LEARNING_RATE * (1 - step / STEPS) * (mean / (np.sqrt(square) + 1e-6) + WEIGHT_DECAY * array)
            )
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "odp"
    categoriser = Categoriser()
    entries = [(plain(tag), category) for tag, category in lexicon().items()]
    sources = [
        Source(entries, weight=1),
        Source(padded(entries), weight=0.25),
        Source(topic_names(folder), weight=0.3, lacks=(None,)),
        Source(host_names(folder, categoriser.word_costs), weight=0.5, lacks=("Business", None)),
        Source(noise(), weight=0.03),
    ]
    weights = fit(sources, categoriser)
    np.savez(
        head.FILE, allow_pickle=False, **{name: array.astype(np.float16) for name, array in weights.items()}
    )
    print(f"Wrote {head.FILE} from {' + '.join(str(len(source.examples)) for source in sources)} examples.")


if __name__ == "__main__":
    main()
