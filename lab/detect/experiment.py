"""Sets every attacker on every generator's decoys."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

from forgery.account import COOKIE_SECONDS, TOKEN_SECONDS
from forgery.lists import starter_posts
from lab.detect.attackers import ATTACKERS, linked_share
from lab.detect.controls import Controls, poisson
from lab.detect.features import Observer, families_in
from lab.detect.trial import Trial
from lab.detect.workers import Stage, chance, replay_all, set_up
from lab.folksonomy import Folksonomy
from lab.simulation.cast import Group, choose_cast
from profiles.categoriser.categoriser import Categoriser
from profiles.errors import TagveilError
from profiles.posts import Post

GENERATORS = {
    "tagveil": "the proxy's controller, with the bundled lists and passing traffic",
    "tagveil-bundled": "the same with the bundled lists alone",
    "naive": "three random tags of a needed category, seconds after a save",
    "borrowed": "another user's post cut to length, whole days after a save",
    "poisson": "Tagveil's decoys at Poisson times",
}
LOGINS = {"cookie": COOKIE_SECONDS, "token": TOKEN_SECONDS, "stored": math.inf}

_REPLAYED = ("tagveil", "tagveil-bundled")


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
    load: Callable[[], Categoriser],
    options: Options,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """`load` makes the categoriser. Each worker process calls it for itself."""
    families = families_in(data)
    attackers = {name: [f for f in ATTACKERS[name] if f in families] for name in options.attackers}
    attackers = {name: used for name, used in attackers.items() if used}
    names = [name for name in options.generators if data.timed or name != "poisson"]
    if not attackers or not names:
        raise TagveilError(f"{data.name} has no times of day. Choose other generators or attackers.")
    cast = choose_cast(data, options.group, options.users, random.Random(options.seed))
    stage = Stage(load, tuple(cast.traffic), options.rate, LOGINS[options.login], options.seed)
    setting, meanings = set_up(stage)
    # Poisson decoys are Tagveil's, moved, and so need its replay.
    ours = [name for name in _REPLAYED if name in names or (name == "tagveil" and "poisson" in names)]
    replays = replay_all(stage, ours, cast.histories)
    controls = Controls(cast.traffic, setting)
    observer = Observer(data, [*starter_posts(), *cast.traffic], setting, meanings)
    total = len(ours) * len(cast.histories) + len(names) * len(attackers)
    steps = count(1)
    made: dict[str, list[list[Post]]] = {}
    summaries: dict[str, dict[str, Any]] = {}
    rows: dict[str, list[dict[str, Any]]] = {}
    # The quick generators go first, so that they are attacked while the workers replay.
    for name in ("naive", "borrowed", *_REPLAYED, "poisson"):
        if name not in (*names, *ours):
            continue
        decoys = made[name] = []
        for number, history in enumerate(cast.histories):
            rng = chance(stage, name, history)
            if name in ours:
                decoys.append(next(replays))
                progress(next(steps), total)
            elif name == "poisson":
                decoys.append(poisson(history, made["tagveil"][number], rng))
            else:
                decoys.append((controls.naive if name == "naive" else controls.borrowed)(history, rng))
        if not any(decoys):
            raise TagveilError(
                f"The {name} generator made no decoys for {data.name}, so there is nothing to detect. "
                "Raise --rate, and check that the tags are words (`tagveil categorise TAG`)."
            )
        if name not in names:
            continue
        trial = Trial(cast.histories, decoys, setting, observer)
        summaries[name], rows[name] = {"generator": name, **trial.summary(options.seed)}, []
        if data.timed and name in ours:
            summaries[name]["out_of_reach"] = trial.out_of_reach(stage.login)
        for attacker, used in attackers.items():
            figures = trial.attack(used, options.seed)
            rows[name].append({"generator": name, "attacker": attacker, **figures, "features": used})
            progress(next(steps), total)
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
        "rows": [row for name in names for row in rows[name]],
    }
