"""Tells whether a bookmark on the site is one of our decoys.

It stays ours through what provably reached the whole account. After any other change, the user is asked.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

from profiles.posts import Post, page_key
from proxy.events import Bookmark
from proxy.mirror.sweeps import Sweeps, changes_in_words, differences, labels
from proxy.store import bookmarks, ledger
from proxy.store.database import Transaction
from proxy.store.ledger import Entry

_SAME_MOMENT = 5.0
_SAME_SENDING = 600.0  # between our clock at a send and the site's

SAVED_YOURSELF = "You saved this page yourself."
_SAVED_AGAIN = "It has been saved again since it was posted."

# "unclear" needs the rest of the account.
type Kind = Literal["ours", "unclear", "changed", "another", "absent"]


class Verdict(NamedTuple):
    kind: Kind
    bookmark: Bookmark | None = None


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


def judge(entry: Entry, candidates: Iterable[Bookmark], sweeps: Sweeps | None = None) -> Verdict:
    """`candidates` are the site's bookmarks on the entry's page."""
    if entry.state in ledger.GONE:
        rule = _judge_gone
    elif entry.state in ledger.UNSURE:
        rule = _judge_unsure
    else:
        rule = _judge_posted

    def rank(verdict: Verdict) -> tuple[bool, int]:
        has_our_id = verdict.bookmark and rule is _judge_posted and _same_id(entry, verdict.bookmark)
        return not has_our_id, get_args(Kind.__value__).index(verdict.kind)

    verdicts = (Verdict(rule(entry, found, sweeps), found) for found in candidates)
    return min(verdicts, key=rank, default=Verdict("absent"))


def _judge_posted(entry: Entry, found: Bookmark, sweeps: Sweeps | None) -> Kind:
    ours, theirs, same_id = entry.post, found.post, _same_id(entry, found)
    changes = differences(ours, theirs)
    reworded = ours.url != theirs.url or not _same_text(ours, theirs)
    redated = _within(_SAME_MOMENT, ours.saved_at, theirs.saved_at) is False
    if not may_be_the_same(entry, found) or (redated and (changes or reworded)):
        return "another"  # such as the user's own, imported over it
    if entry.state == "changed" or reworded or found.marks or _is_moved(entry, found):
        return "changed"
    moved_on = None
    if entry.modified_at is not None and found.modified_at is not None:
        moved_on = found.modified_at - entry.modified_at
    restored = same_id is False or (moved_on is not None and moved_on < 0)
    touched = not restored and moved_on is not None and moved_on > 0.001
    if not touched and (not changes or labels(theirs) in map(labels, _versions(entry))):
        return "ours"
    # Shaarli renames only one copy of a tag that an earlier rename doubled, where we took it to rename both.
    if entry.modified_at is None and changes <= {
        f"+{tag}" for x in _versions(entry) for tag in labels(x).tags
    }:
        return "ours"
    # Equal times prove that nobody saved it only if the site counts finer than whole seconds.
    if moved_on == 0 and not (found.modified_at or 0.0).is_integer() and ours.public == theirs.public:
        return "ours"
    return _judge_change(entry, found, sweeps)


def _is_moved(entry: Entry, found: Bookmark) -> bool:
    return (
        bool(_same_id(entry, found)) and None not in (entry.place, found.place) and entry.place != found.place
    )


def _judge_change(entry: Entry, found: Bookmark, sweeps: Sweeps | None) -> Kind:
    """Only its tags, its visibility or its time of modification differ, as they would after a sweep."""
    if sweeps is None:
        return "unclear"
    changes = differences(entry.post, found.post)
    swept = sweeps.explain(changes) if changes else sweeps.all_saved_since(entry.modified_at or 0)
    return "ours" if swept else "changed"


def _judge_unsure(entry: Entry, found: Bookmark, sweeps: Sweeps | None) -> Kind:
    """We never saw how the site stored it, but the page was free a moment before we sent these words."""
    if not found.marks and is_backup_of(entry, found.post):
        return "ours"
    made_then = _within(_SAME_SENDING, entry.sent_at, found.post.saved_at)
    if made_then is False:
        return "another"
    if found.marks or not _same_text(entry.post, found.post):
        return "changed"
    # A server that fails half way can store a bookmark without its tags.
    cut_short = entry.post.public == found.post.public and labels(found.post).tags < labels(entry.post).tags
    return "ours" if made_then and cut_short else _judge_change(entry, found, sweeps)


def _judge_gone(entry: Entry, found: Bookmark, sweeps: Sweeps | None) -> Kind:
    """It is back only from a backup, so with its words and its date."""
    same_moment = _within(_SAME_MOMENT, entry.post.saved_at, found.post.saved_at)
    if found.marks or same_moment is False or not _same_text(entry.post, found.post):
        return "another"
    if labels(found.post) in map(labels, _versions(entry)):
        back = same_moment or (entry.state != "withdrawn" and bool(found.post.tags))
    else:
        back = bool(same_moment) and _judge_change(entry, found, sweeps) == "ours"
    return "ours" if back else "another"


def what_differs(entry: Entry, found: Bookmark) -> str:
    parts = [*changes_in_words(entry.post, found.post), *(f"it has {mark}" for mark in found.marks)]
    if entry.post.notes.split() != found.post.notes.split():
        parts.append("its notes differ")
    if _is_moved(entry, found):
        parts.append("it is in another collection")
    return f"Since it was posted: {'; '.join(parts)}." if parts else _SAVED_AGAIN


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


def note_change(tx: Transaction, entry: Entry, found: Bookmark) -> Entry:
    """Until the user says whose it is, it counts as a real bookmark."""
    detail = what_differs(entry, found)
    if entry.state != "changed":
        tx.alerts.append(
            f"{tx.site}: a decoy has been changed, so Tagveil will ask before deleting it. "
            f"`tagveil decoys list {tx.site}` shows what differs."
        )
    elif detail == _SAVED_AGAIN:  # a listing does not show all that we have seen, such as a pin
        detail = entry.detail
    new = replace(entry, state="changed", detail=detail, remote_id=found.id or entry.remote_id)
    return entry if new == entry else ledger.save(tx, new)


def count_as_real(tx: Transaction, found: Bookmark) -> None:
    if not bookmarks.on_pages(tx, [found.post.url]):
        bookmarks.add(tx, [found], arrived=True)


def record(tx: Transaction, entry: Entry, verdict: Verdict) -> Entry:
    """Write a verdict down, unless the user has acted on the entry since it was read."""
    if (current := ledger.get(tx, entry.id)) != entry:
        return current or entry
    new = entry
    match verdict.kind:
        case "ours" if verdict.bookmark:
            new = as_posted(entry, verdict.bookmark)
        case "changed" if verdict.bookmark:
            count_as_real(tx, verdict.bookmark)
            return note_change(tx, entry, verdict.bookmark)
        case "another" if entry.state not in ledger.GONE:
            new = replace(entry, state="withdrawn", detail=SAVED_YOURSELF)
        case "absent" if entry.state in ("posted", "changed"):
            new = replace(entry, state="deleted", detail="It was no longer on the site.")
        case "absent" if entry.state == "sending":
            new = replace(
                entry, state="unconfirmed", detail="It has not appeared yet. Tagveil will look again."
            )
    return entry if new == entry else ledger.save(tx, new)
