"""Gives a tag one category, or none: by the user's corrections, then the lexicon, then MiniLM."""

import hashlib
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from profiles.categoriser import head
from profiles.categoriser.embedding import Embedder
from profiles.categoriser.head import LABELS, Head
from profiles.categoriser.lexicon import entries_within, find_entry, lexicon, lexicon_file
from profiles.posts import tag_key
from profiles.spelling import unglue, words_of

RULES_VERSION = 1  # raise it with any change to the code that alters a tag's category
LONGEST_TAG = 200  # characters; the rest of a longer tag is not read
CACHED_TAGS = 20_000
LEAST_CONFIDENCE = 0.3
LEXICON_SAY = 0.2  # how much the known words of an unknown phrase count, against the model's reading

# Tags that file a bookmark (who sent it, what to do with it, where it lives) and name no topic.
_FILING = re.compile(
    r"@|\w+://|(?:via|imported)[\W_]"
    r"|(?:for|from|by|system|source|src|status|user|author|date|geo|filetype|import):"
)
_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|spring|summer|autumn|fall|winter|week"
)
_DATE = re.compile(rf"(?:\d+(?:st|nd|rd|th)?)?(?:{_MONTH})\d*")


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
        make_embedder: Callable[..., Embedder] = Embedder,
    ) -> None:
        self._corrections = {tag_key(tag): category for tag, category in (corrections or {}).items()}
        self._embedder = make_embedder(model_dir, notify)
        self._cached_guess = lru_cache(CACHED_TAGS)(self._guess)

    def __call__(
        self, tags: Iterable[str], *, progress: Callable[[int, int], None] | None = None
    ) -> dict[str, str | None]:
        categories: dict[str, str | None] = dict.fromkeys(tags)
        for done, tag in enumerate(categories, start=1):
            probabilities = self.probabilities(tag)
            if probabilities.max() >= LEAST_CONFIDENCE:
                categories[tag] = LABELS[probabilities.argmax()]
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
        digest = hashlib.sha256(json.dumps([RULES_VERSION, self._corrections], sort_keys=True).encode())
        for path in (*map(lexicon_file, LABELS), head.FILE):
            digest.update(path.read_bytes())
        return digest.hexdigest()[:16]

    def probabilities(self, tag: str) -> NDArray[np.float32]:
        """How likely each of `LABELS` is. Corrections, the lexicon and the rules leave no doubt."""
        key = tag_key(tag)
        if key in self._corrections:
            return _certain(self._corrections[key])
        words = words_of(key[:LONGEST_TAG])
        if entry := find_entry(words):
            return _certain(lexicon()[entry])
        joined = "".join(words)
        # Numbers have no topic, and the model reads only the Latin alphabet.
        if _DATE.fullmatch(joined) or not re.search("[a-z]{2}", joined) or _FILING.match(key):
            return _certain(None)
        return self._cached_guess(" ".join(words)).copy()

    @cached_property
    def word_costs(self) -> dict[str, float]:
        """The words that a run-together tag may be split into, and how surprising each is (Zipf's law)."""
        listed = {word for tag in lexicon() for word in words_of(tag)}
        ranks = dict.fromkeys(listed, 20_000) | self._embedder.vocabulary()
        # Rare three-letter words would let almost anything be split, into nonsense.
        return {
            word: math.log(rank)
            for word, rank in ranks.items()
            if word.isalpha() and (len(word) > 3 or (len(word) == 3 and (word in listed or rank < 4000)))
        }

    def _guess(self, text: str) -> NDArray[np.float32]:
        # Splitting rescues "jazzguitar" and ruins "manslaughter", so both readings count.
        split = " ".join(part for word in text.split() for part in unglue(word, self.word_costs))
        vectors = self.embed(list(dict.fromkeys((text, split))))
        guess: NDArray[np.float32] = np.mean([self._head.probabilities(row) for row in vectors], axis=0)
        votes = [_certain(lexicon()[entry]) for entry in entries_within(text.split()) if lexicon()[entry]]
        if votes:
            guess += LEXICON_SAY * (np.mean(votes, axis=0) - guess)
        return guess

    @cached_property
    def _head(self) -> Head:
        return Head.load()


def _certain(category: str | None) -> NDArray[np.float32]:
    return np.array([label == category for label in LABELS], dtype=np.float32)
