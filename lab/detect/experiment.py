"""Sets every attacker on every generator's decoys."""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from forgery.account import COOKIE_SECONDS, TOKEN_SECONDS, Page, Policy
from forgery.controller import Controller
from forgery.lists import starter_posts
from forgery.pool import Embed, Meanings
from forgery.strategies import plan
from forgery.timing import SHORTEST_GAP
from lab.detect.attackers import ATTACKERS, auc_with_interval, linked_share, suspicion
from lab.detect.cast import Cast, Group, History, choose_cast
from lab.detect.controls import Controls, poisson
from lab.detect.features import Observer, families_in
from lab.detect.replay import Setting, replay
from lab.folksonomy import Folksonomy
from profiles.categories import Categorise, Vector
from profiles.errors import TagveilError
from profiles.population import population_profile
from profiles.posts import Post
from profiles.risk import risk_bits
from profiles.user import count_categories, count_tags

GENERATORS = {
    "tagveil": "the proxy's controller, with the bundled lists and passing traffic",
    "tagveil-bundled": "the same with the bundled lists alone",
    "naive": "three random tags of a needed category, seconds after a save",
    "borrowed": "another user's post cut to length, whole days after a save",
    "poisson": "Tagveil's decoys at Poisson times",
}
LOGINS = {"cookie": COOKIE_SECONDS, "token": TOKEN_SECONDS, "stored": math.inf}


@dataclass(frozen=True, slots=True)
class Options:
    rate: float = 0.2
    users: int = 300
    login: str = "cookie"
    group: Group = "held-out"
    seed: int = 0
    generators: tuple[str, ...] = tuple(GENERATORS)
    attackers: tuple[str, ...] = tuple(ATTACKERS)


def detect(
    data: Folksonomy,
    categorise: Categorise,
    embed: Embed,
    options: Options,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    families = families_in(data)
    attackers = {name: [f for f in ATTACKERS[name] if f in families] for name in options.attackers}
    attackers = {name: used for name, used in attackers.items() if used}
    names = [name for name in options.generators if data.timed or name != "poisson"]
    if not attackers or not names:
        raise TagveilError(f"{data.name} has no times of day. Choose other generators or attackers.")
    cast = choose_cast(data, options.group, options.users, random.Random(options.seed))
    categorise = _remembering(categorise)
    population = population_profile("delicious", count_categories(count_tags(cast.traffic), categorise))
    setting = Setting(categorise, population, Policy(options.rate, "operator"))
    meanings = Meanings(embed)
    makers = _Makers(cast, setting, meanings, options)
    observer = Observer(data, [*starter_posts(), *cast.traffic], setting, meanings)

    steps = len(cast.histories)
    rows: list[dict[str, Any]] = []
    summaries: list[dict[str, Any]] = []
    for number, name in enumerate(names):
        decoys = []
        for done, history in enumerate(cast.histories):
            decoys.append(makers.decoys(name, history))
            progress(number * steps + done, len(names) * steps)
        if not any(decoys):
            raise TagveilError(
                f"The {name} generator made no decoys for {data.name}, so there is nothing to detect. "
                "Raise --rate, and check that the tags are words (`tagveil categorise TAG`)."
            )
        trial = _Trial(cast.histories, decoys, setting, observer)
        summaries.append({"generator": name, **trial.summary(options.seed)})
        if data.timed and name.startswith("tagveil"):
            summaries[-1]["out_of_reach"] = trial.out_of_reach(LOGINS[options.login])
        for attacker, used in attackers.items():
            figures = trial.attack(used, options.seed)
            rows.append({"generator": name, "attacker": attacker, **figures, "features": used})
    progress(len(names) * steps, len(names) * steps)
    return {
        "data": data.name,
        "rate": options.rate,
        "group": options.group,
        "seed": options.seed,
        "users": len(cast.histories),
        "real_posts": sum(len(history.posts) for history in cast.histories),
        "traffic_posts": len(cast.traffic),
        "timed": data.timed,
        "login": options.login,
        "linked_without_decoys": linked_share([history.posts for history in cast.histories], options.seed),
        "generators": summaries,
        "rows": rows,
    }


def _remembering(categorise: Categorise) -> Categorise:
    known: dict[str, str | None] = {}

    def remembered(tags: Iterable[str]) -> dict[str, str | None]:
        tags = list(tags)
        if new := [tag for tag in tags if tag not in known]:
            known.update(categorise(new))
        return {tag: known[tag] for tag in tags}

    return remembered


class _Makers:
    def __init__(self, cast: Cast, setting: Setting, embed: Embed, options: Options) -> None:
        self._setting = setting
        self._seed = options.seed
        self._login = LOGINS[options.login]
        self._controls = Controls(cast.traffic, setting)
        self._bundled = Controller(categorise=setting.categorise, embed=embed, secret=b"")
        self._full = Controller(categorise=setting.categorise, embed=embed, secret=b"")
        self._full.offer(Page(post, "seen") for post in cast.traffic)
        self._made: dict[tuple[str, str], list[Post]] = {}

    def decoys(self, name: str, history: History) -> list[Post]:
        if (name, history.user) not in self._made:
            self._made[name, history.user] = self._make(name, history)
        return self._made[name, history.user]

    def _make(self, name: str, history: History) -> list[Post]:
        rng = random.Random(f"{self._seed} {name} {history.user}")
        if name == "naive":
            return self._controls.naive(history, rng)
        if name == "borrowed":
            return self._controls.borrowed(history, rng)
        if name == "poisson":
            return poisson(history, self.decoys("tagveil", history), rng)
        controller = (self._bundled if name == "tagveil-bundled" else self._full).with_secret(
            rng.randbytes(16)
        )
        return replay(history, controller, self._setting, self._login, rng)


class _Trial:
    """One generator's accounts. Posts from before forgery began are known to be real, and are not scored."""

    def __init__(
        self, histories: Sequence[History], decoys: Sequence[list[Post]], setting: Setting, observer: Observer
    ) -> None:
        self._setting = setting
        self._accounts = [[*history.posts, *own] for history, own in zip(histories, decoys, strict=True)]
        tables, flags = [], []
        for history, posts in zip(histories, self._accounts, strict=True):
            features = observer.features(history, posts)
            tables.append({family: table[history.earlier :] for family, table in features.items()})
            flags.append(np.arange(history.earlier, len(posts)) >= len(history.posts))
        self._features = {family: np.vstack([table[family] for table in tables]) for family in tables[0]}
        self._is_decoy = np.concatenate(flags)
        self._users = np.repeat(np.arange(len(flags)), [len(own) for own in flags])
        self._real = np.array([setting.counts(history.posts) for history in histories])
        self._apparent = np.array([setting.counts(posts) for posts in self._accounts])
        self._counts = np.array(
            [
                setting.counts([post])
                for history, posts in zip(histories, self._accounts, strict=True)
                for post in posts[history.earlier :]
            ]
        )

    def summary(self, seed: int) -> dict[str, float]:
        rate, population = self._setting.policy.rate, self._setting.population
        before, after = self._mean_risk(self._real), self._mean_risk(self._apparent)
        ideal = float(np.mean([plan(counts, population, rate).risk_bits for counts in self._real]))
        return {
            "decoys": int(self._is_decoy.sum()),
            "rate_reached": float(1 - self._real.sum() / self._apparent.sum()),
            "real_risk_bits": before,
            "apparent_risk_bits": after,
            "closed_form_risk_bits": ideal,
            "risk_reduction": 1 - after / before,
            "share_of_closed_form": (before - after) / (before - ideal),
            "linked": linked_share(self._accounts, seed),
        }

    def out_of_reach(self, login: float) -> float:
        """The share of real posts at times that no decoy could have: in an import, or after a lapsed login."""
        before, _, after = np.expm1(self._features["gaps"][~self._is_decoy, :3].T).round()
        return float(np.mean((before > login) | (np.fmin(before, after) < SHORTEST_GAP)))

    def attack(self, families: Sequence[str], seed: int) -> dict[str, float]:
        features = np.hstack([self._features[family] for family in families])
        scores = suspicion(features, self._is_decoy, self._users, seed)
        auc, low, high = auc_with_interval(scores, self._is_decoy, self._users, seed)
        left = self._mean_risk(self._filtered(scores, seed))
        return {
            "auc": auc,
            "auc_low": low,
            "auc_high": high,
            "filtered_risk_bits": left,
            "filtered_risk_reduction": 1 - left / self._mean_risk(self._real),
        }

    def _filtered(self, scores: Vector, seed: int) -> Vector:
        """Each account's counts without its most suspect posts, as many as it has decoys."""
        ties = np.random.default_rng(seed).random(len(scores))
        left = self._apparent.copy()
        for user in range(len(left)):
            own = np.flatnonzero(self._users == user)
            suspects = own[np.lexsort((ties[own], -scores[own]))][: self._is_decoy[own].sum()]
            left[user] -= self._counts[suspects].sum(axis=0)
        return left

    def _mean_risk(self, counts: Vector) -> float:
        return float(np.mean([risk_bits(own, self._setting.population) for own in counts]))
