"""All that the advice rests on. An account and an export are described alike, so they get the same advice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from forgery.account import Policy
from forgery.plan import Outlook
from profiles.categories import Vector
from profiles.findings.ranking import Finding
from profiles.population import more_unusual_than
from profiles.posts import Post
from profiles.risk import ENOUGH_TAGS, leading_categories, risk_bits


@dataclass(frozen=True)
class Mix:
    """The tags that the audience can see, by category, beside the population's shares."""

    real: Vector
    apparent: Vector  # with decoys
    population: Vector
    population_name: str
    threshold_bits: float

    @property
    def enough_tags(self) -> bool:
        return bool(self.real.sum() >= ENOUGH_TAGS)

    @cached_property
    def bits(self) -> float | None:
        return risk_bits(self.apparent, self.population) if self.enough_tags else None

    @property
    def stands_out(self) -> bool:
        return self.bits is not None and self.bits > self.threshold_bits

    @property
    def leading(self) -> list[str]:
        return leading_categories(self.apparent, self.population)

    @property
    def more_unusual_than(self) -> float | None:
        """Real users were ranked against the Delicious crowd only, so no other risk compares with theirs."""
        if self.bits is None or self.population_name != "delicious":
            return None
        return more_unusual_than(self.bits)


@dataclass(frozen=True)
class Reading:
    """How much of the account has been looked at."""

    bookmarks: int  # that the audience can see
    unread: int = 0  # of those
    out_of_sight: int = 0  # private ones, where the audience is the public
    skipped: int = 0  # entries of a file that are no bookmarks, or are damaged
    whole: bool = True  # False until the account's history has been fetched
    closed: bool = False  # the site shows visitors nothing
    unjudged: str = ""  # what else this kind of site makes public, as a sentence
    posts: bool = False  # the user's own words, as on Mastodon, and not bookmarks

    @property
    def noun(self) -> str:
        return "post" if self.posts else "bookmark"


@dataclass(frozen=True)
class Reviews:
    looked: int = 0  # bookmarks that the user has judged
    exposed: int = 0  # ticked as giving something away, and still public
    unreviewed: int = 0  # matters
    named: bool = False  # whether the ticks that are still public were for a matter


@dataclass(frozen=True)
class Means:
    """What Tagveil can do on the site."""

    connected: bool = False
    hides: bool = True
    takes_decoys: bool = True
    forging: bool = False
    by_browser: bool = True  # it can borrow a browser's login


@dataclass(frozen=True)
class Situation:
    site: str | None  # None for an export
    policy: Policy
    mix: Mix
    reading: Reading
    findings: Sequence[Finding]
    means: Means = Means()
    reviews: Reviews = Reviews()
    outlook: Outlook | None = None  # where decoys have been drafted

    @cached_property
    def flagged(self) -> list[Post]:
        """Each bookmark that is a finding, once."""
        return list(
            {each.post.url: each.post for found in self.findings for each in found.bookmarks}.values()
        )

    @property
    def out_of_view(self) -> bool:
        return self.reading.closed and self.policy.audience == "public"
