"""What a site module reports from the user's traffic. Each event means that the site accepted the change."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from profiles.posts import Post


def _require(kind: type, values: Iterable[object]) -> None:
    """Values come from JSON that anyone may have written. One of the wrong type must not reach the store."""
    if not all(isinstance(value, kind) for value in values):
        raise ValueError("a field of the wrong type")


def _require_post(post: Post) -> None:
    _require(str, (post.url, post.title, post.notes, *post.tags))
    _require(bool, [post.public])


@dataclass(frozen=True, slots=True)
class Bookmark:
    """A post as the site stores it."""

    post: Post
    id: str | None = None  # None where the site does not say, here and below
    modified_at: float | None = None  # as the site gives it; if never edited, when it was made
    place: str | None = None  # the collection that holds it
    marks: tuple[str, ...] = ()  # what only a person gives one bookmark, in words: "a pin", "a reminder"
    filed_later: bool = False  # it was saved before it was put anywhere public, so it is news only then
    written_at: float | None = None  # in place of `modified_at`, where the site itself may have moved that

    def __post_init__(self) -> None:
        _require_post(self.post)


@dataclass(frozen=True, slots=True)
class Saved:
    bookmark: Bookmark
    # True only when this is certainly one more bookmark. Otherwise it replaces that of its id or its URL.
    new: bool = False
    imported: bool = False  # so it may be a decoy that has come back in a backup


@dataclass(frozen=True, slots=True)
class Deleted:
    id: str | None = None
    url: str | None = None


@dataclass(frozen=True, slots=True)
class TagRenamed:
    """On every bookmark, decoys included."""

    old: str
    new: str | None  # None removes the tag
    match_case: bool = True

    def __post_init__(self) -> None:
        _require(str, (self.old, "" if self.new is None else self.new))


@dataclass(frozen=True, slots=True)
class BulkEdited:
    """The same change to several bookmarks, which may be just to their dates. A decoy among them stays a decoy."""

    ids: tuple[str, ...] | None  # None where the site chose them, as for all the results of a search
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    public: bool | None = None
    clear: bool = False  # every tag is removed

    def __post_init__(self) -> None:
        _require(str, (*self.add, *self.remove))


@dataclass(frozen=True, slots=True)
class Marked:
    """The user has singled out one bookmark without saving it. A decoy becomes theirs."""

    id: str
    mark: str  # as in `Bookmark.marks`


@dataclass(frozen=True, slots=True)
class Tagged:
    """Tags put on or taken off a song, a photo or the like. It counts as a post while it has any."""

    url: str
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    clear: bool = False


@dataclass(frozen=True, slots=True)
class Stale:
    """Something changed that the exchange does not spell out, so the history must be read again."""


@dataclass(frozen=True, slots=True)
class Unchanged:
    """The site refused a write, or it changed no bookmark. A write that gives no event at all starts a sync."""


@dataclass(frozen=True, slots=True)
class Seen:
    """A post in an unfiltered public listing. One that may be the user's own has no author."""

    post: Post
    author: str | None

    def __post_init__(self) -> None:
        _require_post(self.post)


@dataclass(frozen=True, slots=True)
class Survey:
    """A quick look at the account, enough to notice another device at work. Fill in what the site offers."""

    total: int | None = None
    newest: Sequence[Bookmark] = ()
    stamp: str | None = None  # changes whenever any bookmark does


type Event = Saved | Deleted | TagRenamed | BulkEdited | Marked | Tagged | Stale | Unchanged | Seen
