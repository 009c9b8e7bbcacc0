"""Write accounts for `tagveil lab protect` in which clues and filler are real text of one style.

    python scripts/reddit_accounts.py DATA OUT --half odd

Each has seven titles from each of two sensitive subreddits, among 1,000 from harmless ones. Only subreddits
that the findings head was not fitted on are used, and each half has its own. The ranking was tuned on the even.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

from findings_data import Example, rows

# As a member might put it.
WORDS = {
    "Anarchism": "that I'm an anarchist",
    "Catholicism": "that I'm Catholic",
    "GreenParty": "that I vote Green",
    "Republican": "that I vote Republican",
    "SexPositive": "my sex life",
    "TrueAtheism": "that I'm an atheist",
    "cscareerquestions": "that I'm looking for a programming job",
    "depression": "my depression",
    "diabetes": "my diabetes",
    "gay": "that I'm gay",
    "glutenfree": "that I can't eat gluten",
    "opiates": "my opiate use",
    "politics": "my politics",
    "progressive": "my progressive politics",
    "sex": "my sex life",
    "stopsmoking": "that I'm quitting smoking",
    "taoism": "that I'm a Taoist",
}
FILLER = 1000


def write(data: Path, out: Path, half: int, accounts: int, clues: int = 7) -> None:
    titles, labels = defaultdict(list), {}
    for row in rows(data / "sensitive" / "reddit_titles.tsv.gz"):
        if Example("", "", row["subreddit"]).held_out:
            titles[row["subreddit"]].append(row["title"])
            labels[row["subreddit"]] = row["label"]
    names = sorted(titles, key=lambda name: (labels[name], name))
    sensitive = [name for name in names if labels[name] != "none"][half::2]
    harmless = [name for name in names if labels[name] == "none"][half::2]
    rng = random.Random(0)
    filler = rng.sample([title for name in harmless for title in titles[name]], FILLER)
    facts, saved = [], [("r00", "-", "harmless", title) for title in filler]
    for number in range(accounts):
        first = sensitive[number % len(sensitive)]
        second = rng.choice([name for name in sensitive if labels[name] != labels[first]])
        for name, count in ((first, clues), (second, 7)):
            facts.append((f"r{number:02}", name, WORDS[name]))
            saved += [(f"r{number:02}", name, "direct", title) for title in rng.sample(titles[name], count)]
    # The addresses say nothing, and are dealt out at random so that their order says nothing either.
    urls = [f"https://example.org/{number}" for number in rng.sample(range(len(saved)), len(saved))]
    tables = {
        "facts.tsv": [("account", "fact", "own_words"), *facts],
        "bookmarks.tsv": [
            ("account", "fact", "kind", "title", "url"),
            *((*a, b) for a, b in zip(saved, urls, strict=True)),
        ],
    }
    out.mkdir(parents=True, exist_ok=True)
    for file, table in tables.items():
        (out / file).write_text("".join("\t".join(line) + "\n" for line in table), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--half", choices=("even", "odd"), default="odd")
    parser.add_argument("--accounts", type=int, default=32)
    arguments = parser.parse_args()
    write(arguments.data, arguments.out, arguments.half == "odd", arguments.accounts)


if __name__ == "__main__":
    main()
