"""Netscape bookmark files, as browsers and most sites write them, and Pocket's older HTML."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from profiles.exports.dates import parse_date
from profiles.exports.entries import MAX_FOLDER_DEPTH, Document, Edit, Entry, clean_tags, is_public
from profiles.exports.markup import read_tag, sections, unescape
from profiles.posts import Post

# A link inside a title or a note is no entry: it follows no <DT> and has none of these attributes.
_ENTRY = re.compile(r"<DT>\s*+<A(?=\s)|<A(?=\s)(?=[^<>]*?\s(?:ADD_DATE|TIME_ADDED|TAGS)=)", re.IGNORECASE)
_STRUCTURE = re.compile(
    r"(?P<open><DL\b[^<>]*+>)|(?P<close></DL\s*+>)|<DT>\s*+<H3\b(?P<attributes>[^<>]*+)>(?P<folder>[^<]*+)",
    re.IGNORECASE,
)
_TITLE_END = re.compile(r"</A\s*+>", re.IGNORECASE)
_NOTE = re.compile(r"<DD\s*+>", re.IGNORECASE)
_POCKET = re.compile(r"<TITLE>\s*+Pocket Export|\sTIME_ADDED=", re.IGNORECASE)
_RAINDROP = re.compile(r"<TITLE>\s*+Raindrop\.io", re.IGNORECASE)
_SIGNS = re.compile(r"<!DOCTYPE\s++NETSCAPE-Bookmark|<TITLE>\s*+(?:Bookmarks<|Pocket Export)", re.IGNORECASE)
_BUILT_IN_FOLDER = re.compile("PERSONAL_TOOLBAR_FOLDER|UNFILED_BOOKMARKS_FOLDER", re.IGNORECASE)
_HEAD = 2000

# Since 2020 Shaarli has escaped nothing in its exports, so only their fixed layout delimits the fields.
_SHAARLI = re.compile(
    r"<H1>Shaarli export of \w++ bookmarks on \w++, \d++ \w++ [2-9]\d [^<]*+</H1>\s*+<DL><p>\r?\n"
)
_SHAARLI_ENTRY = re.compile(r"(?<![^\n])[ \t]*+<DT><A(?=\s)", re.IGNORECASE)
_SHAARLI_LINE = re.compile(
    r' HREF="(?>(?P<url>.*?)" ADD_DATE="(?P<date>-?\d*+)")(?: LAST_MODIFIED="\d*+")?'
    r' PRIVATE="(?P<private>\d?)"'
    r' TAGS="(?>(?P<tags>.*?)">)(?>(?P<title>.*?)</A>(?=\r?\n<DD>|\s*+(?:</DL>|\Z)))(?:\r?\n<DD>)?',
    re.DOTALL,
)


def read_netscape(text: str) -> Iterator[Post]:
    """Every entry as it stands: none is merged, dropped or reordered."""
    return (entry.post for entry in _entries(text))


def open_netscape(text: str) -> Document | None:
    if not (_SIGNS.search(text, 0, _HEAD) or _ENTRY.search(text)):
        return None
    return Document("Pocket HTML" if _POCKET.search(text, 0, _HEAD) else "Netscape HTML", _entries(text))


def _entries(text: str) -> Iterator[Entry]:
    # Sites mark the private entries, except for these two, where everything starts out private.
    public = not (_POCKET.search(text, 0, _HEAD) or _RAINDROP.search(text, 0, _HEAD))
    shaarli = _SHAARLI.search(text, 0, _HEAD)
    folders = _Folders()
    position = 0
    for opening, limit in sections(_SHAARLI_ENTRY if shaarli else _ENTRY, text):
        if shaarli and (line := _SHAARLI_LINE.match(text, opening.end(), limit)):
            yield _shaarli_entry(line, limit)
            position = limit
            continue
        folders.follow(text, position, opening.start())
        link = read_tag(text, opening.end(), limit)
        position = _content_end(text, link.end, limit)
        title, notes = _title_and_notes(text[link.end : position])
        date = link.get("add_date") or link.get("time_added")
        post = Post(
            url=link.get("href"),
            title=title,
            tags=clean_tags(link.get("tags").split(",")),
            notes=notes or link.get("description"),
            public=is_public(link.get, unstated=public),
            saved_at=parse_date(date),
        )
        yield Entry(post, date, link.retag("tags", ","), folders.path())


def _content_end(text: str, start: int, limit: int) -> int:
    """Where an entry's title and note end. A list that opens and closes within a note belongs to it."""
    depth = 0
    for token in _STRUCTURE.finditer(text, start, limit):
        depth += 1 if token["open"] else -1
        if depth < 0 or token["folder"] is not None:
            return token.start()
    return limit


def _title_and_notes(content: str) -> tuple[str, str]:
    first_end = _TITLE_END.search(content)
    note = _NOTE.search(content, first_end.end() if first_end else 0) or _NOTE.search(content)
    title, notes = (content[: note.start()], content[note.end() :].strip()) if note else (content, "")
    # The last </A> on the line is the entry's own, since a title can hold a link.
    if first_end:
        line_end = title.find("\n", first_end.end())
        ends = _TITLE_END.finditer(title, 0, line_end if line_end >= 0 else len(title))
        title = title[: max((end.start() for end in ends), default=len(title))]
    for closer in ("<DT>", "<HR>", "</DT>", "</DD>"):  # what may stand between a note and the next entry
        if notes[-len(closer) :].upper() == closer:
            notes = notes[: -len(closer)].rstrip()
    return unescape(title.strip()), unescape(notes)


def _shaarli_entry(line: re.Match[str], limit: int) -> Entry:
    notes = line.string[line.end() : limit] if line[0].endswith("<DD>") else ""
    if limit == len(line.string) and "</DL><p>" in notes:
        notes = notes.rpartition("</DL><p>")[0]
    post = Post(
        url=line["url"],
        title=line["title"],
        tags=clean_tags(line["tags"].split(",")),
        notes=notes.removesuffix("\r\n" if line[0].endswith("\r\n<DD>") else "\n"),
        public=line["private"] != "1",
        saved_at=parse_date(line["date"]),
    )
    return Entry(post, line["date"], partial(_retag_shaarli, *line.span("tags")))


def _retag_shaarli(start: int, end: int, tags: Sequence[str]) -> Edit:
    return Edit(start, end, ",".join(tags))


class _Folders:
    """The folders that are open at a place in the file. A list with no name of the user's holds ''."""

    def __init__(self) -> None:
        self._open: list[str] = []
        self._heading = ""

    def follow(self, text: str, start: int, end: int) -> None:
        for token in _STRUCTURE.finditer(text, start, end):
            if token["open"]:
                self._open.append(self._heading)
            elif token["close"]:
                del self._open[-1:]
            is_named = token["folder"] and not _BUILT_IN_FOLDER.search(token["attributes"])
            self._heading = unescape(token["folder"]).strip() if is_named else ""

    def path(self) -> tuple[str, ...]:
        return tuple(filter(None, self._open[-MAX_FOLDER_DEPTH:]))
