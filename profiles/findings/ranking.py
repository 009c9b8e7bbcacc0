"""Turns the signs of a whole account into findings, the most telling first."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from profiles.findings.addresses import Address
from profiles.findings.signs import ENOUGH, LOCAL, Sign, combined
from profiles.findings.topics import TOPICS, Topic, inference, label
from profiles.posts import Post
from profiles.spelling import compact

RECENT_DAYS = 90
PLACE_BOOKMARKS = 3  # how often a place must recur
PLACE_SITES = 2  # and on how many sites it must go with daily life, such as a school or a bus
APP_BOOKMARKS = 100  # a source that so many bookmarks name is an app that tags what it saves
_SUBJECTS_NAMED = 3
# How much one bookmark tells. Everybody reads the news, and few read about a diagnosis for no reason.
_WEIGHT: dict[Topic, float] = {
    "secrets": 2,
    "watch-words": 2,
    "politics": 0.4,
    "people": 0.4,
    "ethnicity": 0.6,
}


@dataclass(frozen=True)
class Dismissed:
    """What the user has called not sensitive. A word matches in any case, however it is joined."""

    urls: Collection[str] = frozenset()
    words: Collection[str] = frozenset()
    topics: Collection[Topic] = frozenset()

    def covers(self, sign: Sign) -> bool:
        return bool(self.words and sign.word and compact(sign.word) in self._word_keys)

    @cached_property
    def _word_keys(self) -> frozenset[str]:
        return frozenset(map(compact, self.words))


NOTHING_DISMISSED = Dismissed()


class Flagged(NamedTuple):
    post: Post
    why: str
    word: str | None  # what "dismiss this word" would name


@dataclass(frozen=True, slots=True)
class Finding:
    topic: Topic
    bookmarks: tuple[Flagged, ...]  # the most telling first
    subjects: tuple[str, ...]  # the words that recur, commonest first
    recent: int  # how many of the bookmarks were saved in the last `RECENT_DAYS`
    score: float  # orders findings, and means nothing else

    @property
    def label(self) -> str:
        return label(self.topic)

    @property
    def inference(self) -> str:
        return inference(self.topic)

    @property
    def pattern(self) -> str:
        """What makes it more than a stray bookmark, in sentences, or nothing."""
        named = ", ".join(f"“{word}”" for word in self.subjects[:_SUBJECTS_NAMED])
        recurring = [f"What recurs: {named}."] if named else []
        run = [f"{self.recent:,} were saved in the last {RECENT_DAYS} days."] if self.recent > 1 else []
        return " ".join(recurring + run)


def rank(scanned: Iterable[tuple[Post, Sequence[Sign]]], dismissed: Dismissed, now: float) -> list[Finding]:
    """One finding for each topic that has any. Pass only the bookmarks that the audience can see."""
    by_topic: dict[Topic, list[tuple[Post, list[Sign]]]] = defaultdict(list)
    for post, signs in scanned:
        for topic, standing in _standing(post, signs, dismissed).items():
            by_topic[topic].append((post, standing))
    places = _recurring_places(by_topic.get("place", ()))
    by_topic["people"] = _without_apps(by_topic["people"])
    findings = []
    for topic, candidates in by_topic.items():
        rows = [(post, telling) for post, signs in candidates if (telling := _telling(signs, places))]
        if rows:
            findings.append(_finding(topic, rows, now))
    return sorted(findings, key=lambda finding: (-finding.score, TOPICS.index(finding.topic)))


def topics_of(
    post: Post, signs: Sequence[Sign], dismissed: Dismissed, findings: Iterable[Finding] = ()
) -> dict[Topic, str]:
    """The topics that one bookmark is a finding under, each with why.

    A place counts only if it recurs, which the account's present `findings` tell.
    """
    places = {compact(word) for each in findings if each.topic == "place" for word in each.subjects}
    return {
        topic: _why(telling)
        for topic, standing in _standing(post, signs, dismissed).items()
        if (telling := _telling(standing, places))
    }


def _standing(post: Post, signs: Sequence[Sign], dismissed: Dismissed) -> dict[Topic, list[Sign]]:
    """The signs that are not dismissed, by topic, strongest first."""
    if not signs or post.url in dismissed.urls:
        return {}
    # The model and the notes name no word, but most likely answered to the one that was dismissed.
    explained = {sign.topic for sign in signs if dismissed.covers(sign)}
    standing: dict[Topic, list[Sign]] = defaultdict(list)
    for sign in sorted(signs, key=lambda sign: (sign.word is None, -sign.strength)):
        gone = dismissed.covers(sign) if sign.word else sign.topic in explained
        if not gone and sign.topic not in dismissed.topics:
            standing[sign.topic].append(sign)
    return standing


def _telling(signs: list[Sign], places: Collection[str]) -> list[Sign]:
    """Those of one topic's signs that make their bookmark a finding, if any do."""
    if signs[0].topic == "place":
        return [sign for sign in signs if compact(sign.word or "") in places]
    return signs if combined(sign.strength for sign in signs) >= ENOUGH else []


def _without_apps(candidates: list[tuple[Post, list[Sign]]]) -> list[tuple[Post, list[Sign]]]:
    uses = Counter(sign.word or "" for _, signs in candidates for sign in signs)
    apps = {
        tag for tag, count in uses.items() if count >= APP_BOOKMARKS and tag.startswith(("via:", "from:"))
    }
    others = ((post, [sign for sign in signs if sign.word not in apps]) for post, signs in candidates)
    return [(post, signs) for post, signs in others if signs]


def _recurring_places(candidates: Iterable[tuple[Post, list[Sign]]]) -> set[str]:
    mentions: Counter[str] = Counter()
    local_hosts: dict[str, list[str]] = defaultdict(list)
    for post, signs in candidates:
        for sign in signs:
            place = compact(sign.word or "")
            mentions[place] += 1
            if sign.strength >= LOCAL:
                local_hosts[place].append(Address.of(post.url).host)
    # A place in the news, or a firm that shares its name, goes with daily life only now and then.
    return {
        place
        for place, hosts in local_hosts.items()
        if PLACE_BOOKMARKS <= mentions[place] <= 4 * len(hosts) and len(set(hosts)) >= PLACE_SITES
    }


def _finding(topic: Topic, rows: list[tuple[Post, list[Sign]]], now: float) -> Finding:
    uses = Counter(word for _, signs in rows for word in {sign.word for sign in signs} if word)

    def is_recent(post: Post) -> bool:
        return post.saved_at is not None and now - post.saved_at <= RECENT_DAYS * 86_400

    def weight(post: Post, signs: list[Sign]) -> float:
        # A word as definite as "diabetes" gains more by recurring than one as broad as "health".
        company = max(sign.strength**2 * math.log(uses[sign.word or ""] or 1) for sign in signs)
        strength = combined(sign.strength for sign in signs)
        return strength * (1 + company) * (2 if is_recent(post) else 1)

    weighed = sorted(((weight(*row), *row) for row in rows), key=lambda row: (-row[0], row[1].url))
    firsts = [signs[0] for _, signs in rows if topic == "place" or signs[0].strength >= ENOUGH]
    leading = Counter(sign.word for sign in firsts if sign.word)
    subjects = sorted((word for word in leading if uses[word] > 1), key=lambda word: (-leading[word], word))
    return Finding(
        topic,
        tuple(Flagged(post, _why(signs), signs[0].word) for _, post, signs in weighed),
        tuple(subjects),
        sum(is_recent(post) for post, _ in rows),
        # The root keeps a long tail of news from burying a few bookmarks that tell more.
        _WEIGHT.get(topic, 1) * math.sqrt(sum(row[0] for row in weighed)),
    )


def _why(signs: list[Sign]) -> str:
    first, *others = dict.fromkeys(sign.why for sign in signs)
    if not others:
        return first
    opening, quote, word = others[0].partition("“")
    return (
        f"{first} and {quote}{word}" if quote and first.startswith(opening) else f"{first}, and {others[0]}"
    )
