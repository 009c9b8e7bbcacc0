"""Judges where a page is, as the screen judges what it says."""

import re

from forgery.account import host_of
from forgery.lists import word_list

_FORUM = re.compile(r"(?:^|[.-])(?:forums?|community|discuss(?:ions?)?|discourse|boards?|bbs|answers)[.-]")


def is_shunned(host: str) -> bool:
    """Whether anyone can publish there, or it is a name that few would want among their bookmarks."""
    labels = host.split(".")
    listed = any(".".join(labels[start:]) in word_list("shunned.txt") for start in range(len(labels)))
    return listed or bool(_FORUM.search(host))


def is_on_site(url: str, site: str) -> bool:
    """Whether a page is on the host of `site`, or on one above or below it."""
    host, home = host_of(url), host_of(site)
    return bool(host and home) and (f".{host}".endswith(f".{home}") or home.endswith(f".{host}"))
