"""Fetches the language model in the background, so that the proxy starts at once without it."""

import asyncio
import itertools

from profiles.meaning.sources import NoModelError
from proxy.background import on_own_thread
from proxy.live.services import Services
from proxy.pause import growing_pause

_TOPIC = "model"
_LONGEST_PAUSE = 900


async def fetch(services: Services) -> None:
    """Return once the model is there, and the tags that were stored without it have their categories."""
    for failures in itertools.count(1):
        try:
            await asyncio.wrap_future(on_own_thread(services.embedder.files.prepare))  # it can resume
            break
        except NoModelError as error:
            services.problems.report(_TOPIC, error)
            await asyncio.sleep(growing_pause(failures, services.limits.retry_seconds, _LONGEST_PAUSE))
    services.problems.clear(_TOPIC)
    # The slow part keeps off the thread that records saves. The second pass takes those made meanwhile.
    await asyncio.to_thread(services.tagging.read_ahead)
    await services.in_order(services.tagging.follow_upgrade)
