"""Reads who tagged what, and when, from a HetRec data set or any table of user, item and tag."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import tee
from pathlib import Path
from typing import Final

from profiles.errors import TagveilError
from profiles.exports.dates import day_comes_first, read_date
from profiles.exports.entries import visibility
from profiles.exports.headers import Header, possible_headers
from profiles.posts import Post, tag_key

MAX_BYTES = 500_000_000

# Header names, most telling first, without case, spaces or punctuation.
_THINGS = ("item", "bookmark", "artist", "movie", "resource", "document", "track", "book", "product", "page")
_COLUMNS = {
    "user": ("userid", "user", "username", "uid", "author"),
    "item": (*(f"{thing}id" for thing in _THINGS), *_THINGS, "url", "href", "link"),
    "tag": ("tag", "tagvalue", "tagname", "keyword"),
    "tags": ("tags", "keywords"),
    "tag_id": ("tagid",),
    "time": ("timestamp", "datetime", "date", "time", "createdat", "created", "savedat"),
    "title": ("title",),
    "notes": ("notes", "description"),
    "public": ("public", "shared"),
    "private": ("private",),
    **{part: (part, f"date{part}") for part in ("year", "month", "day", "hour", "minute", "second")},
}


@dataclass(frozen=True, slots=True)
class Folksonomy:
    """Each user's posts, oldest first if dated. A post's `url` is the data set's name for the item."""

    name: str
    posts: Mapping[str, Sequence[Post]]
    dated: bool = False  # every post has a date, or none has
    timed: bool = False  # the dates include the time of day


def load_folksonomy(path: Path) -> Folksonomy:
    """Read a CSV or TSV file, a HetRec `user_tagged*.dat` file, or the folder that holds one."""
    source = _assignments_in(path) if path.is_dir() else path
    try:
        drafts = _read_posts(source)
    except csv.Error as error:
        raise TagveilError(f"{source} is not a well-formed table ({error}). Check its quotes.") from None
    if not drafts:
        raise TagveilError(f"{source} has a header but no tagged items. Add rows of user, item and tag.")
    # Spreadsheets count days from 1900. As Unix seconds, such numbers would all fall within one day.
    if all(20_000 < (draft.saved_at or 0) < 80_000 for draft in drafts.values()):
        for draft in drafts.values():
            draft.saved_at = round(((draft.saved_at or 0) - 25569) * 86400.0, 0)
    titles = _lookup(source.with_name("bookmarks.dat"), 2) if source.name.startswith("user_taggedb") else {}
    posts: dict[str, list[Post]] = {}
    for (user, item), draft in drafts.items():
        title = draft.title or titles.get(item, "")
        post = Post(item, title, tuple(draft.tags.values()), draft.notes, draft.public, draft.saved_at)
        posts.setdefault(user, []).append(post)
    for history in posts.values():
        history.sort(key=lambda post: post.saved_at or 0.0)
    times = [draft.saved_at for draft in drafts.values() if draft.saved_at is not None]
    # Midnight in one time zone, with daylight saving, gives a few times of day but no real ones.
    timed = len({time % 86400 for time in times}) > 4
    return Folksonomy(path.resolve().name, posts, dated=bool(times), timed=timed)


@dataclass(slots=True)
class _Draft:
    title: str
    notes: str
    public: bool
    saved_at: float | None
    tags: dict[str, str] = field(default_factory=dict)  # by key, as first spelt


def _assignments_in(folder: Path) -> Path:
    # The file with calendar dates sorts last. Its twin's timestamps shift them by a time zone.
    found = sorted(folder.glob("user_tagged*.dat"))
    if not found:
        raise TagveilError(
            f"{folder} holds no user_tagged*.dat file. Name a HetRec folder, or a CSV file of user, "
            "item and tag."
        )
    return found[-1]


def _read_posts(source: Path) -> dict[tuple[str, str], _Draft]:
    columns, rows = _table(source)
    tag_names = None
    if "tag" not in columns and "tags" not in columns:
        if not source.with_name("tags.dat").is_file():
            raise TagveilError(
                f"{source} gives tags by number only. Put the data set's tags.dat beside it, "
                "or add a column named tag."
            )
        tag_names = _lookup(source.with_name("tags.dat"), 1)
    day_first = None
    if "time" in columns:
        rows, ahead = tee(rows)
        day_first = day_comes_first(row[columns["time"]] for _, row in ahead)
        del ahead  # or it would hold on to every row
    drafts: dict[tuple[str, str], _Draft] = {}
    for line, row in rows:
        try:
            cells = {name: row[position].strip() for name, position in columns.items()}
            if not cells["user"] or not cells["item"]:
                raise ValueError("the user or the item is empty. Fill it in or remove the row")
            tags, saved_at = _tags(cells, tag_names), _time(cells, day_first)
        except ValueError as error:
            raise TagveilError(f"{source}, line {line}: {error}.") from None
        if not tags:
            continue
        draft = drafts.get((cells["user"], cells["item"]))
        if draft is None:
            public, _ = visibility(cells.get, unstated=True)
            draft = _Draft(cells.get("title", ""), cells.get("notes", ""), public, saved_at)
            drafts[cells["user"], cells["item"]] = draft
        elif saved_at is not None and draft.saved_at is not None:
            draft.saved_at = min(draft.saved_at, saved_at)
        for tag in tags:
            draft.tags.setdefault(tag_key(tag), tag)
    return drafts


def _text(path: Path, encoding: str) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise TagveilError(f"{path} is larger than {MAX_BYTES // 10**6} MB. Use a sample of its users.")
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeDecodeError:
        raise TagveilError(f"{path} is not UTF-8 text. Unpack it, or save it again as CSV UTF-8.") from None
    return unicodedata.normalize("NFC", text)


def _lookup(path: Path, column: int) -> dict[str, str]:
    """One column of a HetRec table, by the id in its first. They were published in Latin-1."""
    if not path.is_file():
        return {}
    rows = (line.split("\t") for line in io.StringIO(_text(path, "latin-1")))
    return {row[0].strip(): row[column].strip() for row in rows if len(row) > column}


def _table(source: Path) -> tuple[dict[str, int], Iterator[tuple[int, list[str]]]]:
    """Find the header. Return the known columns' positions, and the numbered rows under it."""
    lines = io.StringIO(_text(source, "utf-8-sig"))
    for header in possible_headers(lines, _COLUMNS):
        columns, headings = header.columns, header.headings
        if {"user", "item"} <= columns.keys() and columns.keys() & {"tag", "tags", "tag_id"}:
            if {"date", "time"} <= set(headings) and columns["time"] == headings.index("date"):
                columns["clock"] = headings.index("time")
            return columns, _rows(source, lines, header)
    raise TagveilError(
        f"{source} has no header that names the columns user, item and tag. "
        "Begin it with a line such as: user,item,tag,time (time is optional)."
    )


def _rows(source: Path, lines: Iterator[str], header: Header) -> Iterator[tuple[int, list[str]]]:
    delimiter, width = header.delimiter, len(header.headings)
    # Research TSV files have no quoting, and their tags may begin with a quote.
    quoted = delimiter != "\t" or '"' in header.text
    quoting: Final = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)
    for row in reader:
        line = header.line + reader.line_num
        if not quoted:  # a spreadsheet still quotes the odd cell
            row = [
                cell[1:-1].replace('""', '"') if cell[:1] == '"' == cell[1:][-1:] else cell for cell in row
            ]
        if not "".join(row).strip():
            continue
        if len(row) == 1 or "".join(row[width:]).strip():
            found = "is one cell" if len(row) == 1 else f"are {len(row)} cells"
            advice = (
                f"Put quotes around any cell that contains {delimiter!r} or a line break"
                if quoted
                else "If a cell contains a tab or a line break, save the file as CSV"
            )
            raise TagveilError(f"{source}, line {line}: there {found} under {width} headings. {advice}.")
        yield line, row + [""] * (width - len(row))


def _tags(cells: Mapping[str, str], names: Mapping[str, str] | None) -> list[str]:
    if names is not None:
        if cells["tag_id"] not in names:
            raise ValueError(f"tags.dat has no tag {cells['tag_id']!r}. Use the data set's own tags.dat")
        tags = [names[cells["tag_id"]]]
    elif "tag" in cells:
        tags = [cells["tag"]]
    else:
        tags = [tag.strip() for tag in re.split("[,;|]", cells["tags"])]
    return [tag for tag in tags if tag]


def _time(cells: Mapping[str, str], day_first: bool | None) -> float | None:
    if "time" in cells:
        return _parse_time(f"{cells['time']} {cells.get('clock', '')}".strip(), day_first)
    if "year" not in cells or "month" not in cells:
        return None
    day = f"{cells['year']}-{cells['month']:0>2}-{cells.get('day', '1'):0>2}"
    clock = ":".join(f"{cells.get(part, '0'):0>2}" for part in ("hour", "minute", "second"))
    return _parse_time(f"{day} {clock}")


@lru_cache(maxsize=4096)
def _parse_time(text: str, day_first: bool | None = None) -> float:
    try:
        return read_date(text, day_first)
    except ValueError as error:
        raise ValueError(
            f"{error}. Write dates as 2024-01-31 or 2024-01-31 14:05, or in Unix seconds"
        ) from None
