"""What a removal did besides hiding, and what an observer of the copy can still see."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from lab.sanitise.history import Combination, History
from lab.sanitise.proof import uses_in_text
from lab.sanitise.ranking import Finding, measure, most_identifying
from profiles.errors import TagveilError
from profiles.exports.entries import Entry
from profiles.exports.reading import Source
from profiles.spelling import compact, words_of

WATCHED = 100  # how many of the highest-scoring pairs are checked for side effects

_BREAKS = re.compile(r"[\s/.:?&=_-]+")


@dataclass(frozen=True, slots=True)
class Effects:
    targets: list[tuple[Finding, Finding]]  # before and after
    others_watched: int
    others_weakened: list[tuple[Finding, Finding]]
    untagged_bookmarks: int  # that had tags before
    lost_tags: list[str]  # that no bookmark has any more
    remaining_uses: dict[str, int]
    other_spellings: list[str]
    mentions: dict[Combination, list[str]]  # URLs whose tags and text together still show the combination
    text_uses: dict[str, int]  # anywhere in the file
    highest: list[Finding]


def assess(before: History, after: History, copy: Source, targets: Sequence[Combination]) -> Effects:
    """`after` is read back from the copy."""
    others = [found for found in _leading_pairs(before, WATCHED) if found.tags not in targets]
    compared = [(found, measure(after, found.tags)) for found in others]
    tags = sorted({tag for target in targets for tag in target})
    spellings = set(map(compact, tags)) - {""}
    return Effects(
        targets=[(measure(before, target), measure(after, target)) for target in targets],
        others_watched=len(others),
        others_weakened=[(old, new) for old, new in compared if new.score < old.score],
        untagged_bookmarks=sum(
            bool(old) and not new for old, new in zip(before.tags, after.tags, strict=True)
        ),
        lost_tags=sorted(before.entries_with.keys() - after.entries_with.keys()),
        remaining_uses={tag: len(after.pages_with((tag,))) for tag in tags},
        other_spellings=[tag for tag in after.entries_with if tag not in tags and compact(tag) in spellings],
        mentions=_mentions(copy.entries, targets),
        text_uses=uses_in_text(copy, tags),
        highest=_leading_pairs(after, 3),
    )


def _leading_pairs(history: History, count: int) -> list[Finding]:
    try:
        return most_identifying(history, count)
    except TagveilError:  # too many to rank, which is no reason to refuse the copy
        return []


def _mentions(entries: Sequence[Entry], targets: Sequence[Combination]) -> dict[Combination, list[str]]:
    words = {target: {word for tag in target for word in words_of(tag)} for target in targets}
    found: dict[Combination, list[str]] = {target: [] for target in targets}
    words_in = lru_cache(100_000)(words_of)  # it is slow, and most pieces of text recur
    for entry in entries:
        post = entry.post
        text = " ".join((unquote(post.url), post.title, post.notes, *post.tags, *entry.folders))
        present = {word for piece in _BREAKS.split(text) for word in words_in(piece)}
        for target, wanted in words.items():
            if wanted and wanted <= present:
                found[target].append(post.url)
    return found
