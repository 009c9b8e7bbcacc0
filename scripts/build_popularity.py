"""Rebuilds forgery/data/popularity.tsv: how common Tagveil's own words are as tags.

    python scripts/build_popularity.py DATA/folksonomies/delicious.tsv

Only the words of the starter list and the lexicon are counted, and `lab detect`'s held-out users are
left out, so that its figures owe nothing to them.
"""

import argparse
from collections import Counter
from pathlib import Path

from forgery.lists import DATA, starter_posts
from lab.folksonomy import load_folksonomy
from lab.simulation.cast import group_of
from profiles.categoriser.lexicon import lexicon
from profiles.spelling import compact

HEADER = """\
# Of 1,000 users, how many use each word as a tag. Made by scripts/build_popularity.py from
# hetrec2011-delicious-2k (Cantador, Bellogín and Fernández-Tobías).
"""


def main() -> None:
    parser = argparse.ArgumentParser(description="Count how many users have each of Tagveil's words.")
    parser.add_argument("data", type=Path)
    data = load_folksonomy(parser.parse_args().data)
    users = [posts for user, posts in data.posts.items() if group_of(user) != "held-out"]
    counts = Counter(
        word for posts in users for word in {compact(tag) for post in posts for tag in post.tags}
    )
    ours = {*lexicon(), *(tag for post in starter_posts() for tag in post.tags)}
    words = sorted(set(map(compact, ours)) & set(counts))
    rows = "".join(f"{word}\t{1000 * counts[word] / len(users):.0f}\n" for word in words)
    (DATA / "popularity.tsv").write_text(HEADER + rows, encoding="utf-8")


if __name__ == "__main__":
    main()
