"""Reads one bookmark and gives the signs in it."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from profiles.findings.lexicon import FOLDER, lexicon, words_in
from profiles.findings.meaning import LONGEST_TEXT, SUBJECTS, chances
from profiles.findings.places import place_signs
from profiles.findings.signs import Sign
from profiles.findings.topics import Topic, label
from profiles.findings.words import LONGEST_NOTES, Reading, notes_signs
from profiles.posts import Post

RULES_VERSION = 7  # raise it with any change to the code that alters a bookmark's signs

# The chance that the model gives a topic, at which it overrules a doubtful word, bears out a weak one, or
# makes a finding alone.
UNLIKELY = 0.02
FAINT, SUPPORTING = 0.1, 0.35
CONVINCING, CONVINCING_IF_SHORT = 0.7, 0.85
AGAINST_TAGS = 3  # a power
# The chance of any sensitive or grim subject at which a page is no decoy.
DOUBT, DOUBT_WITH_WORD = 0.05, 0.02
LEAST_WORDS = 4  # with fewer, a page could be about anything

type Embed = Callable[[Sequence[str]], NDArray[np.float32]]


class Detector:
    """Cheap to make, and threads may share one. Give it only the tags that the audience can see."""

    def __init__(self, embed: Embed, watch_words: Iterable[str] = ()) -> None:
        self._embed = embed
        self._watched = sorted({" ".join(words_in(word)) for word in watch_words} - {""})

    def signs(self, post: Post, from_notes: Iterable[Sign] = ()) -> list[Sign]:
        """Depends on this post alone, and runs the model at most once.

        For a post whose notes are no longer at hand, `from_notes` is what `signs_in_notes` gave for them.
        """
        reading = Reading(post)
        text = _text_for_model(reading)
        # In writing about computers the model only bears out a word, so without one it need not run.
        idle = reading.technical and not any(entry.topic for _, _, entry in reading.matches)
        if idle or reading.fiction or not reading.in_english(text):
            return reading.subject_signs() + self._other_signs(post, reading, from_notes)
        chance = chances(self._embed([text])[0])
        signs = reading.subject_signs(unlikely=[topic for topic in SUBJECTS if chance[topic] < UNLIKELY])
        return signs + _meaning_signs(reading, chance) + self._other_signs(post, reading, from_notes)

    def signs_in_words(self, post: Post, from_notes: Iterable[Sign] = ()) -> list[Sign]:
        """What can be told without the model."""
        reading = Reading(post)
        return reading.subject_signs() + self._other_signs(post, reading, from_notes)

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
        text = f"{_text_for_model(reading)} {post.notes[:LONGEST_TEXT]}".strip()
        if len(words_in(text)) + len(reading.tags) < LEAST_WORDS and not reading.technical:
            return "it says too little to judge"
        chance = chances(self._embed([text])[0])
        worst = max((*SUBJECTS, "grim"), key=chance.__getitem__)
        if 1 - chance["harmless"] - chance["technical"] > (DOUBT_WITH_WORD if doubtful else DOUBT):
            return f"it may be about {'crime or violence' if worst == 'grim' else worst}"
        return None

    def _other_signs(self, post: Post, reading: Reading, from_notes: Iterable[Sign]) -> list[Sign]:
        noted = self.signs_in_notes(post.notes) if post.notes else from_notes
        return [*reading.private_signs(self._watched), *place_signs(reading), *noted]

    @cached_property
    def fingerprint(self) -> str:
        """Changes with whatever decides a sign: lexicon, head, rules and watch-words."""
        digest = hashlib.sha256(json.dumps([RULES_VERSION, self._watched]).encode())
        for path in sorted(FOLDER.iterdir()):
            digest.update(path.read_bytes())
        return digest.hexdigest()[:16]


def _text_for_model(reading: Reading) -> str:
    """The title or, for want of one, the wordiest part of the address."""
    parts = [passage.words for passage in reading.passages if passage.where == "address"]
    wordiest = max(([word for word in words if word.isalpha()] for words in parts), key=len)
    return (reading.own_title or " ".join(wordiest))[:LONGEST_TEXT]


def _meaning_signs(reading: Reading, chance: dict[str, float]) -> list[Sign]:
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
    # The model takes many a bare name, and much jargon, for something else.
    convinced = chance >= (CONVINCING if len(reading.own_title.split()) > 2 else CONVINCING_IF_SHORT)
    if reading.look_alike or reading.ambiguous or chance < FAINT:
        return 0
    if reading.technical:
        return 0.35 if convinced else 0
    return 0.55 if convinced else 0.35 if chance >= SUPPORTING else 0.15
