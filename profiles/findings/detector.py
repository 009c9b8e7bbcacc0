"""Reads one bookmark and gives the signs in it."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from profiles.findings.lexicon import FOLDER, words_in
from profiles.findings.signs import Sign
from profiles.findings.words import Reading, notes_signs
from profiles.posts import Post

RULES_VERSION = 1  # raise it with any change to the code that alters a bookmark's signs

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
        return self.signs_in_words(post, from_notes)

    def signs_in_words(self, post: Post, from_notes: Iterable[Sign] = ()) -> list[Sign]:
        """What can be told without the model."""
        reading = Reading(post)
        noted = self.signs_in_notes(post.notes) if post.notes else from_notes
        return [*reading.subject_signs(), *reading.private_signs(self._watched), *noted]

    def signs_in_notes(self, notes: str) -> list[Sign]:
        """Needs no model, and quotes nothing."""
        return notes_signs(notes, self._watched)

    def doubts(self, post: Post) -> str | None:
        """Why the page might be sensitive or grim, on the slightest evidence, or None. For choosing decoys."""
        signs = [sign for sign in self.signs(post) if sign.topic not in ("place", "people", "secrets")]
        return f"{signs[0].why} ({signs[0].topic})" if signs else None

    @cached_property
    def fingerprint(self) -> str:
        """Changes with whatever decides a sign: lexicon, head, rules and watch-words."""
        digest = hashlib.sha256(json.dumps([RULES_VERSION, self._watched]).encode())
        for path in sorted(FOLDER.iterdir()):
            digest.update(path.read_bytes())
        return digest.hexdigest()[:16]
