"""Reads RSS and Atom feeds. The caller does the fetching.

A stranger's feed may be made to hang a parser or to fill the memory, so the parsing is done in a child process,
under limits. The child ends when it is idle.
"""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass

from profiles.errors import TagveilError
from profiles.posts import Post

LARGEST_FEED_BYTES = 5_000_000
LONGEST_SECONDS = 20.0
IDLE_SECONDS = 10.0


@dataclass(frozen=True, slots=True)
class Contents:
    site: str  # the address that the feed gives for its own site, if any
    entries: list[tuple[Post, str | None]]  # those with a link, each with its author. A summary is its notes


def read_feed(data: bytes, address: str = "") -> Contents:
    """Relative links start from the feed's own site or, if it names none, from `address`."""
    if len(data) > LARGEST_FEED_BYTES:
        raise TagveilError(f"The feed is over {LARGEST_FEED_BYTES // 10**6} MB. Use a shorter feed.")
    answer = json.loads(_WORKER.ask(data, address))
    if isinstance(answer, str):
        raise TagveilError(answer)
    entries = [
        (Post(url, title, tuple(tags), notes, saved_at=time), author)
        for url, title, tags, notes, time, author in answer["entries"]
    ]
    return Contents(answer["site"], entries)


def read_entries(data: bytes) -> list[tuple[Post, str | None]]:
    return read_feed(data).entries


class _Worker:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._child: subprocess.Popen[bytes] | None = None
        self._idle: threading.Timer | None = None

    def ask(self, data: bytes, address: str) -> bytes:
        with self._lock:
            if self._idle:
                self._idle.cancel()
            child = self._child = self._child or subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "forgery.feed_worker",
                ],  # -P keeps the working folder off its path
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            assert child.stdin
            assert child.stdout
            deadline, answer = threading.Timer(LONGEST_SECONDS, child.kill), b""
            deadline.start()
            with suppress(OSError):
                child.stdin.write(json.dumps([len(data), address]).encode() + b"\n" + data)
                child.stdin.flush()
                answer = child.stdout.readline()
            deadline.cancel()
            if not answer.endswith(b"\n"):
                self._end()
                raise TagveilError("The feed takes too much time or memory to read. Use another feed.")
            self._idle = threading.Timer(IDLE_SECONDS, self._end)
            self._idle.daemon = True
            self._idle.start()
            return answer

    def _end(self) -> None:
        with self._lock:
            child, self._child = self._child, None
            if child:
                child.kill()
                child.communicate()


_WORKER = _Worker()
