"""Runs the model in a child that ends when it is idle, which is the only way to get its 80 MB back."""

import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from profiles.categoriser.embedding import DIMENSIONS, Embedder
from profiles.errors import TagveilError

IDLE_SECONDS = 15.0


class ModelProcess(Embedder):
    _child: subprocess.Popen[bytes] | None = None
    _timer: threading.Timer | None = None

    def vocabulary(self) -> dict[str, int]:
        tokens: dict[str, int] = self._ask("vocabulary")
        return tokens

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._ask("embed", list(texts)) if texts else np.empty((0, DIMENSIONS), np.float32)

    def _ask(self, method: str, *arguments: object) -> Any:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            files = self.files()
            child = self._child = self._child or subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],  # -P keeps the working folder off its path
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # it ends with its input, and not at Ctrl-C in the middle of a save
            )
            assert child.stdin
            assert child.stdout
            try:
                pickle.dump((files, method, arguments), child.stdin)
                child.stdin.flush()
                answer = pickle.load(child.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                self._rest()
                raise TagveilError(
                    "The language model stopped. Check the free memory; if it happens again, restart Tagveil."
                ) from None
            self._timer = threading.Timer(IDLE_SECONDS, self._rest)
            self._timer.daemon = True
            self._timer.start()
            return answer

    def _rest(self) -> None:
        with self._lock:
            child, self._child = self._child, None
            if child:
                child.communicate()


def _serve() -> None:
    embedder = Embedder()
    with suppress(EOFError):
        while True:
            embedder._files, method, arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(getattr(embedder, method)(*arguments), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
