"""Score the categoriser.

python scripts/evaluate_categoriser.py DATA          # the validation sets, for choosing between variants
python scripts/evaluate_categoriser.py DATA --test   # the test sets, once the choices are made
"""

import argparse
import csv
import math
import random
from collections import Counter
from pathlib import Path

import numpy as np

from profiles.categories import CATEGORIES
from profiles.categoriser.categoriser import Categoriser
from profiles.categoriser.lexicon import find_entry
from profiles.spelling import compact, words_of

KEYWORDS = 6

type Pages = list[tuple[list[str], str]]
"""Each page's keywords and its category."""


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def show(name: str, outcomes: list[bool]) -> None:
    share = sum(outcomes) / len(outcomes)
    margin = 1.96 * math.sqrt(share * (1 - share) / len(outcomes))
    print(f"{name:<48} {share:.3f} ± {margin:.3f}  of {len(outcomes)}")


def score_plain_tags(path: Path, categoriser: Categoriser) -> None:
    labels = {row["tag"]: None if row["category"] == "none" else row["category"] for row in rows(path)}
    found = categoriser(labels)
    topical = [tag for tag in labels if labels[tag]]
    absent = [tag for tag in topical if find_entry(words_of(tag)) is None]
    parts = {
        "Plain tags": topical,
        "  in the lexicon, or plurals of its entries": [tag for tag in topical if tag not in absent],
        "  absent from the lexicon": absent,
        "    of one word": [tag for tag in absent if "-" not in tag],
        "    of several words": [tag for tag in absent if "-" in tag],
        "Tags without a topic": [tag for tag in labels if not labels[tag]],
    }
    for name, tags in parts.items():
        show(name, [found[tag] == labels[tag] for tag in tags])
    glued = {compact(tag): labels[tag] for tag in absent if "-" in tag}
    show(
        "Absent tags of several words, run together",
        [glued[tag] == got for tag, got in categoriser(glued).items()],
    )
    show("Plain tags left without a category", [found[tag] is None for tag in topical])


def score_pages(name: str, pages: Pages, categoriser: Categoriser) -> None:
    voted, averaged = [], []
    categoriser(keyword for keywords, _ in pages for keyword in keywords)  # in batches, which is faster
    for keywords, category in pages:
        # A tie goes to the earliest keyword, and a page with no vote counts as wrong.
        votes = Counter(filter(None, categoriser(keywords).values()))
        voted.append(bool(votes) and votes.most_common(1)[0][0] == category)
        total = np.sum(categoriser.probabilities(keywords), axis=0)[: len(CATEGORIES)]
        averaged.append(bool(total.any()) and CATEGORIES[total.argmax()] == category)
    show(f"{name}, one vote a keyword", voted)
    show(f"{name}, probabilities averaged", averaged)


def keyword_pages(folder: Path) -> Pages:
    """The pages that have keywords and belong to a topical category."""
    pages = []
    for row in rows(folder / "dmoz_pages_test.tsv"):
        category = row["category"].capitalize()
        if row["meta_keywords"] and category in CATEGORIES:
            keywords = [keyword.strip() for keyword in row["meta_keywords"].split(",") if keyword.strip()]
            pages.append((keywords[:KEYWORDS], category))
    return pages


def described_pages(folder: Path) -> Pages:
    """No other file has keywords, so the first longer words of a title and description stand in for them."""
    sample = random.Random(0).sample(rows(folder / "dmoz_title_description_4cats.tsv"), 1000)
    pages = (([word for word in words_of(row["text"]) if len(word) > 3], row["category"]) for row in sample)
    return [(words[:KEYWORDS], category) for words, category in pages if words]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--test", action="store_true")
    options = parser.parse_args()
    categoriser = Categoriser()
    part, read = ("test", keyword_pages) if options.test else ("validation", described_pages)
    score_plain_tags(Path(__file__).with_name(f"plain_tags_{part}.tsv"), categoriser)
    score_pages("Directory pages", read(options.data / "odp"), categoriser)


if __name__ == "__main__":
    main()
