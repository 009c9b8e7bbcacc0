"""Exports of any size: Reddit's links and titles, with the tags of real posts on Delicious and BibSonomy.

The tags are drawn from all users, so the vocabulary is larger than one person's.
"""

import csv
import gzip
import html
import random

from lab.folksonomy import load_folksonomy


def write_exports(folder, data, sizes):
    """One `SIZE.html` for each size."""
    sets = [load_folksonomy(data / "folksonomies" / name) for name in ("delicious.tsv", "bibsonomy.tsv")]
    tag_lists = [post.tags for each in sets for posts in each.posts.values() for post in posts]
    with gzip.open(data / "pages" / "reddit_links.tsv.gz", "rt", encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        titles = {row["url"]: row["title"] for row in rows}
    for size in sizes:
        rng = random.Random(0)
        drawn = zip(rng.sample(list(titles), size), rng.sample(tag_lists, size), strict=True)
        lines = [
            f'<DT><A HREF="{html.escape(url)}" PRIVATE="0" '
            f'ADD_DATE="{1_200_000_000 + number * 4000}" TAGS="{html.escape(",".join(tags))}">'
            f"{html.escape(titles[url])}</A>\n<DD>A short note on the page.\n"
            for number, (url, tags) in enumerate(drawn)
        ]
        text = f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{''.join(lines)}</DL><p>\n"
        (folder / f"{size}.html").write_text(text, encoding="utf-8")
