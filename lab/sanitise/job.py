"""Makes the sanitised copy, and checks it by reading it back in two ways."""

from collections.abc import Sequence
from dataclasses import dataclass

from lab.sanitise.effects import Effects, assess
from lab.sanitise.hiding import choose_removals
from lab.sanitise.history import Combination, History
from lab.sanitise.proof import prove_hidden
from profiles.errors import TagveilError
from profiles.exports.copying import without_tags
from profiles.exports.reading import Source
from profiles.posts import Post, tag_key


@dataclass(frozen=True, slots=True)
class Change:
    post: Post
    removed: list[str]
    kept: list[str]


@dataclass(frozen=True, slots=True)
class Sanitised:
    data: bytes
    threshold: int
    changes: list[Change]
    fewest: bool
    effects: Effects
    unread_members: list[str]  # of a ZIP, copied as they are


def sanitise_copy(
    source: Source, before: History, targets: Sequence[Combination], threshold: int
) -> Sanitised:
    choice = choose_removals(before, targets, threshold)
    data, copy = without_tags(source, choice.removals)
    after = History(copy.posts, before.period)
    for target in targets:
        if after.score(target) >= threshold:
            raise TagveilError(
                f"{'+'.join(target)} would still show, so no copy was written. Lower --threshold."
            )
    prove_hidden(copy, after, targets)
    changes = [
        Change(
            before.posts[entry],
            removed=[tag for tag in before.posts[entry].tags if tag_key(tag) in keys],
            kept=list(after.posts[entry].tags),
        )
        for entry, keys in choice.removals.items()
    ]
    unread = [
        part.member.filename for part, entries in copy.parts if part.member and part.data and not entries
    ]
    return Sanitised(data, threshold, changes, choice.fewest, assess(before, after, copy, targets), unread)
