"""Reads one bookmark and gives the signs in it."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from profiles import vocabulary
from profiles.findings.gist import LONGEST_TEXT, VECTOR_VERSION, text_of
from profiles.findings.lexicon import FOLDER, count_words, lexicon, words_in
from profiles.findings.meaning import LABELS, SUBJECTS, chances_of
from profiles.findings.places import place_signs
from profiles.findings.signs import Sign
from profiles.findings.topics import Topic, label
from profiles.findings.words import LONGEST_NOTES, Reading, notes_signs
from profiles.meaning.layout import Embed, Vectors
from profiles.post_text import pieces
from profiles.posts import Post

RULES_VERSION = 8  # raise it with any change to the code that alters a bookmark's signs

# The chance that the model gives a topic, at which it overrules a doubtful word, bears out a weak one, or
# makes a finding alone.
UNLIKELY = 0.02
FAINT, SUPPORTING = 0.1, 0.35
# By the number of words. The model takes many a bare name, and much jargon, for something else.
CONVINCING = {0: 0.85, 3: 0.75, 7: 0.6, 12: 0.4}
AGAINST_TAGS = 3  # a power
# The chance of any sensitive or grim subject at which a page is no decoy.
DOUBT, DOUBT_WITH_WORD = 0.03, 0.012
LEAST_WORDS = 4  # with fewer, a page could be about anything


class Detector:
    """Cheap to make, and threads may share one. Give it only the tags that the audience can see."""

    def __init__(self, embed: Embed, watch_words: Iterable[str] = ()) -> None:
        self._embed = embed
        self._watched = sorted({" ".join(words_in(word)) for word in watch_words} - {""})

    def signs(self, post: Post, from_notes: Iterable[Sign] = (), vector: Vectors | None = None) -> list[Sign]:
        """Depends on this post alone. Given the `vector` of its `text_of`, a bookmark needs no model.

        For a post whose notes are no longer at hand, `from_notes` is what `signs_in_notes` gave for them.
        """
        reading = Reading(post)
        texts = _texts_for_model(post, reading)
        known = {} if vector is None else {text_of(post): vector}
        chance = self._chances([texts], known)[0]
        return _subject_signs(reading, chance) + self._other_signs(post, reading, from_notes)

    def signs_of_many(self, posts: Sequence[Post]) -> list[list[Sign]]:
        """As `signs`, but faster."""
        readings = list(map(Reading, posts))
        chances = self._chances(list(map(_texts_for_model, posts, readings)), {})
        return [
            _subject_signs(reading, chance) + self._other_signs(post, reading, ())
            for post, reading, chance in zip(posts, readings, chances, strict=True)
        ]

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
        text = f"{text_of(post)} {post.notes[:LONGEST_TEXT]}".strip()
        if count_words(text) + len(reading.tags) < LEAST_WORDS and not reading.technical:
            return "it says too little to judge"
        chance = self._chances([[text]], {})[0]
        worst = max((*SUBJECTS, "grim"), key=chance.__getitem__)
        if 1 - chance["harmless"] - chance["technical"] > (DOUBT_WITH_WORD if doubtful else DOUBT):
            return f"it may be about {'crime or violence' if worst == 'grim' else worst}"
        return None

    def _chances(self, groups: list[list[str]], known: Mapping[str, Vectors]) -> list[dict[str, float]]:
        """For each group of texts, the best chance that any of them gives each label. None gives nothing."""
        texts = list(dict.fromkeys(text for group in groups for text in group))
        if not texts:
            return [{} for _ in groups]
        new = [text for text in texts if text not in known]
        vectors = {**known, **dict(zip(new, self._embed(new) if new else (), strict=True))}
        rows = dict(zip(texts, chances_of(np.array([vectors[text] for text in texts])), strict=True))
        best = (np.max([rows[text] for text in group], axis=0).tolist() if group else [] for group in groups)
        return [dict(zip(LABELS, chances, strict=False)) for chances in best]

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


def _texts_for_model(post: Post, reading: Reading) -> list[str]:
    """None where the model's reading would not count, one for a bookmark, and more for a long post."""
    text = text_of(post)
    # In writing about computers the model only bears out a word, so without one it need not run.
    idle = reading.technical and not any(entry.topic for _, _, entry in reading.matches)
    if idle or reading.fiction or sum(map(str.isalpha, text)) < (4 if text.isascii() else 2):
        return []
    parts = pieces(reading.title, LONGEST_TEXT)
    return [text, *(part for part in parts if count_words(part) > 2)] if len(parts) > 1 else [text]


def _subject_signs(reading: Reading, chance: dict[str, float]) -> list[Sign]:
    if not chance:
        return reading.subject_signs()
    unlikely = [topic for topic in SUBJECTS if chance[topic] < UNLIKELY]
    return reading.subject_signs(unlikely=unlikely) + _meaning_signs(reading, chance)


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
    convinced = chance >= min(least for words, least in CONVINCING.items() if reading.length >= words)
    if reading.look_alike or reading.ambiguous or chance < FAINT:
        return 0
    if reading.technical:
        return 0.35 if convinced else 0
    return 0.55 if convinced else 0.35 if chance >= SUPPORTING else 0.15
