"""Gives a tag one category, or none: by the user's corrections, then the lexicon, then the language model."""

import hashlib
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import batched

import numpy as np

from profiles import vocabulary
from profiles.categoriser import head
from profiles.categoriser.head import LABELS
from profiles.categoriser.lexicon import entries_within, find_entry, lexicon, lexicon_file
from profiles.meaning.embedder import Embedder
from profiles.meaning.head import Array, Head
from profiles.meaning.layout import MODEL_ID, Vectors
from profiles.posts import tag_key
from profiles.spelling import unglue, words_of

RULES_VERSION = 2  # raise it with any change to the code that alters a tag's category
LONGEST_TAG = 200  # characters; the rest of a longer tag is not read
CACHED_TAGS = 20_000
LEAST_CONFIDENCE = 0.3
LEXICON_SAY = 0.2  # how much the known words of an unknown phrase count, against the model's reading
_AT_ONCE = 200  # tags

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
_READABLE = re.compile(r"[^\W\d_]{2}|[\u3400-\u9fff]")  # two letters, or one Chinese character


class Categoriser:
    """Cheap to make: the model is fetched and loaded only when a tag needs it. Threads may share one.

    `corrections` are keyed by `tag_key`.
    """

    def __init__(
        self, embedder: Embedder | None = None, *, corrections: Mapping[str, str | None] | None = None
    ) -> None:
        self.embedder = embedder or Embedder()
        self._corrections = {tag_key(tag): category for tag, category in (corrections or {}).items()}
        self._guesses: dict[str, Array] = {}

    def __call__(
        self, tags: Iterable[str], *, progress: Callable[[int, int], None] | None = None
    ) -> dict[str, str | None]:
        distinct = list(dict.fromkeys(tags))
        categories: dict[str, str | None] = {}
        for some in batched(distinct, _AT_ONCE):
            categories.update(zip(some, map(_likeliest, self.probabilities(some)), strict=True))
            if progress is not None:
                progress(len(categories), len(distinct))
        return categories

    def by_words(self, tags: Iterable[str]) -> dict[str, str | None]:
        """What can be told without the model. A tag that needs it gets no category."""
        listed = {tag: self._listed(tag_key(tag)) for tag in tags}
        return {tag: None if found is None else _likeliest(found) for tag, found in listed.items()}

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self.embedder.embed(texts)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with whatever decides a category: model, lexicon, head, rules and corrections."""
        digest = hashlib.sha256(
            json.dumps([MODEL_ID, RULES_VERSION, self._corrections], sort_keys=True).encode()
        )
        for path in (*map(lexicon_file, LABELS), head.FILE, vocabulary.FILE):
            digest.update(path.read_bytes())
        return digest.hexdigest()[:16]

    def probabilities(self, tags: Sequence[str]) -> list[Array]:
        """For each tag, how likely each of `LABELS` is. Corrections, the lexicon and the rules leave no doubt."""
        keys = list(map(tag_key, tags))
        known = {key: found for key in keys if (found := self._listed(key)) is not None}
        if len(self._guesses) > CACHED_TAGS:
            self._guesses = {}
        guesses = self._guesses
        texts = {key: _text_of(key) for key in keys if key not in known}
        if new := [text for text in dict.fromkeys(texts.values()) if text not in guesses]:
            guesses.update(zip(new, self._guess(new), strict=True))
        return [known[key] if key in known else guesses[texts[key]].copy() for key in keys]

    def _listed(self, key: str) -> Array | None:
        if key in self._corrections:
            return _certain(self._corrections[key])
        words = words_of(key[:LONGEST_TAG])
        if entry := find_entry(words):
            return _certain(lexicon()[entry])
        joined = "".join(words)
        if _DATE.fullmatch(joined) or not _READABLE.search(joined) or _FILING.match(key):
            return _certain(None)
        return None

    def _guess(self, texts: list[str]) -> list[Array]:
        # Splitting rescues "jazzguitar" and ruins "manslaughter", so both readings count.
        splits = [
            " ".join(part for word in text.split() for part in unglue(word, word_costs())) for text in texts
        ]
        readings = list(dict.fromkeys([*texts, *splits]))
        chances = dict(zip(readings, self._head.chances(self.embed(readings)), strict=True))
        guesses = []
        for text, split in zip(texts, splits, strict=True):
            guess = (chances[text] + chances[split]) / 2
            entries = [entry for entry in entries_within(words_of(text)) if lexicon()[entry]]
            if entries:
                guess += LEXICON_SAY * (
                    np.mean([_certain(lexicon()[entry]) for entry in entries], axis=0) - guess
                )
            guesses.append(guess)
        return guesses

    @cached_property
    def _head(self) -> Head:
        return Head.load(head.FILE)


@cache
def word_costs() -> dict[str, float]:
    """The words that a run-together tag may be split into, and how surprising each is."""
    listed = {word for tag in lexicon() for word in words_of(tag) if word.isalpha() and len(word) > 2}
    return dict.fromkeys(listed, math.log(20_000)) | dict(vocabulary.common_costs())


def _text_of(key: str) -> str:
    """The tag's words with their accents and vowel signs, which the model needs outside English."""
    key = key[:LONGEST_TAG]
    return " ".join(words_of(key) if key.isascii() else re.sub(r"[\x00-/:-@\[-`{-~]", " ", key).split())


def _likeliest(probabilities: Array) -> str | None:
    return LABELS[probabilities.argmax()] if probabilities.max() >= LEAST_CONFIDENCE else None


def _certain(category: str | None) -> Array:
    return np.array([label == category for label in LABELS], dtype=np.float32)
