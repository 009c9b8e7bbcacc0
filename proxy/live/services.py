"""What all the sites of one proxy have in common."""

import logging
import math
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from profiles.errors import TagveilError
from proxy.config.home import Home
from proxy.config.settings import Settings
from proxy.store.database import Database
from proxy.store.tagging import Tagging

logger = logging.getLogger("tagveil")
_PASSING_SECONDS = 24 * 3600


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
    retry_seconds: float = 30  # after a failure; it doubles up to an hour
    thinking_seconds: tuple[float, float] = (3, 12)


class Problems:
    """What is wrong just now, by topic. Each is logged once, and shows in `status` until it is cleared."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._messages: dict[str, str] = {}
        self._lapses_at: dict[str, float] = {}

    def report(self, topic: str, problem: Exception | str, *, passing: bool = False) -> str:
        """A `passing` problem concerns one request, so nothing will clear it. It shows for a day."""
        if isinstance(problem, TagveilError | str):
            message = str(problem)
        elif isinstance(problem, OSError):
            message = f"{problem.strerror}. Check the free space and the permissions of Tagveil's folder."
        else:
            # An exception's own text may quote a request, so give only its kind and place.
            frame = traceback.extract_tb(problem.__traceback__)[-1]
            message = (
                f"Tagveil failed while {topic} ({type(problem).__name__} at {Path(frame.filename).name}:"
                f"{frame.lineno}). Your own requests are not affected. Please report this."
            )
        if message not in self.messages():
            logger.warning("%s%s", self._prefix, message)
        self._messages[topic] = message
        self._lapses_at[topic] = time.time() + (_PASSING_SECONDS if passing else math.inf)
        return message

    def clear(self, *topics: str) -> None:
        for topic in topics:
            self._messages.pop(topic, None)

    def __contains__(self, topic: str) -> bool:
        return topic in self._messages

    def messages(self) -> list[str]:
        now = time.time()
        current = (message for topic, message in self._messages.items() if now < self._lapses_at[topic])
        return list(dict.fromkeys(current))


@dataclass
class Shared:
    home: Home
    settings: Settings
    database: Database
    tagging: Tagging
    limits: Limits = field(default_factory=Limits)
    clock: Callable[[], float] = time.time
    alert: Callable[[str], None] = logger.warning  # for what the user should hear of at once
    serving: bool = False  # False when a command opens the home with no proxy running
    problems: Problems = field(default_factory=Problems)
    # One writer keeps events in order.
    writer: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1, "tagveil-store"))
