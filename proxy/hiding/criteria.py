"""The ways in which a user can choose bookmarks. `hide` and `unhide` share them."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from profiles.errors import TagveilError
from profiles.findings.addresses import Address
from profiles.findings.topics import Topic
from profiles.posts import Post, page_key, tag_key

UNDATED = "It has no date, so it cannot be chosen by one."

_DATE = re.compile(r"(\d{4})(?:[-/.](\d{1,2})(?:[-/.](\d{1,2}))?)?")
_ACCENTS = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True)
class Criteria:
    """As the user typed them. Any of the first six chooses a bookmark, and the rest narrow the choice."""

    topics: Sequence[Topic] = ()
    tags: Sequence[str] = ()
    urls: Sequence[str] = ()
    hosts: Sequence[str] = ()
    searches: Sequence[str] = ()
    every: bool = False
    before: str | None = None
    after: str | None = None
    except_tags: Sequence[str] = ()
    except_hosts: Sequence[str] = ()
    picked: Mapping[str, str] = field(default_factory=dict)  # the URLs that matters choose, each with why

    @property
    def names_some(self) -> bool:
        return bool(self.topics or self.tags or self.urls or self.hosts or self.searches)

    @property
    def dated(self) -> bool:
        return self.before is not None or self.after is not None


class Search:
    """Every word must stand somewhere in the title, address or tags, whatever the case and the accents."""

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        self.words = _folded(text).split()

    def finds(self, post: Post) -> bool:
        text = _folded(" ".join((post.title, post.url, *post.tags)))
        return all(word in text for word in self.words)


def _folded(text: str) -> str:
    return (
        text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()
    )


class Chooser:
    """Criteria, checked against the bookmarks at hand. A misspelt name must not choose, or spare, nothing."""

    def __init__(self, criteria: Criteria, known: Collection[Post], site: str) -> None:
        self._criteria, self._site = criteria, site
        named_tags, named_hosts = (
            criteria.tags or criteria.except_tags,
            criteria.hosts or criteria.except_hosts,
        )
        tags = {key for post in known for key in post.tag_keys} if named_tags else set()
        hosts = {_host_of(post.url) for post in known} if named_hosts else set()
        self._tags = {self._tag_named(tag, tags) for tag in criteria.tags}
        self._spared_tags = {self._tag_named(tag, tags) for tag in criteria.except_tags}
        self._hosts = self._hosts_named(criteria.hosts, hosts)
        self._spared_hosts = self._hosts_named(criteria.except_hosts, hosts)
        self._searches = [Search(text) for text in criteria.searches]
        if not all(search.text for search in self._searches):
            raise TagveilError("A search needs a word to look for, so nothing was changed.")
        self._before, self._after = _start_of(criteria.before), _start_of(criteria.after)
        if self._before is not None and self._after is not None and self._after >= self._before:
            raise TagveilError(
                f"Nothing can be saved both before {criteria.before} and from {criteria.after} on. "
                "Swap the two dates."
            )

    def why(self, post: Post, topics: Mapping[Topic, str]) -> str | None:
        """The reason to choose it, other than by its address."""
        for topic in self._criteria.topics:
            if topic in topics:
                return topics[topic]
        for tag in post.tag_keys if self._tags else ():
            if tag in self._tags:
                return f"it has the tag “{tag}”"
        if self._hosts and _host_of(post.url) in self._hosts:
            return f"it is on {_host_of(post.url)}"
        for search in self._searches:
            if search.finds(post):
                return f"it matches “{search.text}”"
        if not self._criteria.every:
            return None
        return "it is within your dates" if self._criteria.dated else "you chose all"

    def spares(self, post: Post) -> bool:
        if self._spared_tags and not self._spared_tags.isdisjoint(post.tag_keys):
            return True
        if self._spared_hosts and _host_of(post.url) in self._spared_hosts:
            return True
        if post.saved_at is None:
            return False
        too_new = self._before is not None and post.saved_at >= self._before
        return too_new or (self._after is not None and post.saved_at < self._after)

    def lacks_date(self, post: Post) -> bool:
        return self._criteria.dated and post.saved_at is None

    def _tag_named(self, tag: str, known: Collection[str]) -> str:
        for key in (tag_key(tag), tag_key(tag).removeprefix("#")):
            if key in known:
                return key
        hint = " Name each tag by itself." if "," in tag else ""
        raise self._unknown(f"has the tag {tag[:60]!r}", hint)

    def _hosts_named(self, names: Iterable[str], known: Collection[str]) -> set[str]:
        """A host covers those below it, and may be given as a whole address."""
        found = set()
        for name in names:
            wanted = _host_of(name.strip() if "://" in name else f"https://{name.strip().lstrip('*.')}")
            meant = {host for host in known if wanted and f".{host}".endswith(f".{wanted}")}
            if not meant:
                raise self._unknown(f"is on the host {name[:60]!r}")
            found |= meant
        return found

    def _unknown(self, what: str, hint: str = "") -> TagveilError:
        return TagveilError(
            f"No bookmark on {self._site} {what}, so nothing was changed.{hint} Check its spelling, or run "
            f"`tagveil sync {self._site}` if it is new."
        )


def _host_of(url: str) -> str:
    host = Address.of(url).host
    if "xn--" in host:
        with suppress(UnicodeError):
            return host.encode().decode("idna")
    return host


def _start_of(date: str | None) -> float | None:
    """The first moment of a year, month or day, in this machine's time zone."""
    if date is None:
        return None
    if parts := _DATE.fullmatch(date.strip()):
        with suppress(ValueError, OverflowError, OSError):
            year, month, day = map(int, parts.groups("1"))
            return datetime(year, month, day).astimezone().timestamp()
    raise TagveilError(
        f"{date[:40]!r} is not a date that Tagveil can be sure of, so nothing was changed. "
        "Put the year first: 2021, 2021-03 or 2021-03-25."
    )


def spellings(url: str, known: Collection[str]) -> list[str]:
    """As it is stored or, failing that, as people copy it: with another scheme, say, or a slash."""
    page = page_key(url if "://" in url or url.startswith("/") else f"https://{url.strip()}")
    return [url] if url in known else [each for each in known if page_key(each) == page]
