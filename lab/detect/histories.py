"""Real histories, with their addresses and titles: one file for each account."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from forgery.account import host_of
from forgery.safety import LONGEST_NOTES
from forgery.supply.sources import is_shunned
from lab.folksonomy import Folksonomy
from lab.simulation.histories import load_history
from lab.simulation.tables import columns_of
from profiles.errors import TagveilError
from profiles.findings.detector import LEAST_WORDS
from profiles.posts import Post
from profiles.spelling import words_of

NEWEST = 400
FEWEST = 40


def is_history(path: Path) -> bool:
    """Whether a lone file is one person's bookmarks, and not a table of many users."""
    if path.suffix.lower() in (".html", ".htm", ".json", ".xml"):
        return True
    with suppress(TagveilError):  # a table may be in another encoding, and its own reader names any fault
        return ".tsv" in path.suffixes and "notes_length" in columns_of(path)
    return False


def load_histories(paths: Sequence[Path]) -> Folksonomy:
    """The newest tagged and dated bookmarks of each. Their times choose the pages, and are not attacked."""
    if len({path.name for path in paths}) < len(paths):
        raise TagveilError("The histories need different names, since the results go by them.")
    accounts = {}
    for path in paths:
        posts = load_history(path)
        usable = [post for post in posts if post.tag_keys and post.saved_at and host_of(post.url)]
        if len(usable) < FEWEST:
            raise TagveilError(f"{path} has {len(usable)} bookmarks with tags and a date. It needs {FEWEST}.")
        accounts[path.name] = sorted(usable, key=lambda post: post.saved_at or 0.0)[-NEWEST:]
    return Folksonomy(", ".join(accounts), accounts, dated=True)


def beyond_decoys(posts: Sequence[Post]) -> float:
    """The share of these bookmarks that the safety rules keep nearly all decoys from resembling."""
    return fmean(
        "?" in post.url
        or is_shunned(host_of(post.url))
        or len(words_of(post.title)) < LEAST_WORDS
        or len(post.notes) > LONGEST_NOTES
        for post in posts
    )
