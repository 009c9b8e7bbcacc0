"""Keeps vectors between runs of the scripts beside this one, since embedding is nearly all of their time."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from profiles.meaning.embedder import Embedder
from profiles.meaning.layout import DIMENSIONS, Vectors

_AT_ONCE = 1000


class CachedEmbedder(Embedder):
    """Several processes may share one file."""

    def __init__(self, cache: Path | str | None) -> None:
        super().__init__()
        self._sql = sqlite3.connect(cache or ":memory:", timeout=120, check_same_thread=False)
        self._sql.execute("PRAGMA journal_mode = WAL")
        self._sql.execute("PRAGMA synchronous = OFF")
        self._sql.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")

    def embed(self, texts: Sequence[str]) -> Vectors:
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        for start in range(0, len(texts), _AT_ONCE):
            some = list(texts[start : start + _AT_ONCE])
            query = f"SELECT text, vector FROM vectors WHERE text IN ({','.join('?' * len(some))})"
            known = dict(self._sql.execute(query, some).fetchall())
            if new := [text for text in dict.fromkeys(some) if text not in known]:
                made = dict(zip(new, map(np.ndarray.tobytes, super().embed(new)), strict=True))
                with self._sql:
                    self._sql.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", made.items())
                known |= made
            vectors[start : start + len(some)] = [np.frombuffer(known[text], np.float32) for text in some]
        return vectors
