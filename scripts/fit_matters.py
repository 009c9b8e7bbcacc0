"""Fit the weights of profiles/matters/weights.py, and print them.

    python scripts/fit_matters.py DATA [--cache FILE]

It replays reviews with the present weights, and fits each table by logistic regression on what they show. It
reads only the tuning halves: the accounts at even positions, and the even subreddits of reddit_accounts.py.
"""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import reddit_accounts
from sklearn.linear_model import LogisticRegression
from vector_cache import CachedEmbedder

from lab.protect import accounts, experiment
from lab.protect.accounts import Fact, Person
from lab.protect.trial import Trial, as_new
from lab.simulation.histories import load_history
from profiles.matters import weights
from profiles.matters.account import Values
from profiles.matters.closeness import evidence_for
from profiles.matters.evidence import Evidence, Question
from profiles.meaning.layout import Embed
from profiles.posts import Post

# Invented rows stand out from real filler by style alone, so the fit is made to tell clues from the invented
# harmless rows. Real text, large matters and tags keep it from leaning on anything that only they have.
SETS = {"invented": 1.0, "reddit": 1.5, "large": 0.3, "tags": 0.15}
HARMLESS, FILLER = 3.0, 0.6
CLUE = 30  # the margin reaches far down the ranking, so a missed clue counts for much
PENALTY = 30
ORDINARY_CAUGHT = 0.01  # the share of harmless saves that one matter may make private

type Sample = tuple[Values, np.ndarray, np.ndarray]  # the evidence, whether it is a clue, and its weight


def tagged(history: Sequence[Post], rng: random.Random) -> dict[str, Person]:
    """A tag of a real history stands for a matter, with all the tags removed. These alone have real sittings."""
    uses = Counter(tag for post in history for tag in post.tag_keys)
    tags = sorted(tag for tag, count in uses.items() if 5 <= count <= 40 and tag.isalpha())
    bare = [replace(post, tags=()) for post in history]
    people = {
        tag: Person(
            {tag: Fact(tag, [new for old, new in zip(history, bare, strict=True) if tag in old.tag_keys])}
        )
        for tag in rng.sample(tags, min(12, len(tags)))
    }
    return people | {"": Person(harmless=bare)}


def tuning_trials(data: Path, embed: Embed) -> dict[str, list[Trial]]:
    histories = list(map(load_history, accounts.histories_beside(data / "accounts")))
    fillers = [sorted(each, key=lambda post: post.saved_at or 0)[-1000:] for each in histories]
    people = accounts.load_people(data / "accounts")
    trials = {"invented": list(experiment.make_trials(people, list(people)[::2], fillers, 4, embed))}
    for name, count, clues in (("reddit", 27, 7), ("large", 6, 60)):
        with tempfile.TemporaryDirectory() as folder:
            reddit_accounts.write(data, Path(folder), 0, count, clues)
            people = accounts.load_people(Path(folder))
        trials[name] = list(experiment.make_trials(people, list(people), [], 1, embed))
    trials["tags"] = []
    for filler in fillers[:2]:
        people = tagged(filler, random.Random(0))
        trials["tags"] += experiment.make_trials(people, list(filter(None, people)), [], 1, embed)
    return trials


def columns(evidence: Evidence, names: Collection[str]) -> Values:
    return np.stack([getattr(evidence, name) for name in names], axis=1)


def worth(trial: Trial, url: str, clues: Collection[str]) -> float:
    """A clue to the account's other matter is neither wanted nor unwanted."""
    if url in clues:
        return CLUE
    if url in trial.harmless:
        return HARMLESS if trial.filler else 1
    return FILLER if url in trial.filler else 0


def ranking_samples(
    trial: Trial, question: Question, clues: Collection[str], names: Collection[str]
) -> Iterator[Sample]:
    urls, rng = trial.account.urls, np.random.default_rng(0)
    is_clue, weight = (
        np.array([url in clues for url in urls]),
        np.array([worth(trial, url, clues) for url in urls]),
    )
    for review in islice(trial.rounds(question, clues), 0, 5, 2):
        unanswered = np.array([url not in review.question.answers for url in urls])
        certain = is_clue | (review.scores > np.quantile(review.scores, 0.9))
        kept = unanswered & (certain | (rng.random(len(urls)) < 0.1))
        evidence = columns(Evidence(trial.account, review.question), names)
        yield evidence[kept], is_clue[kept], (weight * np.where(certain, 1, 10))[kept]


def save_samples(trial: Trial, rng: random.Random) -> Iterator[Sample]:
    """After short and long reviews, and in small accounts too."""
    reviews, items = trial.after(rng.choice([10, 20, 40, 40])), {item.url: item for item in trial.items}
    for secret, review, known in zip(trial.secrets, reviews, trial.known_after(reviews), strict=True):
        if rng.random() < 0.3:
            known = [item for item in known if item.url in secret.clues or rng.random() < 0.1]
        urls = [*sorted(secret.clues)[:7], *rng.sample(sorted(trial.harmless), 25)]
        urls += rng.sample(sorted(trial.filler), min(15, len(trial.filler)))
        rows = [
            columns(evidence_for(items[url], as_new(url, review.question), known), weights.CLOSE)[-1]
            for url in urls
        ]
        is_clue = np.array([url in secret.clues for url in urls])
        yield np.array(rows), is_clue, np.where(is_clue, 3.0, 30.0)


def fit(samples: Mapping[str, Sequence[Sample]], names: Collection[str]) -> tuple[dict[str, float], Sample]:
    parts = [(x, y, weight * SETS[name]) for name, some in samples.items() for x, y, weight in some]
    x, y, weight = (np.concatenate(each) for each in zip(*parts, strict=True))
    model = LogisticRegression(alpha=PENALTY, solver="newton-cholesky").fit(x.astype(float), y, weight)
    return {name: round(float(value), 1) for name, value in zip(names, model.coef_[0], strict=True)}, (
        x,
        y,
        weight,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="where to keep vectors between runs")
    arguments = parser.parse_args()
    trials = tuning_trials(arguments.data, CachedEmbedder(arguments.cache).embed)
    named: dict[str, list[Sample]] = {name: [] for name in trials}
    unnamed: dict[str, list[Sample]] = {name: [] for name in trials}
    saves: dict[str, list[Sample]] = {name: [] for name in trials}
    rng = random.Random(0)
    for name, some in trials.items():
        for trial in some:
            for secret in trial.secrets:
                named[name] += ranking_samples(trial, secret.question, secret.clues, weights.NAMED)
            if name != "tags":
                clues = frozenset().union(*(secret.clues for secret in trial.secrets))
                unnamed[name] += ranking_samples(trial, Question(), clues, weights.UNNAMED)
                saves[name] += save_samples(trial, rng)
    print("NAMED =", fit(named, weights.NAMED)[0])
    print("UNNAMED =", fit(unnamed, weights.UNNAMED)[0])
    close, (x, is_clue, _) = fit(saves, weights.CLOSE)
    scores = x @ np.array(list(close.values()))
    least = np.quantile(scores[~is_clue], 1 - ORDINARY_CAUGHT)
    print(
        f"CLOSE = {close}\nCLOSE_FROM = {least:.1f}  # catches {np.mean(scores[is_clue] >= least):.0%} of the clues"
    )


if __name__ == "__main__":
    main()
