"""Notices edits to config.toml, through the system's file events, so that waiting costs no CPU."""

import asyncio
import os
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from proxy.engine.engine import Engine

_SETTLE_SECONDS = 0.2  # an editor may write the file in several steps
_CHANGES = [events.FileModifiedEvent, events.FileCreatedEvent, events.FileMovedEvent, events.FileDeletedEvent]


async def watch_config(engine: Engine) -> None:
    loop, changed, config = asyncio.get_running_loop(), asyncio.Event(), engine.services.home.config
    paths = {config, config.resolve()}

    class Handler(events.FileSystemEventHandler):
        def on_any_event(self, event: events.FileSystemEvent) -> None:
            if any(Path(os.fsdecode(path)) in paths for path in (event.src_path, event.dest_path)):
                loop.call_soon_threadsafe(changed.set)

    observer = Observer()
    for folder in {path.parent for path in paths}:
        observer.schedule(Handler(), str(folder), event_filter=_CHANGES)
    try:
        observer.start()
    except OSError:
        engine.services.problems.report(
            "watching",
            "The system cannot watch any more files, so edits to config.toml apply at your next command.",
        )
        return
    try:
        while True:
            await engine.follow_config()
            await changed.wait()
            while changed.is_set():
                changed.clear()
                await asyncio.sleep(_SETTLE_SECONDS)
    finally:
        observer.stop()
