"""Keeps a proxy running for as long as the browser needs one."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Self

from profiles.errors import TagveilError
from proxy.config.home import Home, Ports
from tagveil.terminal import warn

_MOST_STARTS = 4  # within _SECONDS; a proxy that dies this often needs its user
_SECONDS = 300


@contextmanager
def child(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class KeptProxy(ExitStack):
    """One that we start, we restart. One that was already running is its owner's to restart."""

    def __init__(self, home: Home) -> None:
        super().__init__()
        self._home = home
        self._process: subprocess.Popen[bytes] | None = None
        self._starts: list[float] = []
        self._was_up = True

    def __enter__(self) -> Self:
        if not self._home.running():
            warn(
                "Starting the proxy. It stops when you close the browser; `tagveil service install` keeps it "
                "running."
            )
            with ExitStack() as unless_started:
                unless_started.push(self)
                if not self._start():
                    raise TagveilError(
                        "The proxy did not start, for the reason above. Put that right and try again."
                    )
                unless_started.pop_all()
        return self

    def _start(self) -> bool:
        self._starts = [each for each in self._starts if time.monotonic() - each < _SECONDS]
        self._starts.append(time.monotonic())
        process = self.enter_context(child([sys.executable, "-P", "-m", "tagveil", "run"]))
        while process.poll() is None and not self._home.running():
            time.sleep(0.1)
        self._process = process if process.poll() is None else None
        return bool(self._home.running())

    def check(self) -> Ports | None:
        """Its ports, after a restart if need be. The user is told of each change."""
        if self._process and (status := self._process.poll()) is not None:
            self._process = None
            if len(self._starts) < _MOST_STARTS or time.monotonic() - self._starts[0] > _SECONDS:
                warn(f"The proxy stopped with status {status}. Starting it again.")
                self._start()
        ports = self._home.running()
        if ports and not self._was_up:
            warn("The proxy is back.")
        elif self._was_up and not ports:
            warn("The proxy has stopped, so the browser can load nothing. Start it again with `tagveil run`.")
        self._was_up = bool(ports)
        return ports
