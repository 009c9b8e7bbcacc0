"""Looks through an export for findings, and words them."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import batched

from profiles.findings.addresses import Address, without_secret
from profiles.findings.detector import Detector
from profiles.findings.ranking import Dismissed, Finding, rank
from profiles.findings.signs import Sign
from profiles.phrases import counted, short
from profiles.post_text import with_links_as
from profiles.posts import Audience, Post

SHOWN = 5  # bookmarks of a finding
LONG_WAIT = 2000  # bookmarks, from which the model takes long enough for first findings to be worth showing
_BATCH = 250
_GLIMPSE_SECONDS = 1.5


def as_seen(posts: Sequence[Post], audience: Audience, hidden_prefix: str | None) -> list[Post]:
    visible = (post for post in posts if post.visible_to(audience))
    return [replace(post, tags=post.tags_seen_by(audience, hidden_prefix)) for post in visible]


def find(
    seen: Sequence[Post], detector: Detector, dismissed: Dismissed, progress: Callable[[int, int], None]
) -> list[Finding]:
    signs: list[list[Sign]] = []
    pool = ThreadPoolExecutor(2)  # one batch's words are read while the model has the other
    try:
        for batch in pool.map(detector.signs_of_many, batched(seen, _BATCH)):
            signs += batch
            progress(len(signs), len(seen))
    finally:
        pool.shutdown(cancel_futures=True)
    return rank(zip(seen, signs, strict=True), dismissed, time.time())


def find_by_words(seen: Sequence[Post], detector: Detector, dismissed: Dismissed) -> list[Finding]:
    return rank(((post, detector.signs_in_words(post)) for post in seen), dismissed, time.time())


def first_findings(
    seen: Sequence[Post], detector: Detector, dismissed: Dismissed, noun: str
) -> Iterator[str]:
    """Lines to read while the model works: what words show in the newest bookmarks, in a moment."""
    newest, read = sorted(seen, key=lambda post: -(post.saved_at or 0)), []
    deadline = time.monotonic() + _GLIMPSE_SECONDS
    for post in newest:
        read.append((post, detector.signs_in_words(post)))
        if time.monotonic() > deadline:
            break
    if found := rank(read, dismissed, time.time()):
        part = (
            counted(len(read), noun) if len(read) == len(seen) else f"the newest {counted(len(read), noun)}"
        )
        yield f"First findings, unfinished, from the words and addresses of {part}:"
        yield from (f"  {title(each, noun)}, such as {name(each.bookmarks[0].post, noun)}" for each in found)


def title(finding: Finding, noun: str) -> str:
    return f"{finding.label}: {counted(len(finding.bookmarks), noun)}"


def summary(finding: Finding) -> str:
    return f"{finding.inference} {finding.pattern}".strip()


def name(post: Post, noun: str) -> str:
    """Enough to know the bookmark by. A report gets passed on, so it repeats no secret."""
    address, words = Address.of(post.url), with_links_as(post.title, without_secret)
    if noun == "post":  # its address is the way to delete it
        text = f"{short(words, 120)} <{post.url}>"
    # Sites fill an empty title with the address, or a part of it.
    elif not post.title.strip() or (address.secret() and address.host in post.title.lower()):
        text = short(without_secret(post.url), 70)
    else:
        text = short(words, 90) + (f" ({short(address.host)})" if address.host else "")
    return text if post.public else f"{text}, private"
