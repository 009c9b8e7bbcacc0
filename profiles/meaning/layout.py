"""What the built model's folder holds, and the shape of its vectors."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

# Names the folder, and belongs with any stored vector. Change it with whatever changes a text's vector.
MODEL_ID = "multilingual-minilm-e8f8c211-1"
DIMENSIONS = 384
MOST_TOKENS = 128  # as in the model's training

GRAPH, TABLE, TOKENISER = "graph.onnx", "tokens.bin", "sentencepiece.model"
TABLE_ROW = np.dtype([("step", "<f4"), ("values", "i1", DIMENSIONS)])

type Vectors = NDArray[np.float32]
type Embed = Callable[[Sequence[str]], Vectors]
"""Gives one unit vector a text, so that a dot product measures how alike two texts are."""
