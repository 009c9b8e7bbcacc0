"""Fit the categoriser's head, profiles/data/head.npz.

    python scripts/build_head.py DATA [--cache FILE]

DATA/odp holds Open Directory paths and URLs (see docs/development/models.md).
Of the test pages it reads only the addresses, to keep their sites out of training.
"""

import argparse
import csv
import gzip
import random
import re
import string
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from findings_data import rows
from fitting import fit, save
from vector_cache import CachedEmbedder

from profiles.categories import CATEGORIES
from profiles.categoriser import head
from profiles.categoriser.categoriser import word_costs
from profiles.categoriser.head import LABELS
from profiles.categoriser.lexicon import find_entry, lexicon
from profiles.meaning.head import Head
from profiles.meaning.layout import Embed
from profiles.posts import page_key
from profiles.spelling import compact, unglue, words_of

HOST_NAMES = 24_000

type Examples = list[tuple[str, str | None]]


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
        listed = [line.rstrip("\n").split("\t") for line in file]
    random.Random(0).shuffle(listed)
    with (folder / "dmoz_pages_test.tsv").open(encoding="utf-8") as file:
        held_out = {site_name(line.partition("\t")[0]) for line in file}
    names: dict[str, str | None] = {}
    for url, category in listed:
        match = re.fullmatch(r"https?://(?:www\.)?([a-z-]{6,30})\.[a-z.]{2,6}/?", url)
        if match and category in CATEGORIES and site_name(url) not in held_out:
            parts = [part for word in words_of(match[1]) for part in unglue(word, costs)]
            if 2 <= len(parts) <= 4 and all(part in costs for part in parts):
                names[" ".join(parts)] = category
        if len(names) == HOST_NAMES:
            break
    return list(names.items())


def telling_words(data: Path) -> Examples:
    """Words that Reddit's titles use under one category, and seldom under any other."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows(data / "pages" / "reddit_links.tsv.gz"):
        for word in dict.fromkeys(words_of(row["title"])):
            if len(word) > 3 and word.isalpha():
                uses[word][row["topic"]] += 1
    return [
        (word, category)
        for word, counts in uses.items()
        for category, count in counts.most_common(1)
        if category != "News" and count >= max(3, 0.75 * counts.total()) and not find_entry([word])
    ]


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


def fitted(sources: list[Source], embed: Embed) -> Head:
    vectors = embed([text for source in sources for text, _ in source.examples])
    labels = np.array([LABELS.index(label) for source in sources for _, label in source.examples])
    sizes = [len(source.examples) for source in sources]
    shares = np.repeat([source.weight / len(source.examples) for source in sources], sizes)
    possible = np.repeat(
        [[label not in source.lacks for label in LABELS] for source in sources], sizes, axis=0
    )
    return fit(vectors, labels, shares, possible, units=384, steps=6000)


def sources_in(data: Path) -> list[Source]:
    folder = data / "odp"
    entries = [(plain(tag), category) for tag, category in lexicon().items()]
    return [
        Source(entries, weight=1),
        Source(padded(entries), weight=0.25),
        Source(topic_names(folder), weight=0.3, lacks=(None,)),
        Source(host_names(folder, word_costs()), weight=0.5, lacks=("Business", None)),
        Source(telling_words(data), weight=0.3, lacks=("News", None)),
        Source(noise(), weight=0.03),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="where to keep vectors between runs")
    arguments = parser.parse_args()
    sources = sources_in(arguments.data)
    save(fitted(sources, CachedEmbedder(arguments.cache).embed), head.FILE)
    print(f"Wrote {head.FILE} from {' + '.join(str(len(source.examples)) for source in sources)} examples.")


if __name__ == "__main__":
    main()
