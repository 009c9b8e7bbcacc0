"""Runs the model in a child that ends when it is idle, which is the only way to get its memory back."""

import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from profiles.errors import TagveilError
from profiles.meaning.embedder import Embedder
from profiles.meaning.files import ModelFiles
from profiles.meaning.layout import Vectors
from profiles.meaning.runtime import Runtime
from profiles.meaning.sources import NoModelError

IDLE_SECONDS = 15.0


class ModelProcess(Embedder):
    """It never waits for a download: until its files are ready, `embed` raises `NoModelError`."""

    def __init__(self, files: ModelFiles | None = None) -> None:
        super().__init__(files)
        self.kept_by: list[Callable[[], bool]] = []  # while any says yes, an idle child stays
        self._child: subprocess.Popen[bytes] | None = None
        self._timer: threading.Timer | None = None

    def _run(self, texts: Sequence[str]) -> Vectors:
        if not self.files.ready():
            raise NoModelError(self.files.state().text)
        with self._lock:
            if self._timer:
                self._timer.cancel()
            child = self._child = self._child or subprocess.Popen(
                # -P keeps the working folder off its path.
                [sys.executable, "-P", "-m", __name__, str(self.files.folder)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # it ends with its input, and not at Ctrl-C in the middle of a save
            )
            assert child.stdin
            assert child.stdout
            try:
                pickle.dump(list(texts), child.stdin)
                child.stdin.flush()
                vectors: Vectors = pickle.load(child.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                self._rest()
                raise TagveilError(
                    "The language model stopped. Check the free memory; if it happens again, restart Tagveil."
                ) from None
            self._rest_later()
            return vectors

    def _rest_later(self) -> None:
        self._timer = threading.Timer(IDLE_SECONDS, self._rest_unless_kept)
        self._timer.daemon = True
        self._timer.start()

    def _rest_unless_kept(self) -> None:
        with self._lock:
            if threading.current_thread() is not self._timer:
                return  # it was used while this waited for the lock
            if any(wants() for wants in list(self.kept_by)):
                self._rest_later()
            else:
                self._rest()

    def _rest(self) -> None:
        with self._lock:
            child, self._child = self._child, None
            if child:
                child.communicate()


def _serve(folder: Path) -> None:
    runtime = Runtime(folder)
    with suppress(EOFError):
        while True:
            pickle.dump(runtime.embed(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
