"""Brings the store in line with what the user has just done on the site."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from profiles.posts import Post, page_key, tag_key
from proxy.events import Bookmark, BulkEdited, Deleted, Event, Marked, Saved, Seen, Stale, Tagged, TagRenamed
from proxy.mirror.ownership import SAVED_YOURSELF, as_posted, count_as_real, is_backup_of, note_change
from proxy.store import bookmarks, counts, crowd, ledger, records
from proxy.store.database import Transaction


def learn(tx: Transaction, events: Iterable[Event]) -> bool:
    """Return False if an event was about a bookmark that we cannot place, so that a sync is needed."""
    return all([_learn_one(tx, event) for event in events])  # noqa: C419 (every one must be applied)


def _learn_one(tx: Transaction, event: Event) -> bool:
    match event:
        case Saved():
            return not _restored_decoy(tx, event) and _saved(tx, event)
        case Deleted():
            return _deleted(tx, event)
        case TagRenamed():
            _revise(tx, bookmarks.everything(tx), ledger.entries(tx, ledger.MAYBE_ON_SITE), _renamer(event))
        case Tagged():
            _tagged(tx, event)
        case BulkEdited():
            return _bulk_edited(tx, event)
        case Marked():
            for entry in ledger.posted_with_id(tx, event.id):
                marked = Bookmark(entry.post, event.id, marks=(event.mark,))
                count_as_real(tx, marked)
                note_change(tx, entry, marked)
        case Seen():
            crowd.add(tx, event.post, event.author)
        case Stale():
            return False
    return True


def _bulk_edited(tx: Transaction, event: BulkEdited) -> bool:
    """The ledger follows an edit of the whole account. What any other did to decoys, a sync judges."""
    if event.ids is None:
        return False
    rows = [row for id in event.ids for row in bookmarks.with_id(tx, id)]
    decoys = [entry for id in event.ids for entry in ledger.posted_with_id(tx, id)]
    only_dates = event == BulkEdited(event.ids)  # as when Shaarli makes a thumbnail
    if len(event.ids) < counts.on_site(tx) and not only_dates:
        decoys = []
    _revise(tx, rows, decoys, _editor(event), saves_all=True)
    return len(rows) + len(decoys) == len(event.ids)


def _restored_decoy(tx: Transaction, event: Saved) -> bool:
    saved = event.bookmark
    for entry in ledger.on_page(tx, saved.post.url) if event.imported else ():
        if entry.state in ledger.GONE and is_backup_of(entry, saved.post):
            ledger.save(tx, as_posted(entry, saved))
            return True
    return False


def _tagged(tx: Transaction, event: Tagged) -> None:
    rows = [row for row in bookmarks.on_pages(tx, [event.url]) if row.bookmark.post.url == event.url]
    old = rows[0].bookmark.post if rows else Post(event.url, saved_at=tx.now)
    post = _editor(BulkEdited((), event.add, event.remove, clear=event.clear))(old)
    bookmarks.remove(tx, rows)
    if post.tags:
        bookmarks.add(tx, [Bookmark(post)], arrived=True)
    records.set_fact(tx, "last_bookmark_at", tx.now)


def _saved(tx: Transaction, event: Saved) -> bool:
    saved, post = event.bookmark, event.bookmark.post
    records.set_fact(tx, "last_bookmark_at", tx.now)
    if _ids_have_moved(tx, event):
        return False
    was_decoy = _yield_to_user(tx, event)
    old = bookmarks.with_id(tx, saved.id) if saved.id else []
    if event.new:
        bookmarks.remove(tx, old)  # the id has been reused, so its last holder is gone
        old = []
    elif not old:
        on_page = [row for row in bookmarks.on_pages(tx, [post.url]) if None in (row.bookmark.id, saved.id)]
        old = [row for row in on_page if row.bookmark.post.url == post.url]
    if old:
        bookmarks.update(tx, [(old[0], saved)])
    else:
        bookmarks.add(tx, [Bookmark(replace(post, saved_at=post.saved_at or tx.now), saved.id)], arrived=True)
    # An edit to a bookmark that we do not know may have moved one that we know by its old URL alone.
    return bool(old or event.new or was_decoy or saved.id is None or post.saved_at is not None)


def _ids_have_moved(tx: Transaction, event: Saved) -> bool:
    """An edit of a real page under a decoy's id: a restored backup has dealt the ids out again."""
    saved = event.bookmark
    named = ledger.posted_with_id(tx, saved.id) if saved.id and not event.new else []
    elsewhere = any(entry.page != page_key(saved.post.url) for entry in named)
    return elsewhere and bool(bookmarks.on_pages(tx, [saved.post.url]))


def _yield_to_user(tx: Transaction, event: Saved) -> bool:
    """Give up any claim to what the user saved. Return whether it was a decoy until now."""
    saved = event.bookmark
    named = ledger.posted_with_id(tx, saved.id) if saved.id else []
    was_decoy = False
    for entry in {each.id: each for each in (*ledger.on_page(tx, saved.post.url), *named)}.values():
        if entry.state in ledger.WAITING:
            ledger.save(tx, replace(entry, state="cancelled", detail=SAVED_YOURSELF))
        elif entry.state == "posted" and event.new:
            if entry in named:
                ledger.save(tx, replace(entry, state="deleted", detail="It was deleted on the site."))
        elif (
            entry.state == "posted"
            and saved.id
            and entry not in named
            and bookmarks.on_pages(tx, [entry.post.url])
        ):
            continue  # the user's own copy of the same page
        elif entry.state in ("deleted", "dropped", "unconfirmed"):
            ledger.save(tx, replace(entry, state="withdrawn", detail=SAVED_YOURSELF))
        elif entry.state in ledger.MAYBE_ON_SITE and not event.new:
            was_decoy = was_decoy or entry.state == "posted"
            note_change(tx, entry, saved)
    return was_decoy


def _deleted(tx: Transaction, event: Deleted) -> bool:
    if event.id is not None:
        rows, decoys = bookmarks.with_id(tx, event.id), ledger.posted_with_id(tx, event.id)
    else:
        url = event.url or ""
        rows = [row for row in bookmarks.on_pages(tx, [url]) if row.bookmark.post.url == url]
        decoys = [each for each in ledger.on_page(tx, url) if each.state == "posted" and each.post.url == url]
    bookmarks.remove(tx, rows)
    urls = [row.bookmark.post.url for row in rows]
    changed = [
        x for x in ledger.on_pages(tx, urls) if x.state == "changed" and not bookmarks.on_pages(tx, urls)
    ]
    for entry in (*decoys, *changed):
        ledger.save(tx, replace(entry, state="deleted", detail="You deleted it on the site."))
    return bool(rows or decoys)


def _revise(
    tx: Transaction,
    rows: Sequence[bookmarks.Row],
    decoys: Sequence[ledger.Entry],
    edit: Callable[[Post], Post],
    *,
    saves_all: bool = False,
) -> None:
    edited = ((row, Bookmark(edit(row.bookmark.post), row.bookmark.id)) for row in rows)
    bookmarks.update(tx, [(row, new) for row, new in edited if new != row.bookmark])
    for entry in decoys:
        if (post := edit(entry.post)) != entry.post or saves_all:
            ledger.save(tx, replace(entry, post=post, modified_at=None))  # the site has a new time for it


def _renamer(event: TagRenamed) -> Callable[[Post], Post]:
    def is_old(tag: str) -> bool:
        return tag == event.old if event.match_case else tag_key(tag) == tag_key(event.old)

    def rename(post: Post) -> Post:
        tags = (event.new if is_old(tag) else tag for tag in post.tags)
        return replace(post, tags=tuple(dict.fromkeys(filter(None, tags))))

    return rename


def _editor(event: BulkEdited) -> Callable[[Post], Post]:
    removed = set(map(tag_key, event.remove))

    def edit(post: Post) -> Post:
        kept = [tag for tag in post.tags if tag_key(tag) not in removed and not event.clear]
        added = [tag for tag in event.add if tag_key(tag) not in map(tag_key, kept)]
        return replace(
            post, tags=(*kept, *added), public=post.public if event.public is None else event.public
        )

    return edit
