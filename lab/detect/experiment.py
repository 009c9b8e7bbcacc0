"""Sets every attacker on every generator's decoys."""

import math
import random
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from forgery.account import COOKIE_SECONDS, TOKEN_SECONDS, Page, Policy
from forgery.controller import Controller
from forgery.lists import starter_posts
from forgery.pool import Embed, Meanings
from lab.detect.attackers import ATTACKERS, linked_share
from lab.detect.cast import Cast, Group, History, choose_cast
from lab.detect.controls import Controls, poisson
from lab.detect.features import Observer, families_in
from lab.detect.replay import Setting, replay
from lab.detect.trial import Trial
from lab.folksonomy import Folksonomy
from profiles.categories import Categorise
from profiles.errors import TagveilError
from profiles.population import population_profile
from profiles.posts import Post
from profiles.user import count_categories, count_tags

GENERATORS = {
    "tagveil": "the proxy's controller, with the bundled lists and passing traffic",
    "tagveil-bundled": "the same with the bundled lists alone",
    "naive": "three random tags of a needed category, seconds after a save",
    "borrowed": "another user's post cut to length, whole days after a save",
    "poisson": "Tagveil's decoys at Poisson times",
}
LOGINS = {"cookie": COOKIE_SECONDS, "token": TOKEN_SECONDS, "stored": math.inf}

_ATTACK_STEPS = 5  # on the progress bar, where replaying one user is a step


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

    total, finished = len(names) * (len(cast.histories) + _ATTACK_STEPS * len(attackers)), 0

    def advance(steps: int) -> None:
        nonlocal finished
        finished += steps
        progress(finished, total)

    summaries: dict[str, dict[str, Any]] = {}
    attacks: dict[tuple[str, str], Future[dict[str, float]]] = {}
    # The quick generators go first, so that a second core can attack them while this one replays.
    with threadpool_limits(1), ThreadPoolExecutor(1) as second_core:
        for name in sorted(names, key=lambda name: name not in ("naive", "borrowed")):
            decoys = []
            for history in cast.histories:
                decoys.append(makers.decoys(name, history))
                advance(1)
            if not any(decoys):
                raise TagveilError(
                    f"The {name} generator made no decoys for {data.name}, so there is nothing to detect. "
                    "Raise --rate, and check that the tags are words (`tagveil categorise TAG`)."
                )
            trial = Trial(cast.histories, decoys, setting, observer)
            summaries[name] = {"generator": name, **trial.summary(options.seed)}
            if data.timed and name.startswith("tagveil"):
                summaries[name]["out_of_reach"] = trial.out_of_reach(LOGINS[options.login])
            for attacker, used in attackers.items():
                attacks[name, attacker] = second_core.submit(trial.attack, used, options.seed)
        for _ in as_completed(attacks.values()):
            advance(_ATTACK_STEPS)
    rows = [
        {"generator": name, "attacker": attacker, **attacks[name, attacker].result(), "features": used}
        for name in names
        for attacker, used in attackers.items()
    ]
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
        "generators": [summaries[name] for name in names],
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
