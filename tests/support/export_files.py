"""Writes the same bookmarks in every export format, without any of the code under test."""

import csv
import html
import io
import json
import zipfile
from datetime import UTC, datetime

from profiles.posts import Post

DAY = 86400
START = 1_600_000_000


def post(number, *tags, day=None, **fields):
    """A bookmark saved on a day of its own, unless `day` is given."""
    saved_at = START + DAY * (number if day is None else day)
    defaults = {"url": f"https://example.org/{number}", "title": f"Page {number}", "saved_at": saved_at}
    return Post(tags=tags, **defaults | fields)


def iso(entry):
    return f"{datetime.fromtimestamp(entry.saved_at, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _attributes(**values):
    return " ".join(f'{name}="{html.escape(str(value))}"' for name, value in values.items())


def table(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header.split(","), *rows])
    return text.getvalue()


def netscape(posts):
    lines = [
        "<!DOCTYPE NETSCAPE-Bookmark-file-1>",
        "<TITLE>Bookmarks</TITLE>",
        "<H1>Bookmarks</H1>",
        "<DL><p>",
    ]
    for p in posts:
        link = _attributes(
            HREF=p.url, ADD_DATE=p.saved_at or "", PRIVATE=int(not p.public), TAGS=",".join(p.tags)
        )
        lines.append(
            f"<DT><A {link}>{html.escape(p.title)}</A>" + bool(p.notes) * f"\n<DD>{html.escape(p.notes)}"
        )
    return "\n".join([*lines, "</DL><p>\n"])


def shaarli(posts):
    """As Shaarli 0.12 writes it: nothing is escaped."""
    text = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<H1>Shaarli export of all bookmarks on "
    text += "Mon, 17 Jul 23 14:31:25 +0200</H1>\n<DL><p>\n"
    for p in posts:
        text += f'<DT><A HREF="{p.url}" ADD_DATE="{p.saved_at}" PRIVATE="{int(not p.public)}" '
        text += f'TAGS="{",".join(p.tags)}">{p.title}</A>' + bool(p.notes) * f"\n<DD>{p.notes}" + "\n"
    return text + "</DL><p>\n"


def pocket_html(posts):
    links = (
        f"<li><a {_attributes(href=p.url, time_added=p.saved_at, tags=','.join(p.tags))}>"
        f"{html.escape(p.title)}</a></li>\n"
        for p in posts
    )
    return f"<!DOCTYPE html>\n<title>Pocket Export</title>\n<h1>Unread</h1>\n<ul>\n{''.join(links)}</ul>\n"


def _pinboard(p, tags_key):
    shared = "yes" if p.public else "no"
    fields = {"href": p.url, "description": p.title, "extended": p.notes, "time": iso(p), "shared": shared}
    return fields | {tags_key: " ".join(p.tags)}


def pinboard_json(posts):
    return json.dumps([_pinboard(p, "tags") for p in posts])


def pinboard_xml(posts):
    elements = "".join(f"<post {_attributes(**_pinboard(p, 'tag'))} />\n" for p in posts)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<posts user="me">\n{elements}</posts>\n'


def delicious_json(posts):
    items = [
        {"title": p.title, "tags": p.tags, "url": p.url, "description": p.notes}
        | {"created": str(p.saved_at), "private": str(int(not p.public))}
        for p in posts
    ]
    return json.dumps(items, indent=2, ensure_ascii=False)


def firefox_json(posts):
    places = [
        {"title": p.title, "dateAdded": p.saved_at * 10**6, "tags": ",".join(p.tags)}
        | {"type": "text/x-moz-place", "uri": p.url}
        for p in posts
    ]
    return json.dumps({"type": "text/x-moz-place-container", "root": "placesRoot", "children": places})


def pocket_csv(posts):
    rows = [(p.title, p.url, p.saved_at, "", "|".join(p.tags), "unread") for p in posts]
    return table("title,url,time_added,cursor,tags,status", rows)


def raindrop_csv(posts):
    rows = [(7, p.title, p.notes, "", p.url, "Unsorted", ", ".join(p.tags), iso(p), "false") for p in posts]
    return table("id,title,note,excerpt,url,folder,tags,created,favorite", rows)


def plain_csv(posts):
    rows = [(p.url, p.title, p.notes, iso(p), not p.public, ",".join(p.tags)) for p in posts]
    return table("url,title,notes,date,private,tags", rows)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return data.getvalue()


def pocket_zip(posts):
    parts = {"part_000000.csv": pocket_csv(posts[:1]), "part_000001.csv": pocket_csv(posts[1:])}
    return zipped(parts | {"annotations/part_000000.json": '[{"url": "https://example.org/x"}]'})


WRITERS = [
    netscape,
    shaarli,
    pocket_html,
    pinboard_json,
    pinboard_xml,
    delicious_json,
    firefox_json,
    pocket_csv,
    raindrop_csv,
    plain_csv,
    pocket_zip,
]


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def save(folder, content, name="export"):
    """The name has no suffix, since formats are recognised by content."""
    path = folder / name
    path.write_bytes(as_bytes(content))
    return path
