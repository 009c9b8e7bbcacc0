"""Work that nothing waits for."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any


class Tasks(set[asyncio.Task[Any]]):
    """Holds each until it ends, since the event loop alone would let it be collected."""

    def start[T](self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self.add(task)
        task.add_done_callback(self.discard)
        return task


def on_own_thread[T](call: Callable[[], T]) -> Future[T]:
    """For a call that may never return. The process does not wait for it when it ends."""
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(call())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return result
