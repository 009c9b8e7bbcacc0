"""Each installation's own few dozen feeds. Nobody without its secret can tell which they are."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from forgery.account import Decoy, Rest, host_of
from forgery.lists import category_of
from forgery.supply.directory import Feed
from forgery.timing import DAY, HOUR
from profiles.categories import INDEX
from profiles.population import bundled_profile
from profiles.posts import Post
from profiles.spelling import words_of

# Each category has a few feeds, and more are spread as the crowd's tags are. The spread takes no account of what
# the user lacks, since an onlooker could read that from the downloads.
EVERY_CATEGORY, BY_POPULATION = 2, 30
# No more than this share of a category's feeds is taken, so that two installations have few in common.
MOST_OF_CATEGORY = 0.1
FAMILIAR_ODDS = 4
# Each feed draws a new place in the queue this often. A fixed share would put the same few hosts on every decoy.
TURN_SECONDS = 30 * DAY
# When the pages run short, all draw again at once, but no more often than this.
EXTRA_TURN_SECONDS = 6 * HOUR
KEPT_PAGES = 60  # of each feed, the newest
KEPT_SECONDS = 120 * DAY  # after the feed was last read
KEPT_FEEDS = 600  # those read last

# The directories' harmless sections are in English and these. A language is the user's if so many titles show it.
_LANGUAGES = {
    "fr": {"le", "la", "les", "des", "du", "une", "et", "pour", "dans", "sur", "avec", "est"},
    "de": {"der", "das", "und", "ein", "eine", "fur", "mit", "von", "ist", "nicht", "zu", "im"},
}
_LEAST_TITLES = 0.05


@dataclass(frozen=True, slots=True)
class Leaning:
    languages: frozenset[str] = frozenset({"en"})
    hosts: frozenset[str] = frozenset()


def leaning_of(posts: Sequence[Post]) -> Leaning:
    titles = [set(words_of(post.title)) for post in posts]
    shown = Counter(name for words in titles for name, usual in _LANGUAGES.items() if words & usual)
    languages = {name for name, count in shown.items() if count >= _LEAST_TITLES * len(titles)}
    return Leaning(frozenset({"en", *languages}), frozenset(host_of(post.url) for post in posts))


def share(
    feeds: Iterable[Feed],
    secret: bytes,
    leaning: Leaning,
    now: float,
    alive: Callable[[Feed], object] = bool,
    extra_turns: int = 0,
) -> list[Feed]:
    """The next in line takes a dead feed's place, and the rest stay."""

    def place(feed: Feed) -> float:
        odds = FAMILIAR_ODDS if feed.language != "en" or host_of(feed.url) in leaning.hosts else 1
        turn = int(now / TURN_SECONDS + draw(secret, feed.url)) + extra_turns
        return -math.log1p(-draw(secret, f"{feed.url} {turn}")) / odds

    queues = defaultdict(list)
    for feed in {feed.url: feed for feed in feeds}.values():
        if feed.language in leaning.languages and (category := category_of(feed.subject)):
            queues[category].append(feed)
    crowd = bundled_profile("delicious")
    chosen: list[Feed] = []
    for category, queue in queues.items():
        wanted = EVERY_CATEGORY + BY_POPULATION * crowd[INDEX[category]]
        most = MOST_OF_CATEGORY * len(queue)
        chosen += islice(filter(alive, sorted(queue, key=place)), math.ceil(min(wanted, most)))
    return chosen


def calls_for_turn(answer: Decoy | Rest, since: float) -> bool:
    """Whether to take other feeds, so many seconds after the last time. It costs pages shared with other people."""
    short = answer.short_of_pages if isinstance(answer, Decoy) else answer.reason == "no_pages"
    return short and not 0 <= since < EXTRA_TURN_SECONDS


def draw(secret: bytes, name: str) -> float:
    """A number from 0 to 1 that is fixed for this secret, and that nobody else can predict."""
    return int.from_bytes(hashlib.blake2b(secret + name.encode(), digest_size=6).digest()) / 2**48
