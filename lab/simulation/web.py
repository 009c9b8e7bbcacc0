"""Dated links that stand in for feeds, and one installation's share of them as time goes by."""

import bisect
import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path

from forgery.account import Account, Decoy, Page, Rest, host_of
from forgery.languages import shares_of
from forgery.lists import subjects
from forgery.supply.directory import Feed
from forgery.supply.screen import Screen
from forgery.supply.share import KEPT_FEEDS, KEPT_PAGES, KEPT_SECONDS, leaning_of, may_turn, share
from forgery.supply.sources import is_shunned
from lab.simulation.tables import columns_of, rows_of
from profiles.categoriser.lexicon import entries_within, lexicon
from profiles.errors import TagveilError
from profiles.posts import Post
from profiles.spelling import words_of

FEWEST_LINKS = 10
SHOWN = 20  # the items that a feed shows at one time

# The links have no summaries, so each gets a meaningless sentence. These lengths are 20 even quantiles of the
# sentences that could be quoted from the 377 items of ten saved news feeds.
_SENTENCES = (0, 0, 0, 0, 50, 77, 86, 93, 98, 105, 116, 130, 137, 142, 149, 158, 171, 193, 214, 316)


class Web:
    """A feed is the links of one host in one category, oldest first."""

    def __init__(self, folder: Path) -> None:
        subject_of = {each.category: each.tags[0] for each in reversed(subjects()) if each.tags}
        by_host: dict[str, list[tuple[str | None, Post]]] = defaultdict(list)
        for topic, link in _links(folder):
            by_host[host_of(link.url)].append((topic, link))
        grouped: dict[tuple[str, str], dict[str, Post]] = defaultdict(dict)
        for host, found in by_host.items():
            for topic, link in found if len(found) >= FEWEST_LINKS and not is_shunned(host) else ():
                category = topic or _commonest_category(link.title)
                if category in subject_of:
                    grouped[host, category].setdefault(link.url, link)
        self.items = {
            Feed(f"https://{host}/{category}", subject_of[category], _language(links.values())): sorted(
                links.values(), key=_date
            )
            for (host, category), links in grouped.items()
            if len(links) >= FEWEST_LINKS
        }
        if not self.items:
            raise TagveilError(
                f"{folder} has no host with {FEWEST_LINKS} links on one subject. --web takes a folder of TSV "
                "files with the columns date, url and title."
            )
        self.hosts = {host_of(feed.url) for feed in self.items}


class Subscription:
    """Takes, replaces and turns over its share as the proxy does. A feed is dead until it has a usable item."""

    def __init__(self, web: Web, screen: Screen, secret: bytes) -> None:
        self._web, self._screen, self._secret = web, screen, secret
        self._read: dict[Feed, tuple[int, float, list[Page]]] = {}  # how far, when, and with what yield
        self._extra_turns = 0
        self._fetched_at = self._turned_at = -math.inf
        self._pages: list[Page] = []

    def pages(self, account: Account, now: float) -> list[Page]:
        if now > self._fetched_at:
            self._fetched_at, alive = now, partial(self._fetch, now=now)
            share(self._web.items, self._secret, leaning_of(account.real), now, alive, self._extra_turns)
            newest = sorted(self._read.values(), key=lambda read: read[1])[-KEPT_FEEDS:]
            self._pages = [page for _, at, pages in newest if at > now - KEPT_SECONDS for page in pages]
        return self._pages

    def turn(self, answer: Decoy | Rest, now: float) -> bool:
        """Return whether new feeds were taken, which might better this answer."""
        if isinstance(answer, Decoy) or answer.reason != "no_pages" or not may_turn(now - self._turned_at):
            return False
        self._extra_turns, self._turned_at, self._fetched_at = self._extra_turns + 1, now, -math.inf
        return True

    def _fetch(self, feed: Feed, now: float) -> list[Page]:
        items = self._web.items[feed]
        end = bisect.bisect_right(items, now, key=_date)
        if not end:
            return []
        start, read_at, pages = self._read.get(feed, (0, now, []))
        if read_at <= now - KEPT_SECONDS:
            start, pages = 0, []
        shown = items[max(start, end - SHOWN) : end]
        new = self._screen.feed_pages(shown, feed.subject, feed.url)[0] if shown else []
        self._read[feed] = (end, now, pages := [*pages, *new][-KEPT_PAGES:])
        return pages


def _language(links: Iterable[Post]) -> str:
    return next(iter(shares_of(link.title for link in islice(links, FEWEST_LINKS))))


def _date(link: Post) -> float:
    return link.saved_at or 0.0


def _links(folder: Path) -> Iterator[tuple[str | None, Post]]:
    for path in sorted(folder.glob("*.tsv*")):
        if not {"date", "url", "title"} <= set(columns_of(path)):
            continue
        for number, row in rows_of(path):
            try:
                date = datetime.fromisoformat(row["date"]).replace(tzinfo=UTC).timestamp()
            except ValueError:
                raise TagveilError(f"{path}, line {number}: write the date as 2024-12-31.") from None
            length = _SENTENCES[zlib.crc32(row["url"].encode()) % len(_SENTENCES)]
            summary = ("Lorem" + " ipsum" * (length // 6 - 1) + ".") if length else ""
            link = Post(row["url"], row["title"], notes=summary, saved_at=date)
            yield row.get("topic"), link


def _commonest_category(title: str) -> str | None:
    votes = Counter(filter(None, (lexicon()[entry] for entry in entries_within(words_of(title)))))
    return max(votes, key=votes.__getitem__, default=None)
