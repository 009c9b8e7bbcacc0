"""Decides whether a page is fit to be a decoy."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from urllib.parse import urlsplit, urlunsplit

from forgery.account import Page, host_of
from forgery.lists import category_of, starter_list, word_list
from forgery.safety import LONGEST_NOTES, blocked, objection, tag_objection, text_objection
from forgery.supply.directory import is_shunned
from forgery.supply.meanings import Meanings
from forgery.supply.tagging import tag
from profiles.categoriser.lexicon import entries_within, find_entry, lexicon
from profiles.findings.detector import Detector, Embed
from profiles.posts import Post
from profiles.spelling import words_of

USUAL_TAGS = 3

_TOUCHY = ("Health", "Society")
_CAMPAIGN_FIELDS = ("utm_", "at_", "ns_", "wt_", "xtor=", "ref=", "source=", "cmp=")
# A full stop after an initial or a short title, such as "Dr", ends no sentence.
_SENTENCE = re.compile(r"[A-Z][^\[\]…]{20,}?(?:[a-z]{4}|\b(?!vs|etc)[a-z]{2,3}|\d)[.!?](?= [A-Z]|$)")
# Under the user's name, a publisher's "I" would be the user.
_NOT_TO_QUOTE = re.compile(
    r"(?i)\b(?:i|me|my|we|us|our|je|nous|ich|wir|appeared first|subscribe|read more)\b|\.\."
)
_PERSONAL = re.compile(r"\b(?:I|[Mm]y|[Mm]e|We|our)\b|!!")


class Screen:
    def __init__(self, embed: Embed, watch_words: Iterable[str] = ()) -> None:
        self.meanings = Meanings(embed)
        self._detector = Detector(self.meanings, watch_words)

    def objection(self, post: Post) -> str | None:
        """Why this may not be posted, by its words or by its meaning."""
        return objection(post) or self._detector.doubts(post)

    def feed_pages(self, items: Sequence[Post], subject: str = "") -> tuple[list[Page], Counter[str]]:
        """The usable items, and why the others are not. A feed with no subject is the user's own, and trusted."""
        items = [replace(item, url=_without_campaign(item.url)) for item in items]
        home = max(hosts := Counter(host_of(item.url) for item in items), key=hosts.__getitem__, default="")
        trusted = not subject
        own_site = 2 * hosts[home] >= len(items) and not is_shunned(home)
        outcomes = [
            self.read(item, subject)
            if trusted or (own_site and host_of(item.url) == home)
            else "on a site that nobody vouches for"
            for item in items
        ]
        pages = [each for each in outcomes if isinstance(each, Page)]
        return pages, Counter(each for each in outcomes if isinstance(each, str))

    def read(self, item: Post, subject: str = "") -> Page | str:
        """A feed's item as a page, or what is wrong with it."""
        summary = item.notes[:LONGEST_NOTES]
        if why := objection(Post(item.url, item.title)) or blocked(" ".join([summary, *item.tags])):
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
        post = Post(item.url, item.title, found.tags, _sentence(item.notes), saved_at=item.saved_at)
        touched = tuple(sorted(found.topics.union(lexicon()[word] or "" for word in named)))
        return Page(post, "feed", touched, tuple(self.meanings.fits(post.title, post.tags)))


@lru_cache(maxsize=2048)
def seen_page(post: Post) -> Page | None:
    """Another person's bookmark, with those of their tags that name a topic. Their notes are their own."""
    tags = _topical(find_entry(words_of(label)) for label in post.tags)
    page = Post(post.url, " ".join(post.title.split()), tuple(tags or ()))
    named = _topical(entries_within(words_of(page.title)))
    if not (post.public and tags) or named is None or objection(page) or blocked(" ".join(post.tags)):
        return None
    return Page(page, "seen", tuple({lexicon()[word] or "" for word in named}))


@cache
def starter_pages() -> list[Page]:
    listed = starter_list().items()
    return [Page(post, "starter", (name,)) for name, posts in listed for post in posts if not objection(post)]


def stand_in_pages() -> list[Page]:
    """For a rehearsal before any feed is fetched: the starter pages, with as few tags as feeds' pages have."""
    return [
        replace(page, post=replace(page.post, tags=page.post.tags[-USUAL_TAGS:])) for page in starter_pages()
    ]


def _topical(entries: Iterable[str | None]) -> list[str] | None:
    """Those of the lexicon's entries that name a topic, or None if one names a touchy one."""
    words = [word for word in entries if word and lexicon()[word]]
    if any(lexicon()[word] in _TOUCHY and word not in word_list("tame.txt") for word in words):
        return None
    return [word for word in dict.fromkeys(words) if not tag_objection(word)]


def _sentence(summary: str) -> str:
    """The summary's first sentence, if it is whole and anyone could quote it."""
    match = _SENTENCE.match(summary[: LONGEST_NOTES + 2].partition("\n")[0])
    text = match[0] if match else ""
    return "" if len(text) > LONGEST_NOTES or _NOT_TO_QUOTE.search(text) or text_objection(text) else text


def _without_campaign(url: str) -> str:
    """Drop what only says that the reader came from the feed."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    fields = (field for field in parts.query.split("&") if not field.lower().startswith(_CAMPAIGN_FIELDS))
    return urlunsplit(parts._replace(query="&".join(fields), fragment=""))
