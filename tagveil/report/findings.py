"""Looks through an export for findings, and words them."""

import os
import time
from collections.abc import Callable, Sequence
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
_BATCH = 25
_MOST_THREADS = 4  # the model runs outside Python's lock, and the rest does not


def find(
    posts: Sequence[Post],
    detector: Detector,
    audience: Audience,
    hidden_prefix: str | None,
    dismissed: Dismissed,
    progress: Callable[[int, int], None],
) -> list[Finding]:
    seen = [
        replace(post, tags=post.tags_seen_by(audience, hidden_prefix))
        for post in posts
        if post.visible_to(audience)
    ]
    signs: list[list[Sign]] = []
    with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as pool:
        for batch in pool.map(lambda batch: list(map(detector.signs, batch)), batched(seen, _BATCH)):
            signs += batch
            progress(len(signs), len(seen))
    return rank(zip(seen, signs, strict=True), dismissed, time.time())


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
