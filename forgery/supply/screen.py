"""Decides whether a page is fit to be a decoy."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from urllib.parse import urlsplit, urlunsplit

from forgery.account import Page, host_of
from forgery.languages import SUPPORTED, language_of
from forgery.lists import category_of, starter_list, word_list
from forgery.safety import LONGEST_NOTES, blocked, objection, tag_objection, text_objection
from forgery.supply.meanings import Meanings
from forgery.supply.sources import is_on_site, is_shunned
from forgery.supply.tagging import tag
from profiles.categoriser.lexicon import entries_within, find_entry, lexicon
from profiles.findings.detector import Detector
from profiles.meaning.layout import Embed
from profiles.posts import Post
from profiles.spelling import words_of

_TOUCHY = ("Health", "Society")
# In a title, as in "Free Software Foundation" or "Google Talk", these seldom name the kind of page.
_OTHER_SENSE = {"free", "portal", "talk", "text", "list", "lists", "links", "paper", "service", "services"}
_NO_ARTICLE = {"video", "videos", "slides", "podcast", "trailer"}
_CAMPAIGN_FIELD = re.compile(
    r"(?i)(?:utm|at|ns|wt|mc|mtm|pk)_|(?:xtor|ref|source|src|cmp|cmpid|ncid|ocid|mod|from|via|rss|feed)(?:=|$)"
)
# A full stop after an initial or a short title, such as "Dr", ends no sentence.
_SENTENCE = re.compile(r"[A-Z][^\[\]…]{20,}?(?:[a-z]{4}|\b(?!vs|etc)[a-z]{2,3}|\d)[.!?](?= [A-Z]|$)")
# Under the user's name, a publisher's "I" would be the user.
_NOT_TO_QUOTE = re.compile(
    r"(?i)\b(?:i|me|my|we|us|our|appeared first|subscribe|read more"
    r"|je|j(?=\W)|mon|mes|nous|notre|nos|apparu en premier|ich|mich|mir|meine?|wir|uns|unsere?|erschien zuerst"
    r"|yo|mi|mis|nuestr[oa]s?|primero en)\b|\.\."
)
_PERSONAL = re.compile(
    r"\b(?:I|[Mm]y|[Mm]e|We|our|[Jj]e|[Jj](?=['\u2019])|[Mm]on|[Mm]es|[Ii]ch|[Mm]eine?[mnr]?|Wir|[Yy]o|[Mm]is?)\b|!!"
)


class Screen:
    def __init__(self, embed: Embed, watch_words: Iterable[str] = ()) -> None:
        self.meanings = Meanings(embed)
        self._detector = Detector(self.meanings, watch_words)

    def objection(self, post: Post) -> str | None:
        """Why this may not be posted, by its words or by its meaning."""
        return objection(post) or self._detector.doubts(post)

    def feed_pages(
        self, items: Sequence[Post], subject: str = "", site: str = ""
    ) -> tuple[list[Page], Counter[str]]:
        """The usable items, and why the others are not. `site` is where the feed says that it belongs.

        A feed with no subject is the user's own: it vouches for its own site, and may link to others.
        """
        items = [replace(item, url=_without_campaign(item.url)) for item in items]
        hopeful = (item for item in items if not _source_objection(item.url, subject, site))
        self.meanings(
            [item.title for item in hopeful if not objection(Post(item.url, item.title))]
        )  # at once
        outcomes = [_source_objection(item.url, subject, site) or self.read(item, subject) for item in items]
        pages = [each for each in outcomes if isinstance(each, Page)]
        return pages, Counter(each for each in outcomes if isinstance(each, str))

    def read(self, item: Post, subject: str = "") -> Page | str:
        """A feed's item as a page, or what is wrong with it."""
        summary = item.notes[:LONGEST_NOTES]
        languages = {language_of(item.title), language_of(summary)} - {None}
        if not languages <= set(SUPPORTED):
            return "in a language that Tagveil cannot check"
        surely = language_of(item.title)
        if why := objection(Post(item.url, item.title)) or blocked(" ".join([summary, *item.tags]), surely):
            return "on a doubtful subject" if "is blocked" in why else "without a plain address and title"
        named = _topical(entries_within(words_of(item.title)))
        if named is None or _PERSONAL.search(item.title):
            return "on a doubtful subject"
        labels = _topical(find_entry(words_of(label)) for label in item.tags) or ()
        found = tag(item.title, [*named, *labels], category_of(subject), self.meanings)
        if found.doubtful:
            return "on a doubtful subject"
        if not found.tags:
            return "with no tag that fits"
        # The title is judged alone too, since a bland summary would water it down.
        if any(self._detector.doubts(Post(item.url, item.title, notes=notes)) for notes in ("", summary)):
            return "on a doubtful subject"
        tags = tuple(dict.fromkeys([*found.tags, *_kinds(item.title)]))
        post = Post(item.url, item.title, tags, _sentence(item.notes, surely), saved_at=item.saved_at)
        touched = tuple(sorted(found.topics.union(lexicon()[word] or "" for word in named)))
        fits = tuple(self.meanings.fits(post.title, post.tags))
        return Page(post, "feed", touched, fits, surely or language_of(summary) or "en")


@lru_cache(maxsize=2048)
def seen_page(post: Post) -> Page | None:
    """Another person's bookmark, with their tags that name a topic or a kind of page. Their notes are their own."""
    tags = _topical(find_entry(words_of(label)) for label in post.tags)
    page = Post(post.url, " ".join(post.title.split()), (*(tags or ()), *_plain(post.tag_keys)))
    named = _topical(entries_within(words_of(page.title)))
    if not (post.public and tags) or named is None or objection(page) or blocked(" ".join(post.tags)):
        return None
    language = language_of(page.title) or "en"
    if language not in SUPPORTED or is_shunned(host_of(page.url)):
        return None
    return Page(page, "seen", tuple({lexicon()[word] or "" for word in named}), language=language)


@cache
def starter_pages() -> list[Page]:
    listed = starter_list().items()
    return [Page(post, "starter", (name,)) for name, posts in listed for post in posts if not objection(post)]


def _source_objection(url: str, subject: str, site: str) -> str | None:
    own = is_on_site(url, site)
    if subject and not own:
        return "on a site that nobody vouches for"
    if is_shunned(host_of(url)) and (subject or not own):
        return "on a site that few would want among their bookmarks"
    return None


def _kinds(title: str) -> list[str]:
    words = words_of(title)
    named = [word for word in _plain(words) if word not in _OTHER_SENSE]
    return named if _NO_ARTICLE.intersection(words) else [*named, "article"]


def _plain(words: Iterable[str]) -> list[str]:
    """Those that name a kind of page. People's tags are not all topics, so nor are a decoy's."""
    return [word for word in dict.fromkeys(words) if word in word_list("plain.txt")]


def _topical(entries: Iterable[str | None]) -> list[str] | None:
    """Those of the lexicon's entries that name a topic, or None if one names a touchy one."""
    words = [word for word in entries if word and lexicon()[word]]
    if any(lexicon()[word] in _TOUCHY and word not in word_list("tame.txt") for word in words):
        return None
    return [word for word in dict.fromkeys(words) if not tag_objection(word)]


def _sentence(summary: str, language: str | None) -> str:
    """The summary's first sentence, if it is whole and anyone could quote it."""
    match = _SENTENCE.match(summary[: LONGEST_NOTES + 2].partition("\n")[0])
    text = match[0] if match else ""
    unfit = len(text) > LONGEST_NOTES or _NOT_TO_QUOTE.search(text) or text_objection(text, language)
    return "" if unfit else text


def _without_campaign(url: str) -> str:
    """Drop what only says that the reader came from the feed."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    fields = (field for field in parts.query.split("&") if not _CAMPAIGN_FIELD.match(field))
    return urlunsplit(parts._replace(query="&".join(fields), fragment=""))
