"""Turns the user's criteria into bookmarks that they can review."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched

from profiles.errors import TagveilError
from profiles.findings.topics import Topic
from profiles.posts import page_key
from proxy.events import Bookmark
from proxy.hiding.criteria import UNDATED, Chooser, Criteria, spellings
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
    changed: bool = False  # since it was hidden, so that it can be published anyway


@dataclass
class Chosen:
    why: dict[str, str] = field(default_factory=dict)  # by URL, in the order to show them
    skipped: list[Skip] = field(default_factory=list)
    spared: set[str] = field(default_factory=set)  # whatever else may choose them
    for_matters: set[str] = field(default_factory=set)  # and by nothing else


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


def within_reach(tx: Transaction, criteria: Criteria, reasons: Reasons) -> defaultdict[str, list[Bookmark]]:
    """All that the criteria could choose. Those that only name bookmarks need no reading of the whole account."""
    narrowed = criteria.except_tags or criteria.except_hosts  # a misspelt one is told by the whole account
    if criteria.every or criteria.tags or criteria.hosts or criteria.searches or narrowed:
        return by_url(bookmarks.labels(tx))
    flagged = [url for url, topics in reasons.items() if not topics.keys().isdisjoint(criteria.topics)]
    typed = [*criteria.urls, *(f"https://{url.strip()}" for url in criteria.urls)]
    return copies_of(tx, [*criteria.picked, *flagged, *typed])


def to_hide(tx: Transaction, criteria: Criteria, copies: Copies, reasons: Reasons) -> Chosen:
    chooser = Chooser(criteria, [each.post for some in copies.values() for each in some], tx.site)
    named = set()
    for url in criteria.urls:
        if not (meant := spellings(url, copies)):
            raise TagveilError(f"{url[:200]}: {why_not(tx, url, []).reason} Nothing was changed.")
        named.update(meant)
    chosen = Chosen()
    for url in dict.fromkeys([*criteria.picked, *reasons, *copies]):  # each in its own order
        held = copies.get(url, ())
        posts = [each.post for each in held if not chooser.spares(each.post)]
        dated = [post for post in posts if not chooser.lacks_date(post)]
        if not dated:
            chosen.spared.add(url)
        whys = (chooser.why(post, reasons.get(url, {})) for post in posts)
        why = next(filter(None, whys), "you named it" if posts and url in named else None)
        if why is None and posts and url in criteria.picked:
            why = criteria.picked[url]
            chosen.for_matters.add(url)
        if why is None:
            continue
        if not any(each.post.public for each in held):
            if not criteria.every or url in named:
                chosen.skipped.append(why_not(tx, url, held))
        elif dated:
            chosen.why[url] = why
        else:
            chosen.skipped.append(Skip(url, posts[0].title, UNDATED))
    return chosen


def to_restore(
    tx: Transaction, criteria: Criteria, hide: int | None = None, needed: Collection[str] = ()
) -> tuple[list[journal.Entry], list[Skip]]:
    """What a rule for new saves made private is published only by name, and so is what is `needed` by a matter.

    `hide` narrows it to that one's.
    """
    entries = [each for each in journal.entries(tx) if each.state != "catching"]
    ours = [each for each in entries if each.state in OURS and hide in (None, each.hide)]
    known = [each.post for each in entries] + [each.post for each in bookmarks.labels(tx)]
    chooser, named = Chooser(criteria, known, tx.site), set()
    journalled = {each.post.url for each in entries}
    for url in criteria.urls:
        if not (meant := spellings(url, journalled)):
            raise TagveilError(
                f"Tagveil did not hide {url[:200]}, so nothing was changed. See `tagveil hidden {tx.site}`."
            )
        named.update(meant)
    skipped = [not_ours(url, entries) for url in sorted(named - {each.post.url for each in ours})]
    wanted, held_back = set(), {}
    for entry in ours:
        post = entry.post
        by_address = post.url in named or post.url in criteria.picked
        if not by_address and chooser.why(post, dict.fromkeys(entry.topics, "")) is None:
            continue
        if chooser.spares(post):
            continue
        if chooser.lacks_date(post):
            held_back[post.url] = Skip(post.url, post.title, UNDATED)
        elif post.url in needed and post.url not in named:
            reason = "Another hidden matter needs it private. To publish it, name its URL."
            held_back[post.url] = Skip(post.url, post.title, reason)
        elif entry.cause != "chosen" and post.url not in named:
            reason = "Your rules for new saves made it private. To publish it, name its URL."
            held_back[post.url] = Skip(post.url, post.title, reason)
        else:
            wanted.add(post.url)
    wanted -= held_back.keys()
    return [each for each in ours if each.post.url in wanted], [*skipped, *held_back.values()]
