"""Each installation's own few dozen feeds. Nobody without its secret can tell which they are."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from forgery.account import Account, Policy, host_of
from forgery.budget import owed_tags
from forgery.languages import shares_of
from forgery.lists import category_of
from forgery.strategies import critical_rate, curing_rate
from forgery.supply.directory import Feed
from forgery.supply.sources import is_shunned
from forgery.timing import DAY, HOUR, tags_per_decoy
from profiles.categories import INDEX
from profiles.population import bundled_profile
from profiles.posts import Post

# Each category has a few feeds, and more are spread as the crowd's tags are. The spread takes no account of what
# the user lacks, since an onlooker could read that from the downloads.
EVERY_CATEGORY, BY_POPULATION = 2, 30
# No more than this share of a category's feeds is taken, so that two installations have few in common.
MOST_OF_CATEGORY = 0.1
MOST_IN_OTHER_LANGUAGE = 0.5  # they have few feeds
FAMILIAR_ODDS = 4
# Each feed draws a new place in the queue this often. A fixed share would put the same few hosts on every decoy.
TURN_SECONDS = 30 * DAY
# When the pages run short, all draw again at once, but no more often than this.
EXTRA_TURN_SECONDS = 6 * HOUR
KEPT_PAGES = 60  # of each feed, the newest
KEPT_SECONDS = 120 * DAY  # after the feed was last read
KEPT_FEEDS = 600  # those read last

# A large debt takes more shares at once, to have this many pages for each decoy.
PAGES_A_DECOY, MOST_TURNS = 6, 4


@dataclass(frozen=True, slots=True)
class Leaning:
    languages: Mapping[str, float] = field(default_factory=dict)  # each one's share of the account's titles
    hosts: frozenset[str] = frozenset()


def leaning_of(posts: Sequence[Post]) -> Leaning:
    return Leaning(shares_of(post.title for post in posts), frozenset(host_of(post.url) for post in posts))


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
        odds = FAMILIAR_ODDS if host_of(feed.url) in leaning.hosts else 1
        turn = int(now / TURN_SECONDS + draw(secret, feed.url)) + extra_turns
        return -math.log1p(-draw(secret, f"{feed.url} {turn}")) / odds

    # English stands in for whatever the other languages' feeds lack.
    weights = {**leaning.languages, "en": 1.0}
    queues = defaultdict(list)
    for feed in {feed.url: feed for feed in feeds}.values():
        category = category_of(feed.subject)
        if category and feed.language in weights and not is_shunned(host_of(feed.url)):
            queues[category, feed.language].append(feed)
    crowd = bundled_profile("delicious")
    chosen: list[Feed] = []
    for (category, language), queue in queues.items():
        wanted = (EVERY_CATEGORY + BY_POPULATION * crowd[INDEX[category]]) * weights[language]
        most = (MOST_OF_CATEGORY if language == "en" else MOST_IN_OTHER_LANGUAGE) * len(queue)
        chosen += islice(filter(alive, sorted(queue, key=place)), math.ceil(min(wanted, most)))
    return chosen


def pages_wanted(account: Account, policy: Policy) -> int:
    """How large a stock to fetch before drafting. Most pages will be in a category that is not needed."""
    real, crowd = account.real_counts, account.population
    enough = critical_rate(real, crowd) if policy.strategy == "optimised" else 1.0
    if policy.goal_bits is not None:
        least = curing_rate(real, crowd, policy.goal_bits, policy.strategy, policy.exclude)
        enough = enough if least is None else least
    owed = owed_tags(account, replace(policy, rate=min(policy.rate, enough)))
    return round(PAGES_A_DECOY * owed / tags_per_decoy(account, policy))


def may_turn(since: float) -> bool:
    """Whether to take other feeds, so many seconds after the last time. It costs pages shared with other people."""
    return not 0 <= since < EXTRA_TURN_SECONDS


def draw(secret: bytes, name: str) -> float:
    """A number from 0 to 1 that is fixed for this secret, and that nobody else can predict."""
    return int.from_bytes(hashlib.blake2b(secret + name.encode(), digest_size=6).digest()) / 2**48
