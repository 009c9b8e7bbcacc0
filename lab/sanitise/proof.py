"""Checks a copy without the readers that made it, since what they cannot see they cannot remove either.

This second reading is crude on purpose. It gathers every field that might hold tags, wherever it stands and
however it is split, and counts its words. The readers must account for each use of a hidden tag's words.
"""

import csv
import html
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from lab.sanitise.history import Combination, History
from profiles.errors import TagveilError
from profiles.exports.entries import Entry
from profiles.exports.files import naming
from profiles.exports.reading import Source
from profiles.posts import tag_key

type Record = list[str]  # one bookmark's fields that might hold tags

_TAG_NAME = re.compile(r"(?<![a-z])(?:(?:hash|document)?tag|label|keywords)", re.IGNORECASE)
_URL_NAME = re.compile(r"\W*(?:urls?|uri|href|link|address)\W*", re.IGNORECASE)
_WORD = re.compile(r"""\w+|[^\w\s,;|"'\[\]\\]""")
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4}|\\[/nrt])+")
_LINK = re.compile(r"<(?:a|post)\s", re.IGNORECASE)
_TAG_ATTRIBUTE = re.compile(r"(?<![\w?&;-])(?:tags?|labels|keywords)\s*+=", re.IGNORECASE)
_OTHER_ATTRIBUTE = re.compile(r"""(?<=["'])\s++[\w:-]++\s*+=\s*+("[^"]*+"|'[^']*+')""")
_HASHTAG = re.compile(r">[#\uff03](?:<span>)?([^<]*+)")
_DATE = re.compile(
    r"(?<![\w.])(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|1\d{9}(?:\d{3}){0,2}\b)"
)


def prove_hidden(copy: Source, after: History, targets: Sequence[Combination]) -> None:
    """Raise unless the second reading bears out the first, on which `after` and its scores rest."""
    tags = sorted({tag for target in targets for tag in target})
    # Dates matter only while all the tags of some combination are still in use.
    apart = {
        tag
        for target in targets
        if len(target) > 1 and all(map(after.entries_with.get, target))
        for tag in target
    }
    for part, entries in copy.parts:
        text = part.data.decode("utf-8-sig", "replace")
        with naming(copy.path, part):
            _check_tags(text, entries, tags)
            if after.period != "bookmark":
                _check_dates(text, entries, apart)


def uses_in_text(copy: Source, tags: Iterable[str]) -> dict[str, int]:
    """How often each tag stands as a word anywhere in the copy: in articles, unknown fields and markup too."""
    texts = []
    for part, _ in copy.parts:
        with suppress(UnicodeDecodeError):  # a picture, say
            texts.append(_plain(part.data.decode()))
    text = "\n".join(texts)
    patterns = {tag: re.escape(_plain(tag)) for tag in tags}
    return {
        tag: len(re.findall(rf"{word}(?<![^\W_]{word})(?![^\W_])", text)) for tag, word in patterns.items()
    }


def _check_tags(text: str, entries: Sequence[Entry], tags: Sequence[str]) -> None:
    seen: Counter[str] = Counter()
    for first, *others in filter(None, _records(text)):
        words = Counter(_words(first))
        for field in others:  # fields may repeat one another
            words |= Counter(_words(field))
        seen.update(words)
    seen.subtract(word for entry in entries for word in _words(" ".join(entry.post.tags)))
    for tag in tags:
        if (own := _words(tag)) and all(seen[word] > 0 for word in own):
            raise TagveilError(
                f"{tag!r} stands among tags that Tagveil cannot read or edit, so no copy was written. "
                "Search the file for it and mend that entry, or export the bookmarks in another format."
            )


def _check_dates(text: str, entries: Sequence[Entry], tags: set[str]) -> None:
    undated = [e for e in entries if e.post.saved_at is None and not tags.isdisjoint(e.post.tag_keys)]
    unread = [date for entry in undated if (date := entry.written_date.strip()) not in ("", "0")]
    if undated and not any(entry.post.saved_at for entry in entries):
        known = (
            text
            for e in entries
            for text in (e.post.url, e.post.title, e.post.notes, *e.post.tags, *e.folders)
        )
        unread += Counter(_DATE.findall(text)) - Counter(_DATE.findall(" ".join(known)))
    if unread:
        raise TagveilError(
            f"Tagveil cannot read dates such as {unread[0][:40]!r}, so it cannot tell which tags were used "
            'together, and no copy was written. Write them as 2024-01-31 in a field named "date", or add '
            "--period bookmark."
        )


def _plain(text: str) -> str:
    return tag_key(html.unescape(_ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), text)))


def _words(text: str) -> list[str]:
    return _WORD.findall(_plain(text))


def _records(text: str) -> Iterator[Record]:
    try:
        # Objects become tuples of pairs, which keeps a repeated key.
        yield from _json_records(json.loads(text, object_pairs_hook=tuple))
    except (ValueError, RecursionError):
        rows = [] if text[:1000].lstrip().startswith("<") else list(_table_records(text))
        yield from rows or _markup_records(text)


def _json_records(root: object) -> Iterator[Record]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if isinstance(node, list):
            waiting += node
        elif isinstance(node, tuple):
            waiting += [value for key, value in node if not _TAG_NAME.search(key)]
            fields = [" ".join(_names(value)) for key, value in node if _TAG_NAME.search(key)]
            if fields and ("type", "Note") in node:  # a Mastodon post repeats its hashtags in its text
                fields.append(" ".join(set(map(tag_key, _HASHTAG.findall(" ".join(_names(node)))))))
            yield fields


def _names(value: object) -> Iterator[str]:
    if isinstance(value, tuple):
        if ("type", "Mention") in value or ("type", "Emoji") in value:
            return
        value = [v for key, v in value if key.lower() in ("name", "label")][:1] or list(map(list, value))
    if isinstance(value, list):
        for item in value:
            yield from _names(item)
    else:
        yield str(value)


def _table_records(text: str) -> Iterator[Record]:
    for delimiter in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):
            for header in islice(rows, 30):
                columns = [at for at, heading in enumerate(header) if _TAG_NAME.search(heading)]
                if columns and any(map(_URL_NAME.fullmatch, header)):
                    last = max(at for at, heading in enumerate(header) if heading.strip())
                    for row in rows:
                        yield [" ".join(row[at : None if at == last else at + 1]) for at in columns]
                    return


def _markup_records(text: str) -> Iterator[Record]:
    """From a link's tags to the last place where its opening tag could end, less its other attributes."""
    for link in _LINK.split(text)[1:]:
        link = re.split(r"</a\s*+>", link, maxsplit=1, flags=re.IGNORECASE)[0]
        ends = [end.start() + 1 for end in re.finditer(r"""["']\s*+/?>""", link)] or [link.rfind(">")]
        fields = _TAG_ATTRIBUTE.split(link[: ends[-1]] if ends[-1] > 0 else link)[1:]
        yield [_OTHER_ATTRIBUTE.sub(" ", field) for field in fields]
