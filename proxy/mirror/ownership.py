"""Tells whether a bookmark on the site is one of our decoys, or one that the user has made theirs.

A change that swept a decoy up with other bookmarks leaves it ours. In any other doubt it is kept, and named.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

from profiles.posts import Post, page_key
from proxy.events import Bookmark
from proxy.mirror.sweeps import Evidence, differences, labels
from proxy.store import bookmarks, ledger
from proxy.store.database import Transaction
from proxy.store.ledger import Entry

_SAME_MOMENT = 5.0
_SAME_SENDING = 600.0  # between our clock at a send and the site's

SAVED_YOURSELF = "You saved this page yourself."
REPLACED = "You edited it, or imported a bookmark over it."


class Verdict(NamedTuple):
    kind: Literal["ours", "unclear", "kept", "another", "absent"]  # "unclear" needs the rest of the account
    bookmark: Bookmark | None = None
    reason: str = ""


def _same_text(ours: Post, theirs: Post) -> bool:
    return (
        page_key(ours.url) == page_key(theirs.url)
        and ours.title.split() == theirs.title.split()
        and ours.notes.split() == theirs.notes.split()
    )


def same_words(ours: Post, theirs: Post) -> bool:
    """Equal, but for what a site or an export changes unasked: letter case of tags, their order, white space."""
    return _same_text(ours, theirs) and labels(ours).tags == labels(theirs).tags


def _versions(entry: Entry) -> list[Post]:
    return [entry.post, *(replace(entry.post, tags=tags, public=public) for tags, public in entry.earlier)]


def is_backup_of(entry: Entry, post: Post) -> bool:
    return any(same_words(version, post) for version in _versions(entry))


def _within(seconds: float, one: float | None, other: float | None) -> bool | None:
    return None if one is None or other is None else abs(one - other) <= seconds


def _same_id(entry: Entry, found: Bookmark) -> bool | None:
    return None if entry.remote_id is None or found.id is None else entry.remote_id == found.id


def may_be_the_same(entry: Entry, found: Bookmark) -> bool:
    """Whatever has been done to it since. A restored backup gives new ids, and keeps the dates."""
    return (
        _same_id(entry, found) is not False
        or _within(_SAME_MOMENT, entry.post.saved_at, found.post.saved_at) is not False
    )


def judge(entry: Entry, candidates: Iterable[Bookmark], evidence: Evidence | None = None) -> Verdict:
    """`candidates` are the site's bookmarks on the entry's page."""
    rule = (
        _judge_gone
        if entry.state in ledger.GONE
        else _judge_unsure
        if entry.state in ledger.UNSURE
        else _judge_posted
    )
    verdicts = [rule(entry, found, evidence)._replace(bookmark=found) for found in candidates]
    order = ("ours", "unclear", "kept", "another")
    return min(
        verdicts,
        key=lambda each: (
            not (each.bookmark and entry.state == "posted" and _same_id(entry, each.bookmark)),
            order.index(each.kind),
        ),
        default=Verdict("absent"),
    )


def _judge_posted(entry: Entry, found: Bookmark, evidence: Evidence | None) -> Verdict:
    ours, theirs, same_id = entry.post, found.post, _same_id(entry, found)
    if not may_be_the_same(entry, found):
        return Verdict("another")
    if found.marks:
        return Verdict("kept", reason=f"You gave it {' and '.join(found.marks)}.")
    if same_id and None not in (entry.place, found.place) and entry.place != found.place:
        return Verdict("kept", reason="You moved it.")
    changes = differences(ours, theirs)
    redated = _within(_SAME_MOMENT, ours.saved_at, theirs.saved_at) is False
    if ours.url != theirs.url or not _same_text(ours, theirs) or (changes and redated):
        return Verdict("kept", reason=REPLACED)
    moved_on = (
        None
        if entry.modified_at is None or found.modified_at is None
        else found.modified_at - entry.modified_at
    )
    restored = same_id is False or (moved_on is not None and moved_on < 0)
    touched = not restored and moved_on is not None and moved_on > 0.001
    if not changes and not touched:
        return Verdict("ours")
    if restored and labels(theirs) in map(labels, _versions(entry)):
        return Verdict("ours")
    # Equal times prove that nobody saved it only if the site counts finer than whole seconds.
    never_saved = moved_on == 0 and not (found.modified_at or 0.0).is_integer()
    if (
        changes
        and ours.public == theirs.public
        and (never_saved or (not touched and is_backup_of(entry, theirs)))
    ):
        return Verdict("ours")
    return _judge_change(entry, found, evidence, touched=touched)


def _judge_change(entry: Entry, found: Bookmark, evidence: Evidence | None, *, touched: bool) -> Verdict:
    """Only its tags, its visibility or its time of modification differ, as they would after a sweep."""
    if evidence is None:
        return Verdict("unclear")
    changes = differences(entry.post, found.post)
    if alone := evidence.unshared(changes, found):
        swept = evidence.is_merging(alone, changes, found) or (
            evidence.is_retagging(alone) and bool(labels(entry.post).tags & labels(found.post).tags)
        )
    else:
        swept = (
            not touched
            or evidence.together(changes, found)
            or evidence.modified_with_others(found.modified_at or 0.0)
        )
    if swept:
        return Verdict("ours")
    if not evidence.is_whole:
        return Verdict("unclear")
    return Verdict(
        "kept", reason="You changed its tags or its visibility." if changes else "You saved it again."
    )


def _judge_unsure(entry: Entry, found: Bookmark, evidence: Evidence | None) -> Verdict:
    """We never saw how the site stored it, but the page was free a moment before we sent these words."""
    if found.marks or not _same_text(entry.post, found.post):
        return Verdict("kept", reason=REPLACED)
    if is_backup_of(entry, found.post):
        return Verdict("ours")
    made_then = _within(_SAME_SENDING, entry.sent_at, found.post.saved_at)
    if made_then is False:
        return Verdict("another")
    # A server that fails half way can store a bookmark without its tags.
    if (
        made_then
        and entry.post.public == found.post.public
        and labels(found.post).tags < labels(entry.post).tags
    ):
        return Verdict("ours")
    return _judge_change(entry, found, evidence, touched=False)


def _judge_gone(entry: Entry, found: Bookmark, evidence: Evidence | None) -> Verdict:
    """It is back only from a backup, so with its words and its date."""
    same_moment = _within(_SAME_MOMENT, entry.post.saved_at, found.post.saved_at)
    if found.marks or same_moment is False or not _same_text(entry.post, found.post):
        return Verdict("another")
    if labels(found.post) in map(labels, _versions(entry)):
        back = same_moment or (entry.state == "deleted" and bool(found.post.tags))
    else:
        back = bool(same_moment) and _judge_change(entry, found, evidence, touched=False).kind == "ours"
    return Verdict("ours" if back else "another")


def as_posted(entry: Entry, stored: Bookmark) -> Entry:
    """What the site does not say is kept only while it is sure to hold."""
    same = entry.state == "posted" and not differences(entry.post, stored.post)
    return replace(
        entry,
        post=replace(stored.post, saved_at=stored.post.saved_at or entry.post.saved_at),
        remote_id=stored.id or (entry.remote_id if entry.state == "posted" else None),
        modified_at=stored.modified_at or (entry.modified_at if same else None),
        place=stored.place or entry.place,
        state="posted",
        detail="",
    )


def keep(tx: Transaction, entry: Entry, reason: str, found: Bookmark | None = None) -> Entry:
    """From now on it counts as a real bookmark. `found` is for one that no event is about to record."""
    if found and not bookmarks.on_pages(tx, [found.post.url]):
        bookmarks.add(tx, [found], arrived=True)
    tx.alerts.append(
        f"{tx.site}: a decoy that you changed is kept as yours, and purging will leave it. "
        f"`tagveil decoys list {tx.site}` shows it, and how to delete it."
    )
    remote_id = (found and found.id) or entry.remote_id
    return ledger.save(tx, replace(entry, state="adopted", detail=reason, remote_id=remote_id))


def record(tx: Transaction, entry: Entry, verdict: Verdict) -> Entry:
    """Write a verdict down, unless the user has acted on the entry since it was read."""
    if (current := ledger.get(tx, entry.id)) != entry:
        return current or entry
    new = entry
    match verdict.kind:
        case "ours" if verdict.bookmark:
            new = as_posted(entry, verdict.bookmark)
        case "kept":
            return keep(tx, entry, verdict.reason, verdict.bookmark)
        case "another" if entry.state not in ledger.GONE:
            new = replace(entry, state="withdrawn", detail=SAVED_YOURSELF)
        case "absent" if entry.state == "posted":
            new = replace(entry, state="deleted", detail="It was no longer on the site.")
        case "absent" if entry.state == "sending":
            new = replace(entry, state="unconfirmed", detail="It was sent, but has not appeared on the site.")
    return entry if new == entry else ledger.save(tx, new)
