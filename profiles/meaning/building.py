"""Turns the published weights into an 8-bit ONNX graph and a table of tokens, a quarter of their size.

Run as a program, so that its libraries and its memory go when it ends.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from profiles.meaning.layout import DIMENSIONS, GRAPH, MOST_TOKENS, TABLE, TABLE_ROW

_LAYERS = _HEADS = 12
_EPSILON = 1e-12
_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own fused operators
_ROWS_AT_ONCE = 4096
# With all eight bits, sums overflow on processors that lack VNNI, and vectors come out far from the original.
_LARGEST_WEIGHT = 63


class _Weights:
    """A safetensors file, read a piece at a time. Its own library maps all 470 MB into memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            self._header = json.loads(file.read(length))
        self._start = 8 + length

    def length(self, name: str) -> int:
        return int(self._header[name]["shape"][0])

    def read(self, name: str, first: int = 0, most: int = sys.maxsize) -> NDArray[np.float32]:
        rows, *others = self._header[name]["shape"]
        width = int(np.prod(others))
        offset = self._start + self._header[name]["data_offsets"][0] + 4 * first * width
        count = min(most, rows - first) * width
        return np.fromfile(self._path, "<f4", count, offset=offset).reshape(-1, *others)


class _Graph:
    """BERT, for a batch of texts of one length, whose tokens have been looked up already."""

    def __init__(self, weights: _Weights) -> None:
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def serialised(self) -> bytes:
        positions = self._weights.read("embeddings.position_embeddings.weight", most=MOST_TOKENS)
        positions += self._weights.read("embeddings.token_type_embeddings.weight")[0]
        length = self._op("Shape", "tokens", start=1, end=2)
        placed = self._op("Add", "tokens", self._op("Slice", positions, np.array([0], np.int64), length))
        state = self._op("LayerNormalization", placed, *self._pair("embeddings.LayerNorm"), epsilon=_EPSILON)
        for layer in range(_LAYERS):
            state = self._layer(state, f"encoder.layer.{layer}")
        graph = helper.make_graph(
            self._nodes,
            "minilm",
            [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, ["texts", "length", DIMENSIONS])],
            [helper.make_tensor_value_info(state, TensorProto.FLOAT, ["texts", "length", DIMENSIONS])],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())

    def _layer(self, state: str, name: str) -> str:
        rounded = self._round(state)
        parts = [self._dense(rounded, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self._op("MultiHeadAttention", *parts, num_heads=_HEADS, domain=_RUNTIME)
        state = self._output(attended, state, f"{name}.attention.output")
        wide = self._dense(self._round(state), f"{name}.intermediate.dense")
        return self._output(self._op("Gelu", wide, domain=_RUNTIME), state, f"{name}.output")

    def _output(self, values: str, skipped: str, name: str) -> str:
        dense = self._dense(self._round(values), f"{name}.dense")
        norm = self._pair(f"{name}.LayerNorm")
        return self._op("SkipLayerNormalization", dense, skipped, *norm, epsilon=_EPSILON, domain=_RUNTIME)

    def _round(self, values: str) -> tuple[str, str]:
        """Each token gets its own scale. With one for the batch, a vector would depend on its neighbours."""
        scale = self._op("ReduceMax", self._op("Abs", values), axes=[-1])
        unit = self._op("Div", values, scale)
        return self._op("QuantizeLinear", unit, np.float32(1 / 127), np.uint8(128)), scale

    def _dense(self, rounded: tuple[str, str], name: str) -> str:
        (values, scale), (matrix, bias) = rounded, self._pair(name)
        steps = np.abs(matrix).max(axis=1) / _LARGEST_WEIGHT
        small = np.round(matrix.T / steps).astype(np.int8)
        inputs = (values, small, np.float32(1 / 127), steps, np.uint8(128))
        product = self._op("MatMulIntegerToFloat", *inputs, domain=_RUNTIME)
        return self._op("Add", self._op("Mul", product, scale), bias)

    def _pair(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self._weights.read(f"{name}.weight"), self._weights.read(f"{name}.bias")

    def _op(self, kind: str, *inputs: object, **attributes: Any) -> str:
        """Add a node, and name its output. An input is another node's output, or a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: object) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def _write_table(weights: _Weights, path: Path) -> None:
    name = "embeddings.word_embeddings.weight"
    with path.open("wb") as file:
        for first in range(0, weights.length(name), _ROWS_AT_ONCE):
            vectors = weights.read(name, first, _ROWS_AT_ONCE)
            rows = np.empty(len(vectors), TABLE_ROW)
            rows["step"] = np.abs(vectors).max(axis=1).clip(min=1e-9) / 127
            rows["values"] = np.round(vectors / rows["step"][:, None])
            file.write(rows.tobytes())


def build(published: Path, folder: Path) -> None:
    weights = _Weights(published)
    _write_table(weights, folder / TABLE)
    (folder / GRAPH).write_bytes(_Graph(weights).serialised())


if __name__ == "__main__":
    build(*map(Path, sys.argv[1:]))
