"""The words and hosts that point to a topic, model-labelled for this project.

Each line of a file in `FOLDER` is `LANGUAGE GRADE: entries`, or `hosts: entries`, or a plain list in
`context.txt`. Words are lower-case, without accents if Latin, and joined by `_` in a phrase. A plural in -s is
implied, and `*` stands for the rest of a word. Chinese, Japanese and Korean entries match inside any word.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, cast

from profiles.findings.topics import TOPICS, Topic
from profiles.spelling import singulars, unglue, words_of
from profiles.vocabulary import common_costs, is_words

FOLDER = Path(__file__).parents[1] / "data" / "findings"
LONGEST_PHRASE = 5
_LONGEST_WORD = 40
_LEAST_BEFORE_SUFFIX = 3
_UNSPACED_LANGUAGES = ("ja", "ko", "zh")
_OWN_SCRIPT = (*_UNSPACED_LANGUAGES, "ru")
_LEAST_IN_NAME = 7  # letters; a shorter entry turns up inside a name by chance
_POSSESSIVE = re.compile(r"['\u2019]s\b|\b(?:[cdjlmnst]|qu)['\u2019](?=\w\w\w)", re.IGNORECASE)

type Grade = Literal["sure", "likely", "tag", "hint", "harmless", "technical", "grim"]
"""`sure` has no other meaning, `likely` has a rarer one, and a `hint` needs support. `tag` is likely as a
whole tag and a hint elsewhere. The last three belong to no topic: see `context.txt`."""


@dataclass(frozen=True, slots=True)
class Entry:
    topic: Topic | None
    grade: Grade
    language: str

    def counts_in(self, languages: set[str]) -> bool:
        """English "pain" is no sign in a French recipe, but the stronger English words are shared or borrowed."""
        shared = self.grade == "sure" or (self.grade == "likely" and self.language in ("en", *_OWN_SCRIPT))
        return shared or not languages or self.language in languages


class Lexicon:
    def __init__(self) -> None:
        self.phrases: dict[str, Entry] = {}
        self._stems: dict[str, Entry] = {}
        self._unspaced: dict[str, Entry] = {}
        self._hosts: dict[str, Topic] = {}
        self._common: dict[str, set[str]] = {}
        self.not_people: set[str] = set()
        self.apps: set[str] = set()
        self.local: set[str] = set()
        self.fiction: set[str] = set()
        for topic in (*TOPICS, None):
            path = FOLDER / f"{topic or 'context'}.txt"
            if path.exists():
                for line in path.read_text(encoding="utf-8").splitlines():
                    if line and not line.startswith("#"):
                        self._read(topic, line)
        # Tags and hosts run their words together.
        self._spellings = {key.replace("_", ""): entry for key, entry in self.phrases.items()} | self.phrases
        self._openers = {key.partition("_")[0] for key in self.phrases if "_" in key}
        inner = [stem.strip("*") for stem in self._stems if stem[0] == stem[-1] == "*"]
        self._inner = re.compile("|".join(sorted(inner, key=len, reverse=True)))
        self._in_unspaced = re.compile("|".join(sorted(self._unspaced, key=len, reverse=True)))
        self.within_name = lru_cache(5_000)(self._within_name)
        self._word = lru_cache(20_000)(self._look_up_word)

    def _read(self, topic: Topic | None, line: str) -> None:
        heading, _, entries = line.partition(":")
        language, _, grade = heading.partition(" ")
        lists = {
            "not people": self.not_people,
            "apps": self.apps,
            "local": self.local,
            "fiction": self.fiction,
        }
        for text in entries.split():
            if topic and heading == "hosts":
                self._hosts[text] = topic
            elif heading in lists:
                lists[heading].add(text)
            elif grade == "common":
                self._common.setdefault(text, set()).add(language)
            else:
                spaced = self._stems if "*" in text else self.phrases
                table = self._unspaced if language in _UNSPACED_LANGUAGES else spaced
                table.setdefault(_as_read(text), Entry(topic, cast(Grade, grade), language))

    def matches(self, words: Sequence[str]) -> Iterator[tuple[str, Entry]]:
        """Each entry with the words that spell it. The longest wins, so "health check" holds no "health"."""
        start = 0
        while start < len(words):
            longest = min(LONGEST_PHRASE, len(words) - start) if words[start] in self._openers else 1
            for length in range(longest, 0, -1):
                phrase = words[start : start + length]
                if entry := self._phrase("_".join(phrase)) if length > 1 else self._word(phrase[0]):
                    yield " ".join(phrase), entry
                    break
            else:
                if not words[start].isascii():
                    yield from self._matches_unspaced(words[start])
            start += length

    def _matches_unspaced(self, run: str) -> Iterator[tuple[str, Entry]]:
        """A run of letters such as "hiv検査の予約" is a whole phrase, and may hold Latin words too."""
        if is_unspaced(run):
            yield from ((word, self._unspaced[word]) for word in self._in_unspaced.findall(run))
            yield from self.matches(re.findall("[a-z0-9]+", run))

    def _within_name(self, name: str) -> tuple[str, Entry] | None:
        """The longest telling entry at either end of a name that runs words together, as "lupusforum" does."""
        for length in range(min(len(name) - 2, _LONGEST_WORD), 4, -1):
            for part, rest in ((name[:length], name[length:]), (name[-length:], name[:-length])):
                entry = self._spellings.get(part) or self._stems.get(f"{part}*")
                if entry is None or entry.grade not in ("sure", "likely", "harmless"):
                    continue
                plain = entry.grade == "sure" and length >= _LEAST_IN_NAME
                if (plain or is_words(rest)) and not _cuts_a_word(name, part):
                    return part, entry
        return None

    def host(self, host: str) -> tuple[str, Topic] | None:
        labels = host.split(".")[-6:]
        for start in range(len(labels)):
            if (name := ".".join(labels[start:])) in self._hosts:
                return name, self._hosts[name]
        return None

    def languages(self, words: Sequence[str]) -> set[str]:
        """The languages that most of the text's small words belong to, or none if it has no such words.

        One small word does not rule out English, as in "von Willebrand disease".
        """
        votes = [language for word in words for language in self._common.get(word, ())]
        most = max(map(votes.count, set(votes)), default=0)
        leading = {language for language in set(votes) if votes.count(language) == most}
        return leading | {"en"} if most == 1 else leading

    def _phrase(self, key: str) -> Entry | None:
        return next(filter(None, map(self._spellings.get, (key, *singulars(key)))), None)

    def _look_up_word(self, word: str) -> Entry | None:
        if (entry := self._phrase(word)) or len(word) > _LONGEST_WORD or not word.isalpha():
            return entry
        stems = [word[:end] + "*" for end in range(len(word), 3, -1)]
        if inner := self._inner.search(word):
            stems.append(f"*{inner[0]}*")
        for form in (word, *singulars(word)):
            stems += ["*" + form[start:] for start in range(_LEAST_BEFORE_SUFFIX, len(form) - 2)]
        return next(filter(None, map(self._stems.get, stems)), None)


@cache
def lexicon() -> Lexicon:
    return Lexicon()


def is_unspaced(text: str) -> bool:
    """Whether it has letters of a script from Thai onwards, where spaces do not mark each word."""
    return not text.isascii() and any("\u0e00" <= letter < "\u1e00" or letter >= "\u2e80" for letter in text)


def count_words(text: str) -> int:
    """In Chinese, Japanese or Thai, about one for every two or three letters."""
    return sum(
        max(1, round(len(run) / 2.5)) if is_unspaced(run) else 1 for run in text.split() if run not in "-|:"
    )


def _cuts_a_word(name: str, part: str) -> bool:
    """As "tories" does in "techstories"."""
    words = unglue(name, common_costs())
    outer = words[0] if name.startswith(part) else words[-1]
    return outer in common_costs() and outer != part and outer.endswith(part)


def _as_read(entry: str) -> str:
    """Letters such as "й" lose their marks when a text is read, so an entry's must too."""
    return entry if entry.isascii() else re.sub(r"[^\W_]+", lambda word: "".join(words_of(word[0])), entry)


def words_in(text: str) -> list[str]:
    """As `words_of`, but "Crohn's" gives `crohn`, and "l'avortement" gives `avortement`."""
    return words_of(_POSSESSIVE.sub(" ", text))
