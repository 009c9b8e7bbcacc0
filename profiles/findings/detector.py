"""Reads one bookmark and gives the signs in it."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from profiles import vocabulary
from profiles.findings.gist import LONGEST_TEXT, VECTOR_VERSION, text_of
from profiles.findings.lexicon import FOLDER, count_words, lexicon, words_in
from profiles.findings.meaning import LABELS, SUBJECTS, chances_of
from profiles.findings.places import place_signs
from profiles.findings.signs import Sign, combined
from profiles.findings.topics import Topic, label
from profiles.findings.words import LONGEST_NOTES, Reading, notes_signs
from profiles.meaning.layout import Embed, Vectors
from profiles.post_text import pieces
from profiles.posts import Post

RULES_VERSION = 9  # raise it with any change to the code that alters a bookmark's signs

# The chance that the model gives a topic, at which it overrules a doubtful word, bears out a weak one, or
# makes a finding alone.
UNLIKELY = 0.02
FAINT, SUPPORTING, SUPPORTING_IF_SHORT = 0.1, 0.35, 0.5
SENTENCE = 10  # words
# By the number of words. The model takes many a bare name, and much jargon, for something else.
CONVINCING = {0: 0.85, 3: 0.75, 7: 0.6, 12: 0.4}

AGAINST_TAGS = 3  # a power
# The chance of any sensitive or grim subject at which a page is no decoy.
DOUBT, DOUBT_WITH_WORD = 0.03, 0.012
LEAST_WORDS = 4  # with fewer, a page could be about anything

type Chances = dict[str, float]  # of each of `LABELS`


class _Part(NamedTuple):
    reading: Reading
    text: str  # for the model; empty where its reading would not count


class Detector:
    """Cheap to make, and threads may share one. Give it only the tags that the audience can see."""

    def __init__(self, embed: Embed, watch_words: Iterable[str] = ()) -> None:
        self._embed = embed
        self._watched = sorted({" ".join(words_in(word)) for word in watch_words} - {""})

    def signs(self, post: Post, from_notes: Iterable[Sign] = (), vector: Vectors | None = None) -> list[Sign]:
        """Depends on this post alone. Given the `vector` of its `text_of`, a bookmark needs no model.

        For a post whose notes are no longer at hand, `from_notes` is what `signs_in_notes` gave for them.
        """
        known = {} if vector is None else {text_of(post): vector}
        return self._read([post], known, from_notes)[0]

    def signs_of_many(self, posts: Sequence[Post]) -> list[list[Sign]]:
        """As `signs`, but faster."""
        return self._read(posts, {}, ())

    def signs_in_words(self, post: Post, from_notes: Iterable[Sign] = ()) -> list[Sign]:
        """What can be told without the model."""
        parts = _parts(post)
        return _subject_signs(parts, {}) + self._other_signs(post, parts[0].reading, from_notes)

    def signs_in_notes(self, notes: str) -> list[Sign]:
        """Needs no model, and quotes nothing."""
        return notes_signs(notes, self._watched)

    def doubts(self, post: Post) -> str | None:
        """Why the page might be sensitive or grim, on the slightest evidence, or None. For choosing decoys."""
        reading = Reading(post)
        for sign in [*reading.private_signs(self._watched), *self.signs_in_notes(post.notes)]:
            if sign.topic == "watch-words":
                return sign.why
        in_notes = lexicon().matches(words_in(post.notes[:LONGEST_NOTES]))
        doubtful = [
            (word, entry)
            for word, entry in [*((word, entry) for _, word, entry in reading.matches), *in_notes]
            if entry.topic or entry.grade == "grim"
        ]
        for word, entry in doubtful:
            if entry.grade in ("sure", "likely") and entry.counts_in(reading.languages):
                return f"“{word}” points to {entry.topic}"
        if known := lexicon().host(reading.address.host):
            return f"{known[0]} points to {known[1]}"
        text = f"{text_of(post)} {post.notes[:LONGEST_TEXT]}".strip()
        if count_words(text) + len(reading.tags) < LEAST_WORDS and not reading.technical:
            return "it says too little to judge"
        chance = self._chances([text], {})[text]
        worst = max((*SUBJECTS, "grim"), key=chance.__getitem__)
        if 1 - chance["harmless"] - chance["technical"] > (DOUBT_WITH_WORD if doubtful else DOUBT):
            return f"it may be about {'crime or violence' if worst == 'grim' else worst}"
        return None

    def _read(
        self, posts: Sequence[Post], known: Mapping[str, Vectors], from_notes: Iterable[Sign]
    ) -> list[list[Sign]]:
        split = list(map(_parts, posts))
        chances = self._chances([part.text for parts in split for part in parts if part.text], known)
        return [
            _subject_signs(parts, chances) + self._other_signs(post, parts[0].reading, from_notes)
            for post, parts in zip(posts, split, strict=True)
        ]

    def _chances(self, texts: list[str], known: Mapping[str, Vectors]) -> dict[str, Chances]:
        if not texts:
            return {}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        vectors = {**known, **dict(zip(new, self._embed(new) if new else (), strict=True))}
        rows = chances_of(np.array(list(vectors.values()))).tolist()
        return {text: dict(zip(LABELS, row, strict=True)) for text, row in zip(vectors, rows, strict=True)}

    def _other_signs(self, post: Post, reading: Reading, from_notes: Iterable[Sign]) -> list[Sign]:
        noted = self.signs_in_notes(post.notes) if post.notes else from_notes
        return [*reading.private_signs(self._watched), *place_signs(reading), *noted]

    @cached_property
    def fingerprint(self) -> str:
        """Changes with whatever decides a sign: model, lexicon, head, rules and watch-words."""
        digest = hashlib.sha256(json.dumps([RULES_VERSION, VECTOR_VERSION, self._watched]).encode())
        for path in (*sorted(FOLDER.iterdir()), vocabulary.FILE):
            digest.update(path.read_bytes())
        return digest.hexdigest()[:16]


def _parts(post: Post) -> list[_Part]:
    """The whole, and for a long post each piece too, or one telling sentence would drown in the rest."""
    whole = _part(post)
    split = pieces(whole.reading.title, LONGEST_TEXT)
    return [whole, *(_part(replace(post, title=piece)) for piece in split)] if len(split) > 1 else [whole]


def _part(post: Post) -> _Part:
    reading, text = Reading(post), text_of(post)
    # In writing about computers the model only bears out a word, so without one it need not run.
    idle = reading.technical and not any(entry.topic for _, _, entry in reading.matches)
    readable = sum(map(str.isalpha, text)) >= (4 if text.isascii() else 2)
    return _Part(reading, text if readable and not idle and not reading.fiction else "")


def _subject_signs(parts: list[_Part], chances: Mapping[str, Chances]) -> list[Sign]:
    """For each topic, the signs of the part that tells most."""
    best: dict[Topic, list[Sign]] = {}
    for reading, text in parts:
        if chance := chances.get(text):
            least = max(UNLIKELY, chance["technical"])  # writing about computers borrows many words
            unlikely = [topic for topic in SUBJECTS if chance[topic] < least]
            signs = reading.subject_signs(unlikely=unlikely) + _meaning_signs(reading, chance)
        else:
            signs = reading.subject_signs()
        for topic in dict.fromkeys(sign.topic for sign in signs):
            own = [sign for sign in signs if sign.topic == topic]
            best[topic] = max(best.get(topic, []), own, key=_strength)
    return [sign for signs in best.values() for sign in signs]


def _strength(signs: list[Sign]) -> float:
    return combined(sign.strength for sign in signs)


def _meaning_signs(reading: Reading, chance: Chances) -> list[Sign]:
    where = "title" if reading.title.strip() else "address"
    return [
        Sign(topic, strength, f"its {where} reads as being about {label(topic).lower()}")
        for topic in SUBJECTS
        if (strength := _meaning_strength(reading, topic, chance[topic]))
    ]


def _meaning_strength(reading: Reading, topic: Topic, chance: float) -> float:
    # Tags say what the user took the page to be about, so the model must be surer to go against them.
    if reading.tags and not any(
        passage.tag and entry.topic == topic for passage, _, entry in reading.matches
    ):
        chance **= AGAINST_TAGS
    convinced = chance >= min(least for words, least in CONVINCING.items() if reading.length >= words)
    if reading.look_alike or reading.ambiguous or chance < FAINT:
        return 0
    if reading.technical:
        return 0.35 if convinced else 0
    if convinced:
        return 0.55
    return 0.35 if chance >= (SUPPORTING if reading.length >= SENTENCE else SUPPORTING_IF_SHORT) else 0.15
