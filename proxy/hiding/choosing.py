"""Turns what the user names (topics, tags, URLs or the threshold) into bookmarks that they can review."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched

from profiles.errors import TagveilError
from profiles.findings.topics import Topic
from profiles.posts import page_key, tag_key
from proxy.events import Bookmark
from proxy.live.site import LiveSite
from proxy.store import bookmarks, journal, ledger
from proxy.store.database import Transaction

type Copies = Mapping[str, Sequence[Bookmark]]  # by URL, which some sites take twice
type Reasons = Mapping[str, Mapping[Topic, str]]  # by URL

OURS: tuple[journal.State, ...] = ("hidden", *journal.PENDING)


@dataclass(frozen=True, slots=True)
class Skip:
    url: str
    title: str
    reason: str


@dataclass(frozen=True)
class Names:
    topics: Sequence[Topic] = ()
    tags: Sequence[str] = ()
    urls: Sequence[str] = ()


@dataclass
class Chosen:
    why: dict[str, str] = field(default_factory=dict)  # by URL, in the order to show them
    skipped: list[Skip] = field(default_factory=list)


async def topics_by_url(live: LiveSite) -> Reasons:
    reasons: defaultdict[str, dict[Topic, str]] = defaultdict(dict)
    for finding in await live.findings.current("public"):
        for flagged in finding.bookmarks:
            reasons[flagged.post.url][finding.topic] = flagged.why
    return dict(reasons)


def by_url(held: Iterable[Bookmark]) -> defaultdict[str, list[Bookmark]]:
    copies = defaultdict(list)
    for each in held:
        copies[each.post.url].append(each)
    return copies


def copies_of(tx: Transaction, urls: Iterable[str]) -> defaultdict[str, list[Bookmark]]:
    one_per_page = {page_key(url): url for url in urls}.values()
    return by_url(
        row.bookmark for some in batched(one_per_page, 2000) for row in bookmarks.on_pages(tx, some)
    )


def published(tx: Transaction, urls: Collection[str]) -> set[str]:
    """Those that the user has chosen to have public, after we had made them private."""
    pages = {
        page_key(each.post.url) for each in journal.on_pages(tx, urls) if each.state in journal.WANTED_PUBLIC
    }
    return {url for url in urls if url and page_key(url) in pages}


def why_not(tx: Transaction, url: str, copies: Sequence[Bookmark]) -> Skip:
    if copies:
        return Skip(url, copies[0].post.title, "It is private already.")
    if decoys := [each for each in ledger.on_page(tx, url) if each.state in ledger.MAYBE_ON_SITE]:
        return Skip(
            url, decoys[0].post.title, "It is a decoy, which is of use only in view. Delete it instead."
        )
    return Skip(url, "", f"It is not among your bookmarks. If it is new, run `tagveil sync {tx.site}`.")


def not_ours(url: str, entries: Iterable[journal.Entry]) -> Skip:
    last = next((each for each in reversed(list(entries)) if each.post.url == url), None)
    if last is None:
        return Skip(url, "", "Tagveil did not hide it.")
    return Skip(url, last.post.title, last.detail or "It is public again already.")


def _spellings(url: str, known: Collection[str]) -> list[str]:
    """As it is stored or, failing that, as people copy it: with another scheme, say, or a slash."""
    page = page_key(url if "://" in url or url.startswith("/") else f"https://{url.strip()}")
    return [url] if url in known else [each for each in known if page_key(each) == page]


def _tag_named(tag: str, known: Collection[str]) -> str | None:
    return next((key for key in (tag_key(tag), tag_key(tag).removeprefix("#")) if key in known), None)


def to_hide(tx: Transaction, names: Names, copies: Copies, reasons: Reasons) -> Chosen:
    chosen, named = Chosen(), {}
    for url, found in reasons.items():
        if topic := next((each for each in names.topics if each in found), None):
            named[url] = found[topic]
    tagged = defaultdict(list)
    for url, each in copies.items() if names.tags else ():
        for key in {key for copy in each for key in copy.post.tag_keys}:
            tagged[key].append(url)
    for tag in names.tags:
        if (wanted := _tag_named(tag, tagged)) is None:
            raise TagveilError(
                f"No bookmark on {tx.site} has the tag {tag[:60]!r}, so nothing was changed. Check its "
                f"spelling, or run `tagveil sync {tx.site}` if it is new."
            )
        named |= {url: f"it has the tag “{wanted}”" for url in tagged[wanted] if url not in named}
    for url in names.urls:
        if not (meant := _spellings(url, copies)):
            raise TagveilError(f"{url[:200]}: {why_not(tx, url, []).reason} Nothing was changed.")
        named |= {each: "you named it" for each in meant if each not in named}
    for url, why in named.items():
        if any(copy.post.public for copy in copies.get(url, ())):
            chosen.why[url] = why
        else:
            chosen.skipped.append(why_not(tx, url, copies.get(url, ())))
    return chosen


def to_restore(tx: Transaction, names: Names | None) -> tuple[list[journal.Entry], list[Skip]]:
    """None is all that we hid. A bookmark that has never been public is published only by name."""
    entries = [each for each in journal.entries(tx) if each.state != "catching"]
    ours = [each for each in entries if each.state in OURS]
    swept, named, skipped = ours, set(), []
    if names is not None:
        known = {key for each in ours for key in each.post.tag_keys}
        if unknown := [tag for tag in names.tags if _tag_named(tag, known) is None]:
            raise TagveilError(
                f"Nothing that Tagveil hid has the tag {unknown[0][:60]!r}, so nothing was changed. "
                f"See `tagveil hidden {tx.site}`."
            )
        tags = {_tag_named(tag, known) for tag in names.tags}
        swept = [x for x in ours if set(names.topics) & set(x.topics) or tags & set(x.post.tag_keys)]
        for url in names.urls:
            if not (meant := _spellings(url, {each.post.url for each in entries})):
                raise TagveilError(
                    f"Tagveil did not hide {url[:200]}, so nothing was changed. See `tagveil hidden {tx.site}`."
                )
            named |= set(meant)
        skipped = [not_ours(url, entries) for url in sorted(named - {each.post.url for each in ours})]
    never_public = {each.post.url for each in swept if each.cause in journal.NEVER_PUBLIC} - named
    reason = "It was private from the start. To publish it, name its URL."
    skipped += [Skip(x.post.url, x.post.title, reason) for x in swept if x.post.url in never_public]
    urls = (named | {each.post.url for each in swept}) - never_public
    return [each for each in ours if each.post.url in urls], skipped
