"""Reduces the many spellings of a tag to its words."""

import math
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

# Trailing signs tell C, C++ and C# apart. Any other punctuation only separates words.
_WORD = re.compile(r"\b[cf](?:\+\+|#)|[^\W_]+")
_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "'": "", "\u2019": ""}
)
_LONGEST_WORD = 20


def words_of(tag: str) -> list[str]:
    """Lower-case words without accents: `#Café_Culture` gives `cafe` and `culture`."""
    letters = unicodedata.normalize("NFKD", tag).casefold().translate(_PLAIN_LETTERS)
    if not letters.isascii():
        letters = unicodedata.normalize("NFC", "".join(filter(_is_kept, letters)))
    return _WORD.findall(letters.replace("_", " "))


def _is_kept(letter: str) -> bool:
    # Japanese voicing marks are no accents: without them, many a word is another word.
    return letter in "\u3099\u309a" or unicodedata.category(letter) not in ("Mn", "Cf")


@lru_cache(maxsize=30_000)
def compact(tag: str) -> str:
    """The form that `web_design`, `Web Design` and `webdesign` share."""
    return "".join(words_of(tag))


def singulars(word: str, shortest: int = 5) -> list[str]:
    """What the word would be if it is a regular English plural. Short words are too often something else."""
    endings = (("s", ""), ("ies", "y"), ("ches", "ch"), ("shes", "sh"), ("sses", "ss"), ("xes", "x"))
    if len(word) < shortest or word.endswith("ss"):
        return []
    return [word.removesuffix(plural) + singular for plural, singular in endings if word.endswith(plural)]


@lru_cache(maxsize=30_000)
def stem(tag: str, shortest: int = 5) -> str:
    """What the spellings of a tag, and its plural, share. It need not be a word."""
    word = compact(tag)
    singular = [word, *singulars(word, shortest)][-1]
    return re.sub("ie$", "y", singular)  # `movies` could be the plural of either


def unglue(word: str, costs: Mapping[str, float]) -> list[str]:
    """Split a run-together word into the cheapest sequence of known words, or leave it whole."""
    best: list[tuple[float, list[str]]] = [(0.0, [])]
    for end in range(1, len(word) + 1):
        best.append(
            min(
                (best[start][0] + costs.get(word[start:end], math.inf), [*best[start][1], word[start:end]])
                for start in range(max(0, end - _LONGEST_WORD), end)
            )
        )
    cost, parts = best[-1]
    return parts if cost < math.inf else [word]
