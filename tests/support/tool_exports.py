"""Writes bookmarks as the read-it-later tools and Mastodon do, without any of the code under test."""

import csv
import html
import io
import json

from tests.support.export_files import iso, table, zipped

FOLLOWERS = "https://example.org/users/me/followers"
PUBLIC = "https://www.w3.org/ns/activitystreams#Public"


def _compact(value):
    return json.dumps(value, separators=(",", ":"))


def karakeep_json(posts):
    bookmarks = [
        {"createdAt": p.saved_at, "title": p.title, "tags": p.tags, "lists": ["l1"]}
        | {"content": {"type": "link", "url": p.url}, "note": p.notes or None, "archived": False}
        for p in posts
    ]
    return json.dumps({"bookmarks": bookmarks, "lists": [{"id": "l1", "name": "Music"}]}, indent=2)


def karakeep_html(posts):
    links = "".join(
        f'    <DT><A HREF="{p.url}" ADD_DATE="{p.saved_at}" TAGS="{",".join(p.tags)}">'
        f"{html.escape(p.title)}</A>\n"
        for p in posts
    )
    return f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<TITLE>Bookmarks</TITLE>\n<DL><p>\n{links}</DL><p>"


def linkwarden_link(p):
    tags = [{"id": len(tag), "name": tag, "ownerId": 1} for tag in p.tags]
    dates = {"importDate": iso(p), "createdAt": "2025-01-01T00:00:00.000Z"}
    return {"name": p.title, "type": "url", "description": p.notes, "url": p.url, "tags": tags} | dates


def linkwarden_json(posts, pinned=()):
    collections = [{"name": "Music", "isPublic": p.public, "links": [linkwarden_link(p)]} for p in posts]
    return _compact(
        {"name": "me", "collections": collections, "pinnedLinks": [*map(linkwarden_link, pinned)]}
    )


def wallabag_json(posts):
    return _compact([
        {"is_archived": 0, "tags": p.tags, "is_public": p.public, "title": p.title, "url": p.url}
        | {"content": "<p>Blues, jazz, soul</p>", "created_at": iso(p).replace("Z", "+0000")}
        for p in posts
    ])  # fmt: skip


def wallabag_csv(posts):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";", lineterminator="\n")
    writer.writerow(["Title", "URL", "Content", "Tags", "MIME Type", "Language", "Creation date"])
    for p in posts:
        date = f"{iso(p)[8:10]}/{iso(p)[5:7]}/{iso(p)[:4]} {iso(p)[11:19]}"
        writer.writerow([p.title, p.url, "<p>Text</p>", ", ".join(p.tags), "text/html", "en", date])
    return text.getvalue()


def readeck_csv(posts):
    rows = [(p.url, p.title, iso(p), _compact(p.tags), "false", "false", "article") for p in posts]
    return table("url,title,created,labels,is_archived,is_marked,type", rows)


def readeck_html(posts):
    def link(p):
        tags = ",".join(html.escape(tag).replace(",", "&#44;") for tag in p.tags)
        attributes = f'href="{html.escape(p.url)}" add_date="{p.saved_at}" tags="{tags}"'
        return f"<dt><a {attributes}>{html.escape(p.title)}</a></dt>\n"

    head = "<!doctype NETSCAPE-Bookmark-file-1>\n<title>Readeck Bookmarks</title>\n"
    return f"{head}<dl><p><dt><h3>Favorite</h3></dt>\n<dl><p>{''.join(map(link, posts))}</p>\n</dl></p></dl>"


def linkace_csv(posts):
    rows = [(p.url, p.title, p.notes, 1 if p.public else 2, "", iso(p), ",".join(p.tags), "") for p in posts]
    return table("url,title,description,visibility,check_disabled,created_at,tags,lists", rows)


def linkace_1_csv(posts):
    rows = [(p.url, p.title, p.notes, "" if p.public else 1, "", iso(p), ",".join(p.tags), "") for p in posts]
    return table("url,title,description,is_private,check_disabled,created_at,tags,lists", rows)


def instapaper_csv(posts):
    rows = [(p.url, p.title, p.notes, "Unread", p.saved_at, _compact(p.tags)) for p in posts]
    return table("URL,Title,Selection,Folder,Timestamp,Tags", rows)


def diigo_csv(posts):
    rows = [(p.title, p.url, ",".join(p.tags) or "no_tag", p.notes, "", "", iso(p)) for p in posts]
    return table("title,url,tags,description,comments,annotations,created_at", rows)


def omnivore_json(posts):
    items = [
        {"title": p.title, "description": p.notes, "url": p.url, "labels": p.tags, "savedAt": iso(p)}
        for p in posts
    ]
    return json.dumps(items, indent=2, ensure_ascii=False)


def omnivore_zip(posts):
    article = '<dl><dt><a href="https://example.org/not-saved">A term</a></dl>'
    return zipped({"metadata_0_to_20.json": omnivore_json(posts), "content/page.html": article})


def readwise_csv(posts):
    rows = [(p.title, p.url, "01a", list(p.tags), iso(p), 0, "new", True) for p in posts]
    return table("Title,URL,ID,Document tags,Saved date,Reading progress,Location,Seen", rows)


def mastodon_activity(p):
    links = (
        f'<a href="https://example.org/tags/x" rel="tag">#<span>{html.escape(t)}</span></a>' for t in p.tags
    )
    content = f"<p>Hello {''.join(links)}</p>"
    tags = [{"type": "Mention", "name": "@jazz@example.org"}]
    tags += [{"type": "Hashtag", "name": f"#{tag}"} for tag in p.tags]
    note = {"type": "Note", "url": p.url, "content": content, "contentMap": {"en": content}, "tag": tags}
    return {
        "type": "Create",
        "published": iso(p),
        "to": [FOLLOWERS],
        "cc": [PUBLIC] * p.public,
        "object": note,
    }


def mastodon_outbox(posts):
    return _compact({"type": "OrderedCollection", "orderedItems": list(map(mastodon_activity, posts))})


def mastodon_zip(posts):
    likes = _compact({"type": "OrderedCollection", "orderedItems": ["https://example.org/liked"]})
    return zipped({"outbox.json": mastodon_outbox(posts), "likes.json": likes, "avatar.png": b"\xff"})


# Each writer's format, and the fields that it does not carry, as they are then read.
TOOLS = {
    karakeep_json: ("Karakeep JSON", {"public": False}),
    karakeep_html: ("Netscape HTML", {"public": True, "notes": ""}),
    linkwarden_json: ("Linkwarden JSON", {}),
    wallabag_json: ("Wallabag JSON", {"notes": ""}),
    wallabag_csv: ("Wallabag CSV", {"public": False, "notes": ""}),
    readeck_csv: ("Readeck CSV", {"public": False, "notes": ""}),
    readeck_html: ("Netscape HTML", {"public": False, "notes": ""}),
    linkace_csv: ("LinkAce CSV", {}),
    linkace_1_csv: ("LinkAce CSV", {}),
    instapaper_csv: ("Instapaper CSV", {"public": False}),
    diigo_csv: ("Diigo CSV", {"public": True}),
    omnivore_json: ("Omnivore JSON", {"public": False}),
    omnivore_zip: ("Omnivore JSON in a ZIP", {"public": False}),
    readwise_csv: ("Readwise CSV", {"public": False, "notes": ""}),
    mastodon_outbox: ("Mastodon outbox", {"notes": ""}),
    mastodon_zip: ("Mastodon outbox in a ZIP", {"notes": ""}),
}
