"""Turns text into vectors, in this process."""

import threading
from collections.abc import Sequence

import numpy as np

from profiles.meaning.files import ModelFiles
from profiles.meaning.layout import DIMENSIONS, Vectors
from profiles.meaning.runtime import Runtime
from profiles.meaning.sources import NoModelError


class Embedder:
    """Cheap to make: the model is fetched and loaded on first use. Threads may share one."""

    def __init__(self, files: ModelFiles | None = None) -> None:
        self.files = files or ModelFiles()
        self._lock = threading.RLock()
        self._runtime: Runtime | None = None
        self._failure: NoModelError | None = None

    def embed(self, texts: Sequence[str]) -> Vectors:
        """An `Embed`. A text's vector depends on that text alone. Many texts at once use several cores."""
        return self._run(texts) if texts else np.empty((0, DIMENSIONS), np.float32)

    def _run(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            if self._failure:  # or each batch of a long job would wait for the network again
                raise self._failure
            try:
                self._runtime = self._runtime or Runtime(self.files.prepare())
            except NoModelError as error:
                self._failure = error
                raise
        return self._runtime.embed(texts)
