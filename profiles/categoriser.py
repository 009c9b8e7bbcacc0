"""Gives a tag one category, or none: by the user's corrections, then the lexicon, then MiniLM."""

import hashlib
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from profiles import head, spelling
from profiles.embedding import Embedder
from profiles.head import LABELS, Head
from profiles.lexicon import lexicon, lexicon_file
from profiles.posts import tag_key
from profiles.spelling import compact, unglue, words_of

LONGEST_TAG = 200  # characters
CACHED_TAGS = 20_000
LEAST_CONFIDENCE = 0.25

# Tags that file a bookmark (who sent it, what to do with it, where it lives) and name no topic.
_FILING = re.compile(
    r"@|https?://|via[\W_]|(?:for|from|by|system|source|src|status|user|author|date|imported|geo|filetype):"
)


class Categoriser:
    """Cheap to make: the model is found, or downloaded, and loaded only when a tag needs it.

    `corrections` are keyed by `tag_key`. `notify` is given a line for the user before a download.
    """

    def __init__(
        self,
        *,
        model_dir: Path | None = None,
        corrections: Mapping[str, str | None] | None = None,
        notify: Callable[[str], None] | None = None,
    ) -> None:
        self._corrections = {tag_key(tag): category for tag, category in (corrections or {}).items()}
        self._embedder = Embedder(model_dir, notify)
        self._cached_guess = lru_cache(CACHED_TAGS)(self._guess)

    def __call__(
        self, tags: Iterable[str], *, progress: Callable[[int, int], None] | None = None
    ) -> dict[str, str | None]:
        categories: dict[str, str | None] = dict.fromkeys(tags)
        for done, tag in enumerate(categories, start=1):
            categories[tag] = self._categorise(tag_key(tag))
            if progress is not None and (done % 100 == 0 or done == len(categories)):
                progress(done, len(categories))
        return categories

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector a text, so that a dot product measures how alike two texts are."""
        return self._embedder.embed(texts)

    def ensure_model(self) -> None:
        """Check the model's files, downloading them if need be, without loading them."""
        self._embedder.files()

    @cached_property
    def fingerprint(self) -> str:
        """Changes with whatever decides a category: lexicon, head, rules and corrections."""
        digest = hashlib.sha256(json.dumps(self._corrections, sort_keys=True).encode())
        for path in (*map(lexicon_file, LABELS), head.FILE, Path(__file__), Path(spelling.__file__)):
            digest.update(path.read_bytes())
        return digest.hexdigest()[:16]

    def phrase(self, tag: str) -> str:
        """The tag as the model reads it: plain words, with run-together ones taken apart."""
        return " ".join(part for word in words_of(tag) for part in unglue(word, self._word_costs))

    def _categorise(self, key: str) -> str | None:
        if key in self._corrections:
            return self._corrections[key]
        if len(key) > LONGEST_TAG:
            return None
        word, known = compact(key), _compact_lexicon()
        if word in known:
            return known[word]
        # Numbers and dates have no topic, and the model reads only the Latin alphabet.
        if _FILING.match(key) or not re.search("[a-z]{2}", word):
            return None
        return self._cached_guess(self.phrase(key))

    def _guess(self, phrase: str) -> str | None:
        probabilities = self._head.probabilities(self.embed([phrase])[0])
        return LABELS[probabilities.argmax()] if probabilities.max() >= LEAST_CONFIDENCE else None

    @cached_property
    def _head(self) -> Head:
        return Head.load()

    @cached_property
    def _word_costs(self) -> dict[str, float]:
        """By Zipf's law, the logarithm of a word's rank says how surprising it is."""
        ranks = {word: 20_000 for tag in lexicon() for word in words_of(tag)} | self._embedder.vocabulary()
        return {word: math.log(rank) for word, rank in ranks.items() if len(word) > 2 and word.isalnum()}


@cache
def _compact_lexicon() -> dict[str, str | None]:
    return {compact(tag): category for tag, category in lexicon().items()}
