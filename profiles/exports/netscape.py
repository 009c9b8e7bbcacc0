"""Netscape bookmark files, as browsers and most sites write them, and Pocket's older HTML."""

import codecs
import re
from collections.abc import Iterator, Sequence
from functools import partial

from profiles.errors import TagveilError
from profiles.exports.dates import parse_date
from profiles.exports.entries import MAX_FOLDER_DEPTH, Document, Edit, Entry, clean_tags, visibility
from profiles.exports.markup import Tag, read_tag, sections, unescape
from profiles.posts import Post

MAX_ENTRY = 16_000_000  # characters, when a file is read in pieces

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
_READECK = re.compile(r"<TITLE>\s*+Readeck Bookmarks", re.IGNORECASE)
_SIGNS = re.compile(r"<!DOCTYPE\s++NETSCAPE-Bookmark|<TITLE>\s*+(?:Bookmarks<|Pocket Export)", re.IGNORECASE)
_HIDES_DOT_TAGS = re.compile("<H1>Shaarli export of |<TITLE>Pinboard Bookmarks", re.IGNORECASE)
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


class NetscapeReader:
    """Reads a file of any size piece by piece, holding only the entry that is still unfinished.

    Every entry comes out as it stands: none is merged, dropped or reordered. Bytes are UTF-8.
    """

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
        self._pieces: list[str] = []
        self._size, self._enough = 0, _HEAD
        self._head = ""

    def feed(self, chunk: bytes | str) -> list[Post]:
        """The posts that are now known to be whole. A later call, or `close`, gives the rest."""
        self._pieces.append(chunk if isinstance(chunk, str) else self._decoder.decode(chunk))
        self._size += len(self._pieces[-1])
        if self._size < self._enough:
            return []
        posts = [entry.post for entry in self.entries(last=False)]
        if self._size > MAX_ENTRY:
            raise TagveilError(
                f"One entry is over {MAX_ENTRY // 10**6} MB long. Shorten it, or leave it out."
            )
        return posts

    def close(self) -> list[Post]:
        return [entry.post for entry in self.entries(self._decoder.decode(b"", final=True))]

    def entries(self, more: str = "", *, last: bool = True) -> Iterator[Entry]:
        """Read on. Folders and edits are right only where `more` is the whole file."""
        text = "".join([*self._pieces, more])
        self._head = self._head or text[:_HEAD]
        readeck = _READECK.search(self._head)  # its only folders are Favorite, Archived and the rest
        # Sites mark the private entries, except for those where everything starts out private.
        public = not (_POCKET.search(self._head) or _RAINDROP.search(self._head) or readeck)
        shaarli = _SHAARLI.search(self._head)
        folders, position, unread = _Folders(), 0, 0
        for opening, limit in sections(_SHAARLI_ENTRY if shaarli else _ENTRY, text):
            if limit == len(text) and not last:
                break
            unread = limit
            if shaarli and (line := _SHAARLI_LINE.match(text, opening.end(), limit)):
                yield _shaarli_entry(line, limit)
                position = limit
                continue
            folders.follow(text, position, opening.start())
            link = read_tag(text, opening.end(), limit)
            position = _content_end(text, link.end, limit)
            yield _entry(link, text[link.end : position], () if readeck else folders.path(), public=public)
        self._pieces, self._size = [text[unread:]], len(text) - unread
        self._enough = 2 * self._size  # so that a long entry is not searched again for every chunk


def read_netscape(text: str) -> Iterator[Post]:
    return (entry.post for entry in NetscapeReader().entries(text))


def open_netscape(text: str) -> Document | None:
    if not (_SIGNS.search(text, 0, _HEAD) or _ENTRY.search(text)):
        return None
    name = "Pocket HTML" if _POCKET.search(text, 0, _HEAD) else "Netscape HTML"
    prefix = "." if _HIDES_DOT_TAGS.search(text, 0, _HEAD) else None
    return Document(name, NetscapeReader().entries(text), hidden_prefix=prefix)


def _entry(link: Tag, content: str, folders: tuple[str, ...], *, public: bool) -> Entry:
    title, notes = _title_and_notes(content)
    date = link.get("add_date") or link.get("time_added")
    public, unclear = visibility(link.get, unstated=public)
    post = Post(
        url=link.get("href"),
        title=title,
        tags=clean_tags(link.split("tags", ",")),
        notes=notes or link.get("description"),
        public=public,
        saved_at=parse_date(date),
    )
    return Entry(post, date, link.retag("tags", ","), folders, unclear)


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
