"""What all the sites of one proxy have in common."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from profiles.categoriser.categoriser import Categoriser
from profiles.findings.detector import Detector
from profiles.meaning.embedder import Embedder
from profiles.meaning.files import ModelFiles
from profiles.meaning.process import ModelProcess
from proxy.config import file as config_file
from proxy.config.home import Home
from proxy.config.settings import Settings
from proxy.problems import Alert, Problems, logger
from proxy.store.database import Database, Transaction
from proxy.store.tagging import Tagging


@dataclass(frozen=True)
class Limits:
    """All in seconds."""

    request_seconds: float = 15  # also the longest that a write of ours can hold up one of the user's
    history_seconds: float = 180
    withdraw_seconds: float = 30  # how long the user's request waits for decoys to be taken down
    lull_seconds: float = 1  # our page loads would swallow a message meant for the user's next one
    outside_seconds: float = 300  # the quiet that must follow a change made on another device
    outside_attended_seconds: float = 10  # the same, while the user waits on a command
    patience_seconds: float = 120  # how long a command goes on waiting for its turn
    unanswered_seconds: float = 600  # how long a write of ours that got no answer may still take effect
    unconfirmed_seconds: float = 60  # before a decoy that has not appeared is sent again, or dropped
    retry_seconds: float = 30  # after a failure; it doubles up to an hour
    thinking_seconds: tuple[float, float] = (3, 12)


def user_categoriser(
    home: Home,
    settings: Settings,
    corrections: Mapping[str, str | None] | None = None,
    *,
    serving: bool = False,
) -> Categoriser:
    folder = settings.categoriser.model_dir
    files = ModelFiles(folder and home.config.parent / folder, proxy=settings.proxy.chain)
    return Categoriser(ModelProcess(files) if serving else Embedder(files), corrections=corrections)


class Services:
    """`serving` is False when a command opens the home with no proxy running."""

    def __init__(
        self,
        home: Home,
        *,
        serving: bool = False,
        limits: Limits | None = None,
        clock: Callable[[], float] = time.time,
        problems: Problems | None = None,
        notify: Callable[[Alert, Settings], None] = lambda *_: None,
    ) -> None:
        self.home, self.serving, self.limits, self.clock = home, serving, limits or Limits(), clock
        self.settings = config_file.load(home)
        home.create()
        self.database = Database(home.database)
        self.tagging = Tagging(self.database, user_categoriser(home, self.settings, serving=serving))
        self.embedder = self.tagging.categoriser.embedder
        self.detector = Detector(self.embedder.embed, self.settings.findings.words)
        self.problems = problems or Problems()
        self._notify = notify
        self.before_closing: list[Callable[[], Awaitable[None]]] = []
        self._writer = ThreadPoolExecutor(1, "tagveil-store")

    def adopt(self, settings: Settings) -> None:
        if settings.findings != self.settings.findings:
            self.detector = Detector(self.embedder.embed, settings.findings.words)
        self.settings = settings

    def run[T](
        self,
        job: Callable[[Transaction], T],
        site: str = "",
        prefix: str | None = None,
        *,
        write: bool = False,
    ) -> T:
        """In one transaction, which blocks. `prefix` starts the tags that the site hides from visitors."""
        with self.database.connect(write=write) as sql:
            return job(
                Transaction(sql, site, self.tagging, self.clock(), prefix, self.detector.signs_in_notes)
            )

    def alert(self, alert: str | Alert, *, in_full: str | None = None) -> None:
        """For what the user should hear of at once. Only `in_full`, for the terminal, may name a category."""
        if isinstance(alert, str):
            prefix = alert.partition(": ")[0]
            alert = Alert(alert, site=prefix if prefix in self.settings.sites else None)
        logger.warning("Warning: %s", in_full or alert)
        self._notify(alert, self.settings)

    async def in_order[T](self, job: Callable[[], T]) -> T:
        """Run a change to the database on the one thread that keeps this process's changes in order."""
        return await asyncio.get_running_loop().run_in_executor(self._writer, job)

    async def close(self) -> None:
        for finish in self.before_closing:
            await finish()
        await asyncio.to_thread(self._writer.shutdown)
        self.database.close()
