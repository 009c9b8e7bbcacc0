"""Finds the tags that suit a title.

They come only from our subjects and the lexicon, so none can be the user's name for a person, project or chore.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from forgery.lists import DATA, subjects
from forgery.supply.meanings import Meanings
from profiles.categoriser.lexicon import lexicon
from profiles.meaning.head import product, softmax

HEAD = "subjects.npy"  # logistic weights, a column for each subject, with the biases as the last row

FEED_ODDS = 3  # for the subjects of the feed's own category
# A tag's chance is that of all the subjects that have it. So a match that may be football or hockey is `sports`.
SURE = 0.75
SURE_IF_NEAREST = 0.6  # where the subject's description is also the nearest to the title
SURE_IF_RIVALLED = 0.85  # where a kindred subject, which lacks the tag, is nearer
CERTAIN = 0.98  # of a category, which then needs no nearness to a description
DOUBT = 0.1  # the chance of a refused subject
# Cosines. The head has to name some subject, so the title must also be close to its description.
NEAR = 0.23
# A word of the title must be this close to the title and to the subject, or it may be there in another sense.
WORD_NEAR = 0.3

_LESSONS = {
    re.compile(pattern, re.IGNORECASE): tags.split()
    for pattern, tags in {
        r"^how to (?!not\b|be\b)|\bstep.by.step\b": "howto guide",
        r"\btutorials?\b|\bgetting started\b": "tutorial howto learning",
        r"(?<!the )\bintro(?:duction)? to\b|\ba primer\b|\bcrash course\b|^learn ": "tutorial learning",
        r"\bguide(?: to\b| for\b|:|$)": "guide",
        r"\bcheat ?sheet\b|\bglossary\b": "reference guide",
    }.items()
}


@dataclass(frozen=True, slots=True)
class Tagging:
    tags: tuple[str, ...]
    topics: frozenset[str]  # the categories that the title may be about
    doubtful: bool


def tag(title: str, words: Sequence[str], category: str | None, meanings: Meanings) -> Tagging:
    """`words` are the lexicon's, from the title and the publisher's labels. `category` is the feed's, if known."""
    vector, known = meanings([title])[0], subjects()
    closeness = meanings([each.description for each in known]) @ vector
    scores = product(vector[None], _weights()[:-1])[0] + _weights()[-1]
    odds = softmax(scores) * [FEED_ODDS if each.category == category else 1 for each in known]
    of_tag: dict[str, float] = defaultdict(float)
    of_category: dict[str | None, float] = defaultdict(float)
    for subject, chance in zip(known, (odds / odds.sum()).tolist(), strict=True):
        of_category[subject.category] += chance
        for name in subject.tags:
            of_tag[name] += chance
    likeliest, nearest = known[odds.argmax()], known[closeness.argmax()]
    tags = []
    # One word can mislead the model, as in a program called Supernova, so the feed must bear it out.
    backed = category in (None, likeliest.category, *map(lexicon().get, likeliest.tags))
    if backed and (closeness[odds.argmax()] >= NEAR or of_category[likeliest.category] >= CERTAIN):
        fits, kinships = (meanings.fits(text, words) for text in (title, likeliest.description))
        tags = [
            word
            for word, fit, kinship in zip(words, fits, kinships, strict=True)
            if of_category[lexicon()[word]] >= SURE and min(fit, kinship) >= WORD_NEAR
        ]
        least = SURE_IF_NEAREST if likeliest is nearest else SURE
        rivalled = set(likeliest.tags) - set(nearest.tags) if nearest.category == likeliest.category else ()
        tags += [
            name
            for name in likeliest.tags
            if of_tag[name] >= (SURE_IF_RIVALLED if name in rivalled else least)
        ]
    if tags:
        tags += [name for cue, names in _LESSONS.items() if cue.search(title) for name in names]
    return Tagging(
        tuple(dict.fromkeys(tags)),
        frozenset(filter(None, (category, likeliest.category, nearest.category))),
        doubtful=not nearest.category or of_category[""] > DOUBT,
    )


@cache
def _weights() -> NDArray[np.float32]:
    weights: NDArray[np.float32] = np.load(DATA / HEAD).astype(np.float32)
    return weights
