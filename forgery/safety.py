"""Keeps decoys from doing harm: a decoy is posted in the user's name, and others may read it.

These checks read the address and the words: those of the languages that decoys can be in. The screen adds a
check of meaning, and the supply keeps to harmless sources. Without the blocklist nothing passes.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from forgery.languages import language_of
from forgery.lists import lines
from profiles.posts import Post

LONGEST_URL = 300
LONGEST_TITLE = 200
LONGEST_NOTES = 400
LONGEST_TAG = 40

_NO_LISTS = "the safety lists are missing or empty; reinstall Tagveil"

# No userinfo, port, fragment or escape, and no query but an article's number: each can carry a token, or lead
# somewhere else. The user's server may fetch the page, so nor may the host be a number or a name for home use.
_PUBLIC_NAME = r"(?:[a-z0-9-]+\.)+(?!(?:local|localhost|localdomain|lan|home|internal|corp|arpa)\b)[a-z]{2,}"
_PLAIN_URL = re.compile(rf"https?://({_PUBLIC_NAME})((?:/[A-Za-z0-9_.,~()+-]+)*/?)(?:\?(?:p|id)=\d{{1,9}})?")
_TOKEN = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z0-9]{20,}")
_ACTION = re.compile(
    r"/(?:\.+|log-?(?:in|out)|sign-?(?:in|out|up)|account|cart|checkout|unsubscribe|redirect|out|go|search"
    r"|~r|r|clicks?|track|tracking"
    r"|users?|profiles?|members?|people|forums?|community|comments?)(?:[/.]|$)",
    re.IGNORECASE,
)
# Such a link counts the click and leads somewhere else.
_REDIRECTOR = re.compile(
    r"(?:feeds?\d?|feedproxy|rss|clicks?|clk|track(?:ing|er)?|trk|links?|redir(?:ect)?|go|out|r|t|l)\.[^.]+\..+"
    r"|(?:.+\.)?(?:feedburner\.com|feedblitz\.com|feedpress\.me|feedsportal\.com|list-manage\.com"
    r"|doubleclick\.net|bit\.ly|t\.co|ow\.ly|buff\.ly|dlvr\.it|ift\.tt|trib\.al|tinyurl\.com|goo\.gl)"
)
_ADDRESS = re.compile(r"://|www\.|@|[<>]|\]\(|\d{3}[ .-]?\d{3}[ .-]?\d{4}", re.IGNORECASE)
_TAG = re.compile(r"#?[^\W_][\w+&'., -]*")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DIGITS_AS_LETTERS = str.maketrans("013457$", "oieasts")
_PUNCTUATION = frozenset(
    "\u2018\u2019\u201c\u201d\u2013\u2014\u00b7\u00bb\u00b0\u00a3\u20ac\u00ab\u00df\u0153\u201e\u00bf\u00a1"
)


@dataclass(frozen=True, slots=True)
class _Lists:
    words: dict[str, str]  # the topic of each blocked word
    stems: dict[str, str]
    stem_pattern: re.Pattern[str]
    harmless: dict[str, list[str]]  # by language


@cache
def _lists() -> _Lists | None:
    words: dict[str, str] = {}
    stems: dict[str, str] = {}
    harmless: dict[str, list[str]] = {}
    for line in lines("blocked.txt"):
        topic, _, entries = line.partition(":")
        if topic.startswith("harmless-in-"):
            harmless[topic.removeprefix("harmless-in-")] = entries.split()
            continue
        for entry in entries.split():
            if entry.endswith("*"):
                stems[entry[:-1]] = topic
            else:
                for spelling in (entry, entry.replace("_", "")):
                    words[spelling] = words[spelling + "s"] = topic
    if not (words and stems):
        return None
    return _Lists(words, stems, re.compile("|".join(map(re.escape, stems))), harmless)


def objection(post: Post) -> str | None:
    """Why this page, title, notes or tags may not be posted as a decoy, or None if they may."""
    if not post.title.strip():
        return "it has no title"
    if len(post.title) > LONGEST_TITLE or len(post.notes) > LONGEST_NOTES:
        return "its title or notes are too long"
    language = language_of(post.title)
    return (
        _url_objection(post.url, language)
        or text_objection(post.title, language)
        or text_objection(post.notes, language)
        or next(filter(None, map(tag_objection, post.tags)), None)
    )


def tag_objection(tag: str) -> str | None:
    # Sites give a leading dot or dash, a colon and so on a meaning: hidden, negated, sent to someone.
    if len(tag) > LONGEST_TAG or not _TAG.fullmatch(tag):
        return f"the tag {tag[:LONGEST_TAG]!r} is not a plain word"
    return text_objection(tag)


def text_objection(text: str, language: str | None = None) -> str | None:
    if _ADDRESS.search(text):
        return "its text holds an address, a number to ring or markup"
    if not all(" " <= char <= "~" or char in _PUNCTUATION for char in _unaccented(text)):
        return "its text has characters that the blocklist cannot read"
    return blocked(text, language)


def is_public_name(host: str) -> bool:
    return bool(re.fullmatch(_PUBLIC_NAME, host))


def _url_objection(url: str, language: str | None) -> str | None:
    match = _PLAIN_URL.fullmatch(url) if len(url) <= LONGEST_URL else None
    if match is None:
        return "its address is more than a plain public host and path"
    host, path = match.groups()
    if _TOKEN.search(path) or _ACTION.search(path):
        return "its address may be personal, or may do something when opened"
    if _REDIRECTOR.fullmatch(host):
        return "its address is a redirect, which could lead anywhere"
    return blocked(host + path, language)


def _unaccented(text: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))


def blocked(text: str, language: str | None = None) -> str | None:
    """`language` is that of the title, where it is sure."""
    lists = _lists()
    if lists is None:
        return _NO_LISTS
    bare, harmless = _unaccented(text).replace("\u00df", "ss"), lists.harmless.get(language or "", ())
    for spelling in dict.fromkeys((bare, _CAMEL.sub(" ", bare), bare.translate(_DIGITS_AS_LETTERS))):
        words = re.findall(r"[a-z]+", spelling.lower())
        pairs = [first + "_" + second for first, second in pairwise(words)]
        for word in (*words, *pairs):
            if word in lists.words and word not in harmless:
                return f"{word.replace('_', ' ')!r} is blocked ({lists.words[word]})"
        if stem := lists.stem_pattern.search(" ".join(words)):
            return f"{stem[0]!r} is blocked ({lists.stems[stem[0]]})"
    return None
