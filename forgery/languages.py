"""Which language a text is in, and which languages decoys can be in."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import pycld2

# Each has feeds, a blocklist and tags. A page in any other language could not be checked word by word.
SUPPORTED = ("en", "fr", "de", "es")

# Short titles are sometimes misread, so a language is the account's only if it has this many of them.
_LEAST_SHARE, _LEAST_TITLES = 0.04, 2


@lru_cache(maxsize=20_000)
def language_of(text: str) -> str | None:
    """An ISO 639 code, or None for a text that is too short to tell."""
    readable = "".join(char if char.isprintable() else " " for char in text)  # CLD2 refuses the rest
    code: str = pycld2.detect(readable, isPlainText=True)[2][0][1]
    return None if code == "un" else code


def shares_of(titles: Iterable[str]) -> dict[str, float]:
    """An account's languages, commonest first. One that shows none is taken to be English."""
    found = Counter(filter(None, map(language_of, titles)))
    least = max(_LEAST_TITLES, _LEAST_SHARE * found.total())
    kept = {code: count for code, count in found.most_common() if count >= least} or {"en": 1}
    return {code: count / sum(kept.values()) for code, count in kept.items()}


def name_of(code: str) -> str:
    names = (name for name, own in pycld2.LANGUAGES if own == code)
    return str(next(names, code)).replace("_", " ").title()
