"""The words and hosts that point to a topic, model-labelled for this project.

Each line of a file in `FOLDER` is `LANGUAGE GRADE: entries`, or `hosts: entries`, or a plain list in
`context.txt`. Words are lower-case, without accents, and joined by `_` in a phrase. A plural in -s is
implied, and `*` stands for the rest of a word.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, cast

from profiles.findings.topics import TOPICS, Topic
from profiles.spelling import singulars, words_of

FOLDER = Path(__file__).parents[1] / "data" / "findings"
LONGEST_PHRASE = 5
_LONGEST_WORD = 40
_LEAST_BEFORE_SUFFIX = 3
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
        shared = self.grade == "sure" or (self.grade == "likely" and self.language == "en")
        return shared or not languages or self.language in languages


class Lexicon:
    def __init__(self) -> None:
        self.phrases: dict[str, Entry] = {}
        self._stems: dict[str, Entry] = {}
        self._hosts: dict[str, Topic] = {}
        self._common: dict[str, set[str]] = {}
        self.not_people: set[str] = set()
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
        self._word = lru_cache(20_000)(self._look_up_word)

    def _read(self, topic: Topic | None, line: str) -> None:
        heading, _, entries = line.partition(":")
        language, _, grade = heading.partition(" ")
        lists = {"not people": self.not_people, "local": self.local, "fiction": self.fiction}
        for text in entries.split():
            if topic and heading == "hosts":
                self._hosts[text] = topic
            elif heading in lists:
                lists[heading].add(text)
            elif grade == "common":
                self._common.setdefault(text, set()).add(language)
            else:
                table = self._stems if "*" in text else self.phrases
                table.setdefault(text, Entry(topic, cast(Grade, grade), language))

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
            start += length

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


def words_in(text: str) -> list[str]:
    """As `words_of`, but "Crohn's" gives `crohn`, and "l'avortement" gives `avortement`."""
    return words_of(_POSSESSIVE.sub(" ", text))
