"""Which language a text is in, and which languages decoys can be in."""

import threading
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

# Each has feeds, a blocklist and tags. A page in any other language could not be checked word by word.
SUPPORTED = ("en", "fr", "de", "es")

# Those that are told apart. With rarer ones among them, many a short title would be misread.
NAMES = {
    "en": "English", "fr": "French", "de": "German", "es": "Spanish", "it": "Italian", "pt": "Portuguese",
    "ca": "Catalan", "nl": "Dutch", "sv": "Swedish", "da": "Danish", "no": "Norwegian", "fi": "Finnish",
    "pl": "Polish", "cs": "Czech", "hu": "Hungarian", "ro": "Romanian", "tr": "Turkish", "id": "Indonesian",
    "vi": "Vietnamese", "ru": "Russian", "uk": "Ukrainian", "el": "Greek", "ar": "Arabic", "he": "Hebrew",
    "fa": "Persian", "hi": "Hindi", "th": "Thai", "ja": "Japanese", "zh": "Chinese", "ko": "Korean",
}  # fmt: skip

_LEAST_CHANCE = 0.4
# Short titles are sometimes misread, so a language is the account's only if it has this many of them.
_LEAST_SHARE, _LEAST_TITLES = 0.04, 2
_HELD_SECONDS = 60


@lru_cache(maxsize=20_000)
def language_of(text: str) -> str | None:
    """An ISO 639 code, or None for a text that is too short to tell."""
    code, chance = _identifier().classify(text)
    return str(code) if chance >= _LEAST_CHANCE else None


def shares_of(titles: Iterable[str]) -> dict[str, float]:
    """An account's languages, commonest first. One that shows none is taken to be English."""
    found = Counter(filter(None, map(language_of, titles)))
    least = max(_LEAST_TITLES, _LEAST_SHARE * found.total())
    kept = {code: count for code, count in found.most_common() if count >= least} or {"en": 1}
    return {code: count / sum(kept.values()) for code, count in kept.items()}


@cache
def _identifier() -> Any:
    """It holds some 70 MB and is seldom needed, so it is let go again."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(list(NAMES))
    timer = threading.Timer(_HELD_SECONDS, _identifier.cache_clear)
    timer.daemon = True
    timer.start()
    return identifier
