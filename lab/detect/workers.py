"""Replays the users in worker processes, since that is most of the experiment's time."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import batched, chain

from joblib import Parallel, cpu_count, delayed

from forgery.account import Policy
from forgery.controller import Controller
from forgery.supply.meanings import Meanings
from forgery.supply.screen import Screen, seen_page, starter_pages
from lab.simulation.cast import History
from lab.simulation.replay import Setting, replay, replay_on_web
from lab.simulation.web import Subscription, Web
from profiles.categories import Categorise
from profiles.categoriser.categoriser import Categoriser
from profiles.population import population_profile
from profiles.posts import Post
from profiles.user import count_categories, count_tags

USERS_PER_TASK = 5
POSTS_PER_WORKER = 2000  # fewer are replayed sooner than a worker starts
MOST_WORKERS = 4  # each loads the model


@dataclass(frozen=True, slots=True)
class Stage:
    """What a process needs to set the experiment up for itself."""

    load: Callable[[], Categoriser]
    traffic: tuple[Post, ...]
    rate: float
    login: float
    seed: int


@lru_cache(maxsize=1)
def set_up(stage: Stage) -> tuple[Setting, Meanings]:
    categoriser = stage.load()
    categoriser.embedder.files.prepare()
    categorise = _remembering(categoriser)
    population = population_profile("delicious", count_categories(count_tags(stage.traffic), categorise))
    return Setting(categorise, population, Policy(stage.rate, "operator")), Meanings(categoriser.embed)


def replay_all(stage: Stage, names: Sequence[str], histories: Sequence[History]) -> Iterator[list[Post]]:
    """Each user's decoys under the first generator, then under the next. The work starts at once."""
    posts = len(names) * sum(len(history.posts) for history in histories)
    workers = max(1, min(posts // POSTS_PER_WORKER, cpu_count(), MOST_WORKERS))
    tasks = [
        delayed(_replay)(stage, name, some) for name in names for some in batched(histories, USERS_PER_TASK)
    ]
    return chain.from_iterable(Parallel(workers, return_as="generator", batch_size=1)(tasks))


def chance(stage: Stage, name: str, history: History) -> random.Random:
    """Each user has a draw of their own, so the result does not depend on the number of workers."""
    return random.Random(f"{stage.seed} {name} {history.user}")


def replay_history(
    stage: Stage, name: str, history: History, web: Web | None, step: Callable[[], None] = lambda: None
) -> list[Post]:
    """A real history's decoys. They share one process, and so the work of reading the pages."""
    rng, (setting, meanings) = chance(stage, name, history), set_up(stage)
    secret = rng.randbytes(16)
    feeds = Subscription(web, Screen(meanings), secret) if web and name == "tagveil" else None
    return replay_on_web(history, _controller(stage, name).with_secret(secret), setting, feeds, rng, step)


def _replay(stage: Stage, name: str, histories: Sequence[History]) -> list[list[Post]]:
    decoys = []
    for history in histories:
        rng = chance(stage, name, history)
        controller = _controller(stage, name).with_secret(rng.randbytes(16))
        decoys.append(replay(history, controller, set_up(stage)[0], stage.login, rng))
    return decoys


@lru_cache(maxsize=1)
def _controller(stage: Stage, name: str) -> Controller:
    setting, meanings = set_up(stage)
    controller = Controller(categorise=setting.categorise, embed=meanings, secret=b"")
    controller.offer(
        starter_pages() if name == "tagveil-bundled" else filter(None, map(seen_page, stage.traffic))
    )
    return controller


def _remembering(categorise: Categorise) -> Categorise:
    known: dict[str, str | None] = {}

    def remembered(tags: Iterable[str]) -> dict[str, str | None]:
        tags = list(tags)
        if new := [tag for tag in tags if tag not in known]:
            known.update(categorise(new))
        return {tag: known[tag] for tag in tags}

    return remembered
