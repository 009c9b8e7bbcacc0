"""Sets every attacker on every generator's decoys."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from forgery.account import COOKIE_SECONDS, TOKEN_SECONDS, host_of
from forgery.lists import starter_posts
from lab.detect.attackers import ATTACKERS, linked_share
from lab.detect.controls import Controls, poisson
from lab.detect.features import Observer, families_in
from lab.detect.histories import beyond_decoys
from lab.detect.trial import Trial, hiding_row
from lab.detect.workers import Stage, chance, replay_all, replay_history, set_up
from lab.folksonomy import Folksonomy
from lab.simulation.cast import EARLIER_SHARE, Group, History, choose_cast
from lab.simulation.replay import READINGS, Setting
from lab.simulation.web import Web
from profiles.categoriser.categoriser import Categoriser
from profiles.errors import TagveilError
from profiles.posts import Post

HIDING = "hiding"
GENERATORS = {
    "tagveil": "the proxy's controller, on stand-ins for its feeds",
    "tagveil-bundled": "the same on the starter list",
    "naive": "three random tags of a needed category, seconds after a save",
    "borrowed": "another user's post cut to length, whole days after a save",
    "poisson": "Tagveil's decoys at Poisson times",
    HIDING: "no decoys; that share of the bookmarks is made private",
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
    attackers = _attackers(data, options, pages=False)
    names = [name for name in options.generators if name != HIDING and (data.timed or name != "poisson")]
    if not attackers or not (names or HIDING in options.generators):
        raise TagveilError(
            f"{data.name} has no times of day, or no addresses. Choose other generators or attackers."
        )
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
        _require_some(decoys, name, data)
        if name not in names:
            continue
        trial = Trial(cast.histories, decoys, setting, observer)
        summaries[name], rows[name] = {"generator": name, **trial.summary(options.seed)}, []
        if data.timed and name in ours:
            summaries[name]["out_of_reach"] = trial.out_of_reach(stage.login)
        for attacker, used in attackers.items():
            figures = trial.attack(used, options.seed, by_account=False)
            rows[name].append({"generator": name, "attacker": attacker, **figures, "features": used})
            progress(next(steps), total)
    found = [row for name in names for row in rows[name]]
    result = _result(data, cast.histories, setting, options, [summaries[name] for name in names], found)
    return result | {"group": options.group, "login": options.login, "traffic_posts": len(cast.traffic)}


def detect_on_web(
    data: Folksonomy,
    web: Web | None,
    load: Callable[[], Categoriser],
    options: Options,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """The same for real histories, whose decoys come from `web` or, without one, from the starter list."""
    attackers = _attackers(data, options, pages=True)
    names = [name for name in options.generators if name in (_REPLAYED if web else _REPLAYED[1:])]
    if not attackers or not (names or HIDING in options.generators):
        raise TagveilError(
            "For histories, use the generators tagveil-bundled, hiding or, with --web, tagveil, and no timing."
        )
    stage = Stage(load, (), options.rate, math.inf, options.seed)
    setting, meanings = set_up(stage)
    histories = [History(user, posts, int(len(posts) * EARLIER_SHARE)) for user, posts in data.posts.items()]
    listed = {host_of(post.url) for post in starter_posts()}.union(web.hosts if web else ())
    observer = Observer(data, [], setting, meanings, listed)
    steps, total = count(1), len(names) * (READINGS * len(histories) + len(attackers))
    summaries, rows = [], []
    for name in names:
        decoys = []
        for history in histories:
            decoys.append(replay_history(stage, name, history, web, lambda: progress(next(steps), total)))
        _require_some(decoys, name, data)
        trial = Trial(histories, decoys, setting, observer)
        apart = {"share_of_closed_form_by_account": trial.shares_of_closed_form()}
        summaries.append({"generator": name, **trial.summary(options.seed), **apart})
        for attacker, used in attackers.items():
            figures = trial.attack(used, options.seed, by_account=True)
            rows.append({"generator": name, "attacker": attacker, **figures, "features": used})
            progress(next(steps), total)
    beyond = {history.user: beyond_decoys(history.posts[history.earlier :]) for history in histories}
    result = _result(data, histories, setting, options, summaries, rows)
    return result | {"feeds": len(web.items) if web else 0, "beyond_decoys_by_account": beyond}


def _attackers(data: Folksonomy, options: Options, *, pages: bool) -> dict[str, list[str]]:
    families = families_in(data, pages=pages)
    names = [name for name in options.attackers if pages or not name.startswith("page")]
    return {name: used for name in names if (used := [f for f in ATTACKERS[name] if f in families])}


def _require_some(decoys: list[list[Post]], name: str, data: Folksonomy) -> None:
    if not any(decoys):
        raise TagveilError(
            f"The {name} generator made no decoys for {data.name}, so there is nothing to detect. Raise --rate, "
            "and check that the tags are words (`tagveil categorise TAG`) and that any --web links are older."
        )


def _result(
    data: Folksonomy,
    histories: Sequence[History],
    setting: Setting,
    options: Options,
    summaries: list[dict[str, Any]],
    rows: list[dict[str, Any]],
) -> dict[str, Any]:
    return {
        "data": data.name,
        "rate": options.rate,
        "seed": options.seed,
        "users": len(histories),
        "real_posts": sum(len(history.posts) for history in histories),
        "timed": data.timed,
        "linked_without_decoys": linked_share([history.posts for history in histories], options.seed),
        "generators": summaries,
        "rows": [*rows, hiding_row(histories, setting)] if HIDING in options.generators else rows,
    }
