"""The signs that a bookmark's words give, with no model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from profiles import post_text
from profiles.findings.addresses import Address
from profiles.findings.lexicon import Entry, count_words, is_unspaced, lexicon, words_in
from profiles.findings.signs import Sign, combined
from profiles.findings.topics import Topic, label
from profiles.posts import Post
from profiles.vocabulary import is_words

# Characters, tags and links. The rest is not read.
LONGEST_NOTES = 10_000
LONGEST_TAG = 200
MOST_TAGS = 200
MOST_LINKS = 20

SURE, LIKELY, IN_ADDRESS, HINT = 0.9, 0.6, 0.4, 0.25
_STRENGTH = {"sure": SURE, "likely": LIKELY, "tag": HINT, "hint": HINT}
_IN_NOTES = {"sure": 0.7, "likely": 0.45, "tag": 0.2, "hint": 0.15}
_NOTES_WORDS = 50  # in longer notes a word counts for less, since more is said in passing
_TITLE_BREAK = re.compile(r" [-|\u2013\u2014] ")
_CONTACT = re.compile(r"(?:for|via|from|to|with|cc):\s*@?(\w.*)|@(\w[\w.@-]+)")


@dataclass(frozen=True, slots=True)
class Passage:
    """A tag, the title, or a part of the address."""

    words: list[str]
    where: str
    tag: str | None = None
    host: bool = False

    @property
    def run_together(self) -> list[str]:
        """The words that may each be several: those of a host's name or a tag."""
        return self.words if self.host or self.tag else []

    def matches(self) -> list[tuple[str, Entry]]:
        found = list(lexicon().matches(self.words))
        return found or list(filter(None, map(lexicon().within_name, self.run_together)))

    def why(self, word: str) -> str:
        return f"it is tagged “{self.tag}”" if self.tag else f"its {self.where} has “{word}”"


class Reading:
    """A bookmark's tags, title and address, split into words once."""

    def __init__(self, post: Post) -> None:
        whole = post.title[: post_text.LONGEST]
        self.tags = [tag[:LONGEST_TAG] for tag in post.tag_keys[:MOST_TAGS]]
        self.address = Address.of(post.url)
        # Some sites fill an empty title with the address.
        self.title = "" if whole.strip() == self.address.text else post_text.without_links(whole)
        links = post_text.links_in(whole)[:MOST_LINKS]
        self.addresses = list(dict.fromkeys([self.address, *map(Address.of, links)]))
        self.title_words = words_in(self.title)
        self.languages = lexicon().languages(self.title_words)
        self.passages = [Passage(words_in(tag), "tag", tag) for tag in self.tags]
        self.passages.append(Passage(self.title_words, "title"))
        self.secret: str | None = None
        for address in self.addresses:
            secret = address.secret()
            self.secret = self.secret or secret
            self.passages.append(Passage(words_in(address.host.rpartition(".")[0]), "address", host=True))
            if not secret:  # signs quote words and are stored, and a secret must not be copied into them
                self.passages += [Passage(words_in(part), "address") for part in address.segments()]
        self.matches = [(passage, *match) for passage in self.passages for match in passage.matches()]
        self.technical = any(entry.grade == "technical" for _, _, entry in self.matches)
        self.fiction = not lexicon().fiction.isdisjoint([*self.tags, *self.address.host.split(".")[:-1]])
        self.look_alike = any(entry.grade == "harmless" for _, _, entry in self.matches)

    @cached_property
    def own_title(self) -> str:
        """The title without the site's name at its end, as in "Dune - Wikipedia, the free encyclopedia"."""
        title, *ending = _TITLE_BREAK.split(self.title.strip(), maxsplit=1)
        name = max(self.address.host.split("."), key=len)
        return (
            title
            if name and name in "".join(words_in("".join(ending)))[: len(name) + 3]
            else self.title.strip()
        )

    @cached_property
    def length(self) -> int:
        """Of the title's longest line, in words."""
        return max(map(count_words, self.own_title.splitlines()), default=0)

    @cached_property
    def ambiguous(self) -> bool:
        """Whether the title is one word of several meanings, as "Race 3" is. The model could only guess."""
        words = [word for word in self.title_words if word.isalpha() and not lexicon().languages([word])]
        return len(words) == 1 and any(
            entry.grade in ("hint", "tag") for _, entry in lexicon().matches(words)
        )

    def subject_signs(self, *, unlikely: Sequence[Topic] = ()) -> list[Sign]:
        """One sign a word. Only a word with no other meaning counts in full for an `unlikely` topic."""
        best: dict[tuple[Topic, str], Sign] = {}
        for passage, word, entry in self.matches:
            if entry.topic and (strength := self._strength(passage, word, entry, entry.topic in unlikely)):
                key = entry.topic, word.replace(" ", "")[:6]  # "elections" adds nothing to "election"
                if key not in best or strength > best[key].strength:
                    best[key] = Sign(entry.topic, strength, passage.why(word), word)
        signs = list(best.values())
        hosts = filter(None, (lexicon().host(address.host) for address in self.addresses))
        for host, topic in dict(hosts).items():
            signs.append(Sign(topic, 0.8, f"it is on {host}", host))
        return signs

    def _strength(self, passage: Passage, word: str, entry: Entry, unlikely: bool) -> float:
        if entry.grade == "sure":
            # Three letters turn up by chance in the codes that addresses hold.
            return HINT if passage.where == "address" and len(word) < 4 and len(passage.words) < 3 else SURE
        if not passage.tag and not entry.counts_in(self.languages):
            return 0
        whole_tag = passage.tag is not None and word == " ".join(passage.words)
        strength = LIKELY if whole_tag and entry.grade == "tag" else _STRENGTH[entry.grade]
        doubted = self.fiction or unlikely
        if self.technical or (doubted and not whole_tag):
            return HINT if strength == LIKELY else 0
        # Beside a title that says nothing of it, a word in the address is more often a name or a pun.
        return min(strength, IN_ADDRESS) if passage.where == "address" and self.title else strength

    def private_signs(self, watched: Sequence[str]) -> Iterator[Sign]:
        """Secrets, contacts and watch-words."""
        if self.secret:
            yield Sign("secrets", SURE, self.secret)
        for tag in self.tags:
            contact = _CONTACT.fullmatch(tag)
            if contact and _is_person(contact[1] or contact[2]):
                yield Sign("people", LIKELY, f"it is tagged “{tag}”", tag)
        for word in watched:
            for passage in self.passages:
                if _holds(passage.words, word) or any(_in_name(name, word) for name in passage.run_together):
                    yield Sign("watch-words", 1.0, passage.why(word), word)
                    break


def notes_signs(notes: str, watched: Sequence[str]) -> list[Sign]:
    """One sign a topic, which names none of the notes' words."""
    words = words_in(notes[:LONGEST_NOTES])
    matches = dict(lexicon().matches(words))
    languages = lexicon().languages(words)
    technical = any(entry.grade == "technical" for entry in matches.values())
    weight = min(1.0, _NOTES_WORDS / max(len(words), 1)) ** 0.5
    strengths: dict[Topic, list[float]] = {}
    for entry in matches.values():
        if entry.topic and entry.counts_in(languages) and (entry.grade == "sure" or not technical):
            strengths.setdefault(entry.topic, []).append(_IN_NOTES[entry.grade] * weight)
    signs = [
        Sign(topic, round(combined(each), 3), f"its notes touch on {label(topic).lower()}", in_notes=True)
        for topic, each in strengths.items()
    ]
    if any(_holds(words, word) for word in watched):
        signs.append(Sign("watch-words", 1.0, "its notes hold one of your watch-words", in_notes=True))
    return signs


def _is_person(name: str) -> bool:
    """`via:alice` names a contact. `via:twitter`, `@home` and `from:example.org` do not."""
    words = words_in(name)
    site = "." in name and "@" not in name and words[-1:] in (["com"], ["org"], ["net"], ["io"])
    known = "".join(words) in lexicon().not_people or not lexicon().apps.isdisjoint(words)
    return any(map(str.isalpha, name)) and not site and not known


def _holds(words: Sequence[str], watched: str) -> bool:
    """Whole words, their plural, or the phrase run together. Scripts without spaces match anywhere."""
    text = f" {' '.join(words)} "
    if is_unspaced(text) and not is_unspaced(watched):
        text = re.sub("[a-z0-9]+", r" \g<0> ", text).replace("  ", " ")
    if is_unspaced(watched):
        return watched in text
    forms = {watched, watched.replace(" ", "")}
    return any(f" {form}{ending} " in text for form in forms for ending in ("", "s", "es"))


def _in_name(name: str, watched: str) -> bool:
    """Inside a name such as "ilkleycinema". A short word counts only beside real words, or "art" is in "party"."""
    word = watched.replace(" ", "")
    before, found, after = name.partition(word)
    if not found or len(word) < 3:
        return False
    rests = [rest for rest in (before, after) if rest]
    return len(word) > 5 or all(rest in lexicon().local or is_words(rest) for rest in rests)
