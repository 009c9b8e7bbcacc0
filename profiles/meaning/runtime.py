"""Runs the built model."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from profiles.meaning.layout import DIMENSIONS, GRAPH, MOST_TOKENS, TABLE, TABLE_ROW, TOKENISER, Vectors

_LONGEST_TEXT = 1000  # characters
_BATCH_TOKENS = 256
_TEXTS_FOR_A_THREAD = 8
_MOST_THREADS = 4
_OPENING, _CLOSING, _UNKNOWN = 0, 2, 3  # the model's own ids. Any other is sentencepiece's, plus 1


class Runtime:
    """Threads may share one. It keeps no threads of its own, so nothing spins while it is idle."""

    def __init__(self, folder: Path) -> None:
        # ONNX Runtime reports to its maker by default. Only the variable stops its first event; Windows
        # builds heed only the call.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from sentencepiece import SentencePieceProcessor

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 3
        providers = ["CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(str(folder / GRAPH), options, providers=providers)
        self._tokeniser = SentencePieceProcessor(model_proto=(folder / TOKENISER).read_bytes())
        self._table = folder / TABLE

    def embed(self, texts: Sequence[str]) -> Vectors:
        ids = list(map(self._ids, texts))
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)

        def run(rows: list[int]) -> None:
            (states,) = self._session.run(None, {"tokens": self._look_up([ids[row] for row in rows])})
            means = states.mean(axis=1)
            vectors[rows] = means / np.linalg.norm(means, axis=1, keepdims=True)

        threads = min(_cores(), _MOST_THREADS, len(texts) // _TEXTS_FOR_A_THREAD)
        if threads < 2:
            for rows in _batches(ids):
                run(rows)
        else:
            with ThreadPoolExecutor(threads, "tagveil-model") as pool:
                list(pool.map(run, _batches(ids)))
        return vectors

    def _ids(self, text: str) -> list[int]:
        # A lone surrogate, as an undecodable command-line argument gives, would stop the tokeniser.
        pieces = self._tokeniser.encode(text[:_LONGEST_TEXT].encode(errors="ignore").decode())
        return [
            _OPENING,
            *(piece + 1 if piece else _UNKNOWN for piece in pieces[: MOST_TOKENS - 2]),
            _CLOSING,
        ]

    def _look_up(self, texts: list[list[int]]) -> Vectors:
        """Rows are read as they are needed. Mapped, the table would soon add its 97 MB to the process."""
        wanted, places = np.unique(texts, return_inverse=True)
        found = bytearray()
        with self._table.open("rb", buffering=0) as table:
            for token in wanted.tolist():
                table.seek(token * TABLE_ROW.itemsize)
                found += table.read(TABLE_ROW.itemsize)
        rows = np.frombuffer(found, TABLE_ROW)
        vectors: Vectors = rows["values"] * rows["step"][:, None]
        return vectors[places].reshape(len(texts), -1, DIMENSIONS)


def _batches(ids: list[list[int]]) -> Iterator[list[int]]:
    """The rows of texts of one length go together, so that none needs padding. The longest come first."""
    by_length = defaultdict(list)
    for row, text in enumerate(ids):
        by_length[len(text)].append(row)
    for length, rows in sorted(by_length.items(), reverse=True):
        most = _BATCH_TOKENS // length
        for start in range(0, len(rows), most):
            yield rows[start : start + most]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
