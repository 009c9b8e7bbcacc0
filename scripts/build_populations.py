"""Compute the bundled figures, profiles/data/populations.json. Run it after any change to the categoriser.

    python scripts/build_populations.py DATA

DATA holds folksonomies/ and feeds/ (see docs/development/models.md).
"""

import argparse
import csv
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from forgery.feeds import read_entries
from profiles import population
from profiles.categories import shares, to_mapping
from profiles.categoriser.categoriser import Categoriser
from profiles.posts import tag_key
from profiles.risk import ENOUGH_TAGS, risk_bits
from profiles.spelling import words_of
from profiles.user import count_categories

type Assignments = set[tuple[str, str, str]]
"""User, item and tag. A set, since a tag counts once a post."""


def rows(path: Path, encoding: str = "utf-8") -> Iterator[dict[str, str]]:
    with path.open(encoding=encoding, newline="") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def delicious(folder: Path) -> Assignments:
    return {(row["userID"], row["bookmarkID"], tag_key(row["tag"])) for row in rows(folder / "delicious.tsv")}


def bibsonomy(folder: Path) -> Assignments:
    posts = rows(folder / "bibsonomy.tsv")
    return {(row["user"], row["item"], tag_key(tag)) for row in posts for tag in row["tags"].split(",")}


def lastfm(folder: Path) -> Assignments:
    names = {row["tagID"]: tag_key(row["tagValue"]) for row in rows(folder / "lastfm/tags.dat", "latin-1")}
    tagged = rows(folder / "lastfm/user_taggedartists.dat")
    return {(row["userID"], row["artistID"], names[row["tagID"]]) for row in tagged}


def headline_keywords(folder: Path) -> Counter[str]:
    """The words of four letters or more in each headline."""
    feeds = (read_entries(path.read_bytes()) for path in sorted(folder.iterdir()) if path.is_file())
    headlines = (post.title for feed in feeds for post, _ in feed)
    return Counter(word for headline in headlines for word in set(words_of(headline)) if len(word) >= 4)


def risk_percentiles(assignments: Assignments, categoriser: Categoriser) -> list[float]:
    users: dict[str, Counter[str]] = {}
    for user, _, tag in assignments:
        users.setdefault(user, Counter())[tag] += 1
    profiles = [count_categories(tags, categoriser) for tags in users.values()]
    crowd = shares(np.sum(profiles, axis=0) + 1)
    risks = [risk_bits(profile, crowd) for profile in profiles if profile.sum() >= ENOUGH_TAGS]
    print(f"Risk percentiles from the {len(risks)} of {len(users)} users with {ENOUGH_TAGS} categorised tags")
    return [round(float(value), 4) for value in np.percentile(risks, range(101))]


def category_counts(name: str, tags: Counter[str], categoriser: Categoriser) -> dict[str, int]:
    counts = count_categories(tags, categoriser)
    print(f"{name}: {tags.total()} tags, {1 - counts.sum() / tags.total():.1%} with no category")
    return {category: int(count) for category, count in to_mapping(counts).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    categoriser = Categoriser()
    sites = {read.__name__: read(data / "folksonomies") for read in (delicious, bibsonomy, lastfm)}
    figures = {
        "delicious_risk_percentiles": risk_percentiles(sites["delicious"], categoriser),
        "populations": {
            name: category_counts(name, Counter(tag for _, _, tag in assignments), categoriser)
            for name, assignments in sites.items()
        },
        "news": category_counts("news", headline_keywords(data / "feeds"), categoriser),
    }
    population.FILE.write_text(json.dumps(figures, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
