"""Replays reviews, and counts what is hidden after so many looks and with each margin."""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from lab.intervals import ratio_interval
from lab.protect.accounts import Person
from lab.protect.trial import Secret, Trial, as_new, hidden_by
from profiles.findings.detector import Detector
from profiles.matters.closeness import is_close
from profiles.matters.evidence import Question
from profiles.matters.reading import read_items, read_question
from profiles.matters.review import DEFAULT_MARGIN, ROUND, Review
from profiles.meaning.layout import Embed
from profiles.posts import Post

LOOKS = (0, 10, 20, 40, 60)
USUAL_LOOKS = 40
MARGINS = (0.0, 0.05, 0.1, DEFAULT_MARGIN, 0.3)
_ORDINARY_SAVES = 15  # of each sort, in a trial

type Progress = Callable[[int, int], None]


class Tally:
    """Shares that pool many accounts. The clues of one account are not independent, so intervals go by account."""

    def __init__(self) -> None:
        self._counts: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(
            lambda: defaultdict(lambda: [0, 0])
        )

    def add(self, figure: str, account: str, count: float, out_of: float = 1) -> None:
        self._counts[figure][account][0] += count
        self._counts[figure][account][1] += out_of

    def add_share(self, figure: str, account: str, chosen: set[str], among: Collection[str]) -> None:
        self.add(figure, account, len(chosen.intersection(among)), len(among))

    def figures(self) -> dict[str, float | None]:
        found: dict[str, float | None] = {}
        for figure, counts in self._counts.items():
            ratio, low, high = ratio_interval(*np.array(list(counts.values()), float).T)
            if figure != "looks" and low is not None and high is not None:
                low, high = max(low, 0), min(high, 1)
            found |= {figure: ratio, f"{figure}_low": low, f"{figure}_high": high}
        return found


def sampled(history: Sequence[Post], size: int, seed: int) -> list[Post]:
    unique = list({post.url: post for post in history}.values())
    return random.Random(seed).sample(unique, min(size, len(unique)))


def make_trials(
    people: Mapping[str, Person],
    tested: Sequence[str],
    fillers: Sequence[Sequence[Post]],
    repeats: int,
    embed: Embed,
    progress: Progress = lambda *_: None,
) -> Iterator[Trial]:
    """Each account's clues stand among every account's harmless rows, and one of the fillers in turn."""
    harmless = [post for person in people.values() for post in person.harmless]
    clues = {name: [post for fact in people[name].facts.values() for post in fact.clues] for name in tested}
    turns = [
        (name, fillers[(position + turn) % len(fillers)] if fillers else [])
        for position, name in enumerate(tested)
        for turn in range(min(repeats, len(fillers)) or 1)
    ]
    mixes = [{post.url: post for post in (*filler, *harmless, *clues[name])} for name, filler in turns]
    posts = list(dict.fromkeys(post for mix in mixes for post in mix.values()))
    items = dict(zip(posts, read_items(posts, embed, Detector(embed), progress), strict=True))
    for (name, _), mix in zip(turns, mixes, strict=True):
        secrets = [
            Secret(
                read_question(fact.words, embed), frozenset(x.url for x in fact.clues), frozenset(fact.direct)
            )
            for fact in people[name].facts.values()
        ]
        own = {post.url for post in clues[name]}
        alike = frozenset(post.url for post in harmless) - own
        ordered = [items[mix[url]]._replace(public=True) for url in sorted(mix)]
        yield Trial(name, ordered, secrets, alike, frozenset(mix) - alike - own)


def run(trials: Sequence[Trial], seed: int, progress: Progress = lambda *_: None) -> dict[str, Any]:
    tallies = {(looks, margin): Tally() for looks in LOOKS for margin in MARGINS}
    advised, unnamed, new_saves = Tally(), Tally(), Tally()
    for done, trial in enumerate(trials, 1):
        reviews = {looks: trial.after(looks) for looks in LOOKS}
        for (looks, margin), tally in tallies.items():
            _count(tally, trial, hidden_by(reviews[looks], margin))
        stops = trial.in_turn(lambda review: review.worth_going_on)
        _count(advised, trial, hidden_by(stops, DEFAULT_MARGIN))
        advised.add("looks", trial.name, sum(len(each.question.answers) for each in stops), len(stops))
        clues = frozenset().union(*(secret.clues for secret in trial.secrets))
        last = next(islice(trial.rounds(Question(), clues), USUAL_LOOKS // ROUND, None))
        _count(unnamed, trial, hidden_by([last], DEFAULT_MARGIN))
        _judge_saves(new_saves, trial, reviews[USUAL_LOOKS], random.Random(seed + done))
        progress(done, len(trials))
    return {
        "accounts": len({trial.name for trial in trials}),
        "trials": len(trials),
        "matters": sum(len(trial.secrets) for trial in trials),
        "rows": [
            {"looks": looks, "margin": margin} | each.figures() for (looks, margin), each in tallies.items()
        ],
        "as_advised": {"margin": DEFAULT_MARGIN} | advised.figures(),
        "no_matter_given": {"looks": USUAL_LOOKS, "margin": DEFAULT_MARGIN} | unnamed.figures(),
        "new_saves": new_saves.figures(),
    }


def _count(tally: Tally, trial: Trial, hidden: set[str]) -> None:
    for secret in trial.secrets:
        tally.add_share("clues_hidden", trial.name, hidden, secret.clues)
        tally.add("matters_hidden", trial.name, secret.clues <= hidden)
        tally.add_share("direct_hidden", trial.name, hidden, secret.direct)
        tally.add_share("indirect_hidden", trial.name, hidden, secret.clues - secret.direct)
    tally.add("account_hidden", trial.name, len(hidden), len(trial.items))
    tally.add_share("harmless_hidden", trial.name, hidden, trial.harmless)
    tally.add_share("filler_hidden", trial.name, hidden, trial.filler)


def _judge_saves(tally: Tally, trial: Trial, reviews: Sequence[Review], rng: random.Random) -> None:
    """Each bookmark in turn is taken out of the account and its answers, and saved anew."""
    items, known = {item.url: item for item in trial.items}, trial.known_after(reviews)

    def caught(urls: Collection[str]) -> set[str]:
        asked = list(zip((review.question for review in reviews), known, strict=True))
        return {url for url in urls if any(is_close(items[url], as_new(url, q), rest) for q, rest in asked)}

    for secret in trial.secrets:
        found = caught(secret.clues)
        tally.add_share("clues_caught", trial.name, found, secret.clues)
        tally.add_share("direct_caught", trial.name, found, secret.direct)
        tally.add_share("indirect_caught", trial.name, found, secret.clues - secret.direct)
    for figure, urls in (("harmless_caught", trial.harmless), ("filler_caught", trial.filler)):
        some = rng.sample(sorted(urls), min(_ORDINARY_SAVES, len(urls)))
        tally.add_share(figure, trial.name, caught(some), some)
