"""The model's vectors for titles and tags."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from profiles.meaning.layout import Embed
from profiles.spelling import words_of

_MOST_CACHED = 10_000


class Meanings:
    """Embeddings, worked out only for the texts that come up, and once each."""

    def __init__(self, embed: Embed) -> None:
        self._embed = embed
        self._known: dict[str, NDArray[np.float32]] = {}

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if len(self._known) > _MOST_CACHED:
            self._known = {}
        known = self._known
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self._embed(new), strict=True))
        return np.array([known[text] for text in texts])

    def fits(self, title: str, tags: Iterable[str]) -> list[float]:
        """How close each tag is to the title."""
        vectors = self([title, *(" ".join(words_of(tag)) for tag in tags)])
        return [round(fit, 3) for fit in (vectors[1:] @ vectors[0]).tolist()]
