"""What is wrong just now, and what the user should hear of at once, so that nothing fails in silence."""

import asyncio
import logging
import math
import time
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from profiles.errors import TagveilError

logger = logging.getLogger("tagveil")
_PASSING_SECONDS = 24 * 3600
_RESTART_SECONDS = 30


@dataclass(frozen=True)
class Alert:
    """A warning. It reaches the desktop and the webhook, so it names no topic or title."""

    one: str
    several: str | None = None  # with {count} in it. Those that come close together then make one warning
    site: str | None = None
    view: str = "overview"  # the dashboard's screen for dealing with it
    count: int = 1

    def __str__(self) -> str:
        return (
            self.several.replace("{count}", f"{self.count:,}")
            if self.several and self.count > 1
            else self.one
        )


def our_fault(topic: str, error: Exception) -> str:
    """An exception's own text may quote a request, so give only its kind and place."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"Tagveil failed while {topic} ({type(error).__name__} at {Path(frame.filename).name}:"
        f"{frame.lineno}). Your own requests are not affected. Please report this."
    )


class Problems:
    """By topic. Each is logged once, and shows in `status` until it is cleared."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._messages: dict[str, str] = {}
        self._lapses_at: dict[str, float] = {}

    def report(self, topic: str, problem: Exception | str, *, passing: bool = False) -> str:
        """A `passing` problem concerns one request, so nothing will clear it. It shows for a day."""
        if isinstance(problem, TagveilError | str):
            message = str(problem)
        elif isinstance(problem, TimeoutError):
            message = f"Tagveil ran out of time while {topic}. The site or this machine may be busy."
        elif isinstance(problem, OSError) and problem.strerror:
            message = f"{problem.strerror}. Check the free space and the permissions of Tagveil's folder."
        else:
            message = our_fault(topic, problem)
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

    async def supervise(self, topic: str, work: Callable[[], Awaitable[None]]) -> None:
        """Run a background task. If it fails, say so and start it again."""
        while True:
            try:
                return await work()
            except Exception as error:
                self.report(topic, error, passing=True)
            await asyncio.sleep(_RESTART_SECONDS)
