"""What the language model makes of a title."""

from functools import cache

from profiles.findings.lexicon import FOLDER
from profiles.findings.topics import TOPICS
from profiles.meaning.head import Array, Head
from profiles.meaning.layout import Vectors

FILE = FOLDER / "head.npz"
SUBJECTS = TOPICS[: TOPICS.index("place")]
LABELS = (*SUBJECTS, "grim", "technical", "harmless")


def chances_of(vectors: Vectors) -> Array:
    """How likely each of `LABELS` is: a row for each vector."""
    return _head().chances(vectors)


def sensitivity(vectors: Vectors) -> Array:
    """For each vector, the chance that its text is on any sensitive subject."""
    total: Array = chances_of(vectors)[:, : len(SUBJECTS)].sum(axis=1)
    return total


@cache
def _head() -> Head:
    return Head.load(FILE)
