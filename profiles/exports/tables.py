"""CSV exports: those of the tools in `_TOOLS`, and any table with a column of URLs and one of tags."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

from profiles.errors import TagveilError
from profiles.exports.cell_lists import is_list, read_list, write_list
from profiles.exports.dates import day_comes_first, parse_date
from profiles.exports.entries import (
    DATE_NAMES,
    LIKE_A_URL,
    MAX_FOLDER_DEPTH,
    MEANS_PUBLIC,
    Document,
    Edit,
    Entry,
    clean_tags,
    visibility,
)
from profiles.exports.headers import possible_headers
from profiles.posts import Post

_HEADINGS = {
    "url": ("url", "urls", "href", "link", "uri", "address"),
    "tags": ("tags", "tag", "documenttags", "labels", "keywords"),
    "title": ("title", "name"),
    "notes": ("note", "notes", "description", "extended", "selection"),
    "date": DATE_NAMES,
    "folder": ("folder",),
    "location": ("location",),
    **{name: (name,) for name in MEANS_PUBLIC},
}


class _Layout(NamedTuple):
    name: str
    signs: tuple[str, ...] = ()  # headings that only this tool writes together
    separator: str = ","
    public: bool = False  # where a row does not say
    lists: bool = False  # a cell of tags holds a list, such as ["jazz", "piano"]
    day_first: bool | None = None
    built_in_folders: tuple[str, ...] = ()


_INSTAPAPER = _Layout(
    "Instapaper CSV",
    ("selection", "folder", "timestamp"),
    lists=True,
    built_in_folders=("Unread", "Archive", "Starred"),
)
_READWISE = _Layout("Readwise CSV", ("documenttags", "location"), lists=True)
_TOOLS = (
    _Layout("Pocket CSV", ("timeadded", "status"), separator="|"),
    _Layout("Raindrop CSV", ("excerpt", "created")),
    _INSTAPAPER,
    _READWISE,
    _Layout("Readeck CSV", ("labels", "ismarked"), lists=True),
    _Layout("Wallabag CSV", ("mimetype", "creationdate"), day_first=True),
    _Layout("Diigo CSV", ("comments", "annotations", "createdat"), public=True),
    _Layout("LinkAce CSV", ("checkdisabled", "lists"), public=True),
)
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")

# Notes and highlights run past the module's default of 128 KB. The size of the file is the limit.
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True, slots=True)
class _Table:
    text: str
    delimiter: str
    headings: list[str]
    columns: dict[str, int]
    header_line: int
    body_start: int

    def rows(self) -> Iterator[tuple[dict[str, str], int]]:
        """Each row's known cells, and the place in the text where the row starts."""
        start = end = self.body_start
        width = len(self.headings)

        def lines() -> Iterator[str]:
            nonlocal end
            for line in _LINE.finditer(self.text, self.body_start):
                end = line.end()
                yield line[0]

        reader = csv.reader(lines(), delimiter=self.delimiter, skipinitialspace=True, strict=True)
        number = self.header_line + 1
        try:
            for cells in reader:
                # People type url,jazz,piano without the quotes. A stray delimiter further left moves the URL.
                if self.tags_come_last and self._has_url(cells):
                    cells[width - 1 :] = [self.delimiter.join(filter(None, cells[width - 1 :]))]
                elif "".join(cells[width:]).strip():
                    raise TagveilError(
                        f"line {number} has {len(cells)} cells, but the header has {width}. "
                        f"Put quotes around any cell that holds {self.delimiter!r}."
                    )
                if "".join(cells).strip():
                    yield {name: cells[at] for name, at in self.columns.items() if at < len(cells)}, start
                start, number = end, self.header_line + reader.line_num + 1
        except csv.Error:
            raise TagveilError(
                f"the row at line {number} has a stray or unclosed quote. "
                'Close it, and write any quote inside a cell twice ("").'
            ) from None

    def _has_url(self, cells: Sequence[str]) -> bool:
        return len(cells) > self.columns["url"] and bool(LIKE_A_URL.search(cells[self.columns["url"]]))

    @property
    def tags_come_last(self) -> bool:
        return self.columns.get("tags") == len(self.headings) - 1

    def retag(self, row_start: int, join: Callable[[str, Sequence[str]], str], tags: Sequence[str]) -> Edit:
        cell = rf' *+(?:"(?:[^"]++|"")*+"|[^{self.delimiter}\r\n]*+)'
        before = rf"(?:{cell}[{self.delimiter}]){{{self.columns['tags']}}}"
        spill = rf"(?:[{self.delimiter}]++(?=[^\r\n]){cell})*+" if self.tags_come_last else ""
        match = re.compile(f"{before}({cell}{spill})").match(self.text, row_start)
        assert match is not None
        value = join(match[1], tags)
        # A tag that moves to the front of its cell must not become a spreadsheet formula.
        if value.startswith(tuple("=+-@")) and not match[1].lstrip('"').startswith(tags[0]):
            value = " " + value
        if match[1].startswith('"') or any(sign in value for sign in self.delimiter + '"\r\n'):
            value = '"' + value.replace('"', '""') + '"'
        return Edit(*match.span(1), value)


def _join(separator: str, old: str, tags: Sequence[str]) -> str:
    return (separator + " " if separator + " " in old else separator).join(tags)


def _tool(headings: Sequence[str]) -> _Layout | None:
    return next((tool for tool in _TOOLS if set(tool.signs) <= set(headings)), None)


def open_table(text: str) -> Document | None:
    table = _find_header(text)
    if table is None:
        return None
    layout, remark = _tool(table.headings) or _own_layout(table), ""
    if layout.separator == " ":
        remark = "Tags were split at spaces, because no cell of tags holds a comma, a semicolon or a bar."
    elif "tags" not in table.columns:
        remark = "This export has folders but no tags. `tagveil report --folder-tags` counts those."
    return Document(layout.name, _entries(table, layout), remark)


def _own_layout(table: _Table) -> _Layout:
    """One layout for the whole file: a guess for each cell would split only some multi-word tags."""
    cells = [cell for row, _ in table.rows() if (cell := row.get("tags", "").strip())]
    if cells and all(map(is_list, cells)):
        return _Layout("CSV", public=True, lists=True)
    uses = Counter(sign for cell in cells for sign in "|,;\t " if sign in cell)
    separator = max("|,;\t", key=uses.__getitem__)
    return _Layout("CSV", separator=separator if uses[separator] or not uses[" "] else " ", public=True)


def _find_header(text: str) -> _Table | None:
    lacking, lines = None, (line[0] for line in _LINE.finditer(text))
    for number, _, delimiter, headings, columns in possible_headers(lines, _HEADINGS):
        if "url" in columns and ("tags" in columns or _tool(headings) is _INSTAPAPER):
            if "tags" in columns and headings.count(headings[columns["tags"]]) > 1:
                raise TagveilError(f"line {number} names two columns of tags. Join them into one.")
            while not headings[-1]:
                headings.pop()
            *_, line = islice(_LINE.finditer(text), number)
            return _Table(text, delimiter, headings, columns, number, line.end())
        if not lacking and len(headings) > 1 and columns.keys() & {"url", "tags"}:
            lacking = f'the header at line {number} has no "{"tags" if "url" in columns else "url"}" column'
    if lacking:
        raise TagveilError(f"{lacking}. Add one, or give an existing column that name.")
    return None


def _entries(table: _Table, layout: _Layout) -> Iterator[Entry]:
    day_first = day_comes_first(row.get("date", "") for row, _ in table.rows())
    day_first = layout.day_first if day_first is None else day_first
    for row, start in table.rows():
        date, cell = row.get("date", ""), row.get("tags", "").strip()
        listed = is_list(cell, surely=not layout.lists)
        public, unclear = visibility(row.get, unstated=layout.public)
        post = Post(
            url=row.get("url", ""),
            title=row.get("title", "").strip(),
            tags=clean_tags(read_list(cell) if listed else cell.split(layout.separator)),
            notes=row.get("notes", "").strip(),
            public=public,
            saved_at=parse_date(date, day_first),
        )
        folder = "" if row.get("folder") in layout.built_in_folders else row.get("folder", "")
        in_feed = layout is _READWISE and row.get("location") == "feed" and not post.tags
        yield Entry(
            post,
            date,
            partial(table.retag, start, write_list if listed else partial(_join, layout.separator)),
            clean_tags(folder.split("/"))[-MAX_FOLDER_DEPTH:],
            unclear,
            skip="a feed's item that was never saved" if in_feed else "",
        )
