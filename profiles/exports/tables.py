"""CSV exports: Pocket's, Raindrop's, and any table with a column of URLs and one of tags."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from profiles.errors import TagveilError
from profiles.exports.dates import parse_date
from profiles.exports.entries import (
    LIKE_A_URL,
    MAX_FOLDER_DEPTH,
    Document,
    Edit,
    Entry,
    clean_tags,
    is_public,
)
from profiles.exports.headers import possible_headers
from profiles.posts import Post

_HEADINGS = {
    "url": ("url", "urls", "href", "link", "uri", "address"),
    "tags": ("tags", "tag", "labels", "keywords"),
    "title": ("title", "name"),
    "notes": ("note", "notes", "description", "extended"),
    "date": (
        "timeadded",
        "created",
        "createdat",
        "date",
        "dateadded",
        "adddate",
        "added",
        "time",
        "timestamp",
    ),
    "folder": ("folder",),
    "private": ("private",),
    "shared": ("shared",),
    "public": ("public",),
}
_SITE_SEPARATORS = {"Pocket CSV": "|", "Raindrop CSV": ","}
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
    def format(self) -> str:
        if "timeadded" in self.headings and "status" in self.headings:
            return "Pocket CSV"
        return "Raindrop CSV" if "excerpt" in self.headings and "created" in self.headings else "CSV"

    @property
    def tags_come_last(self) -> bool:
        return self.columns["tags"] == len(self.headings) - 1

    def retag(self, row_start: int, separator: str, tags: Sequence[str]) -> Edit:
        cell = rf' *+(?:"(?:[^"]++|"")*+"|[^{self.delimiter}\r\n]*+)'
        before = rf"(?:{cell}[{self.delimiter}]){{{self.columns['tags']}}}"
        spill = rf"(?:[{self.delimiter}]++(?=[^\r\n]){cell})*+" if self.tags_come_last else ""
        match = re.compile(f"{before}({cell}{spill})").match(self.text, row_start)
        assert match is not None
        value = (separator + " " if separator + " " in match[1] else separator).join(tags)
        # A tag that moves to the front of its cell must not become a spreadsheet formula.
        if value.startswith(tuple("=+-@")) and not match[1].lstrip('"').startswith(tags[0]):
            value = " " + value
        if match[1].startswith('"') or any(sign in value for sign in self.delimiter + '"\r\n'):
            value = '"' + value.replace('"', '""') + '"'
        return Edit(*match.span(1), value)


def open_table(text: str) -> Document | None:
    table = _find_header(text)
    if table is None:
        return None
    if table.format in _SITE_SEPARATORS:
        return Document(table.format, _entries(table, _SITE_SEPARATORS[table.format], public=False))
    # One separator for the whole file: a guess for each cell would split only some multi-word tags.
    uses = Counter(
        sign for row, _ in table.rows() for sign in "|,;\t " if sign in row.get("tags", "").strip()
    )
    separator = max("|,;\t", key=uses.__getitem__)
    if uses[separator] or not uses[" "]:
        return Document("CSV", _entries(table, separator, public=True))
    remark = "Tags were split at spaces, because no cell of tags holds a comma, a semicolon or a bar."
    return Document("CSV", _entries(table, " ", public=True), remark)


def _find_header(text: str) -> _Table | None:
    lacking, lines = None, (line[0] for line in _LINE.finditer(text))
    for number, _, delimiter, headings, columns in possible_headers(lines, _HEADINGS):
        if "url" in columns and "tags" in columns:
            if headings.count(headings[columns["tags"]]) > 1:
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


def _entries(table: _Table, separator: str, *, public: bool) -> Iterator[Entry]:
    for row, start in table.rows():
        date = row.get("date", "")
        post = Post(
            url=row.get("url", ""),
            title=row.get("title", "").strip(),
            tags=clean_tags(row.get("tags", "").split(separator)),
            notes=row.get("notes", "").strip(),
            public=is_public(row.get, unstated=public),
            saved_at=parse_date(date),
        )
        folders = clean_tags(row.get("folder", "").split("/"))[-MAX_FOLDER_DEPTH:]
        yield Entry(post, date, partial(table.retag, start, separator), folders)
