"""The words in which a user names a matter."""

import unicodedata

from profiles.errors import TagveilError

LONGEST = 200  # characters


def checked_words(typed: str) -> str:
    words = " ".join(typed.encode(errors="replace").decode().split())
    if not any(map(str.isalnum, words)):
        raise TagveilError("Say what to keep private in a few words of your own, such as “my diabetes”.")
    if len(words) > LONGEST:
        raise TagveilError(f"A matter takes at most {LONGEST} characters. A few words work best.")
    return words


def words_key(words: str) -> str:
    """The same for a phone's capital and curly apostrophe as for a terminal's plain ones."""
    return " ".join(unicodedata.normalize("NFKC", words).replace("\u2019", "'").casefold().split())
