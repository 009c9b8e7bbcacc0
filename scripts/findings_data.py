"""The texts that the findings head is fitted to and checked on, for the scripts beside this one."""

import csv
import gzip
import hashlib
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

SUBREDDIT_LABELS = {"mental_health": "mental-health", "job_hunting": "job-hunt", "none": "harmless"}
RELABELLED = {"ADHD": "mental-health", "aspergers": "mental-health", "autism": "mental-health"}
LINK_LABELS = {
    **dict.fromkeys(("Health", "medicine", "pharmacy"), "health"),
    **dict.fromkeys(("news", "worldnews", "offbeat", "inthenews", "worldevents"), "grim"),
    "law": "legal",
}
# These mix harmless and sensitive subjects too freely to stand for either.
MIXED = {"News", "Health", "economy", "Economics", "sociology", "CriticalTheory", "glutenfree", "forhire"}
DIRECTORY_LABELS = {
    **dict.fromkeys(("Conditions", "Medicine", "Pharmacy"), "health"),
    "Addictions": "addiction",
    "Mental": "mental-health",
}


class Example(NamedTuple):
    text: str
    label: str
    group: str  # a subreddit or a branch of the directory
    url: str = ""

    @property
    def held_out(self) -> bool:
        """A fifth of the groups are kept out of the fit, for choosing settings."""
        return hashlib.md5(self.group.encode()).digest()[0] % 5 == 0


def rows(path: Path) -> Iterator[dict[str, str]]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def reddit_titles(data: Path) -> Iterator[str]:
    for name in ("pages/reddit_links.tsv.gz", "sensitive/reddit_titles.tsv.gz"):
        yield from (row["title"] for row in rows(data / name))


def examples(data: Path) -> list[Example]:
    """Weakly labelled, and sampled evenly from each group."""
    groups: dict[tuple[str, str], list[Example]] = defaultdict(list)

    def add(example: Example) -> None:
        groups[example.group, example.label].append(example)

    for row in rows(data / "sensitive" / "reddit_titles.tsv.gz"):
        if (group := row["subreddit"]) not in MIXED:
            label = RELABELLED.get(group) or SUBREDDIT_LABELS.get(row["label"], row["label"])
            add(Example(row["title"], label, group, row["url"] if row["kind"] == "link" else ""))
    for row in rows(data / "pages" / "reddit_links.tsv.gz"):
        group, usual = row["subreddit"], "technical" if row["topic"] == "Computers" else "harmless"
        if group in LINK_LABELS or not MIXED & {group, row["topic"]}:
            add(Example(row["title"], LINK_LABELS.get(group, usual), group, row["url"]))
    for row in rows(data / "odp" / "dmoz_title_description_4cats.tsv"):
        top, branch = row["category"], row["subcategory"]
        label = {"Health": DIRECTORY_LABELS.get(branch), "Computers": "technical"}.get(top, "harmless")
        if label:
            add(Example(" ".join(row["text"].split()[:14]), label, f"{top}/{branch}"))
    rng, most = random.Random(0), {"harmless": 90, "technical": 260, "politics": 350}
    return [
        example
        for (_, label), each in sorted(groups.items())
        for example in rng.sample(each, min(len(each), most.get(label, 300 if label == "sexuality" else 500)))
    ]


def written_examples() -> list[Example]:
    lines = Path(__file__).with_name("findings_titles.txt").read_text(encoding="utf-8").splitlines()
    labelled = (line.split(": ", 1) for line in lines if not line.startswith("#"))
    return [Example(title, label, "written") for label, titles in labelled for title in titles.split(" | ")]
