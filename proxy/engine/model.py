"""Fetches the language model in the background, so that the proxy starts at once without it."""

import asyncio
import itertools
import threading
from concurrent.futures import Future
from pathlib import Path

from profiles.meaning.files import ModelFiles
from profiles.meaning.sources import NoModelError
from proxy.live.services import Services
from proxy.pause import growing_pause

_TOPIC = "model"
_LONGEST_PAUSE = 900


async def fetch(services: Services) -> None:
    """Return once the model is there, and the tags that were stored without it have their categories."""
    for failures in itertools.count(1):
        try:
            await _prepared(services.embedder.files)
            break
        except NoModelError as error:
            services.problems.report(_TOPIC, error)
            await asyncio.sleep(growing_pause(failures, services.limits.retry_seconds, _LONGEST_PAUSE))
    services.problems.clear(_TOPIC)
    # The slow part keeps off the thread that records saves. The second pass takes those made meanwhile.
    await asyncio.to_thread(services.tagging.read_ahead)
    await services.in_order(services.tagging.follow_upgrade)


async def _prepared(files: ModelFiles) -> Path:
    """On a thread that the process does not wait for when it ends. The download resumes at the next start."""
    result: Future[Path] = Future()
    result.set_running_or_notify_cancel()

    def prepare() -> None:
        try:
            result.set_result(files.prepare())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=prepare, name="tagveil-download", daemon=True).start()
    return await asyncio.wrap_future(result)
