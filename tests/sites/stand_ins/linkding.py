"""linkding. Saving a known URL overwrites it and reports success; tags are records that outlive bookmarks."""

import re
from datetime import datetime
from html import escape
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from tests.sites.stand_ins.base import StandIn, as_json, as_text, handles, now

CSRF = "c5rf" * 8
_UNUSED = (
    "web_archive_snapshot_url",
    "favicon_url",
    "preview_image_url",
    "website_title",
    "website_description",
)
_BLANK = {"title": "", "description": "", "notes": "", "unread": False, "shared": False}


def redirect(location, *cookies):
    return 302, [("Location", location), *(("Set-Cookie", f"{each}; Path=/") for each in cookies)], b""


class Linkding(StandIn):
    def __init__(self, tls=None):
        self.tags, self.last_tag, self.auto_tags = {}, 0, {}
        super().__init__(tls)

    def set_auto_tag(self, host, tag):
        self.auto_tags[host] = [tag]

    def admit(self, call):
        path, header = urlsplit(call.path).path, call.headers.get("authorization", "")
        known = re.fullmatch(r"Token token-(alice|bob)", header) if path.startswith("/api/") else None
        known = known or (not header and re.fullmatch(r"session-(\w+)", call.cookies.get("ld_sessionid", "")))
        call.user = known[1] if known else None
        if not call.user and not re.search("login|shared", path):
            denied = as_json({"detail": "Authentication credentials were not provided."}, 401)
            return denied if path.startswith("/api/") else redirect(f"/login?next={path}")
        if call.method != "GET" and not header:
            sent = call.headers.get("x-csrftoken") or call.fields.get("csrfmiddlewaretoken")
            if not sent or sent != call.cookies.get("ld_csrftoken"):
                return as_text("CSRF verification failed.", status=403)
        if path.startswith("/api/") and "text/html" in call.headers.get("accept", ""):
            return as_text(f'<ul><li class="navbar-text">{call.user}</li></ul>')
        return None

    def _tag(self, user, name):
        for id, tag in self.tags.items():
            if (tag["owner"], tag["name"].lower()) == (user, name.lower()):
                return id
        self.last_tag += 1
        self.tags[self.last_tag] = {"owner": user, "name": name, "date_added": now()}
        return self.last_tag

    def _names(self, item):
        return sorted(self.tags[id]["name"] for id in item["tags"] if id in self.tags)

    def _shown(self, item):
        hidden = {name: value for name, value in item.items() if name not in ("owner", "tags")}
        return dict.fromkeys(_UNUSED) | hidden | {"tag_names": self._names(item)}

    def _own(self, call, id):
        return next(
            (each for each in self.items if (each["owner"], each["id"]) == (call.user, int(id))), None
        )

    def _at(self, user, url):
        same = (each for each in self.items if each["url"].rstrip("/") == url.rstrip("/"))
        return next((each for each in same if each["owner"] == user), None)

    def save(self, user, fields, item=None):
        if item is None:
            item, fields = self._at(user, fields["url"]), _BLANK | {"tag_names": []} | fields
            if item is None:
                item = {"id": self.next_id("id"), "owner": user, "url": fields["url"], "is_archived": False}
                self.items.append(item := item | {"date_added": now()})
            fields["url"] = item["url"]
        names = ",".join(fields["tag_names"] if "tag_names" in fields else self._names(item)).split(",")
        names += self.auto_tags.get(urlsplit(item["url"]).hostname, [])
        item |= {name: value for name, value in fields.items() if name in (*_BLANK, "url")}
        item["tags"] = {self._tag(user, name.strip().replace(" ", "-")) for name in names if name.strip()}
        item["date_modified"] = now()
        return item

    def _listed(self, call, which):
        tag = call.query.get("q", "").removeprefix("#").lower()
        return [
            each
            for each in reversed(self.items)
            if (
                each["shared"]
                if which == "shared"
                else (each["owner"], each["is_archived"]) == (call.user, bool(which))
            )
            and (not tag or tag in map(str.lower, self._names(each)))
        ]

    def _page(self, call, results):
        offset, limit = int(call.query.get("offset", 0)), int(call.query.get("limit", 100))
        more = f"{self.url}/?offset={offset + limit}" if offset + limit < len(results) else None
        earlier = f"{self.url}/" if offset else None
        return as_json(
            {"count": len(results), "next": more, "previous": earlier, "results": results[offset:][:limit]}
        )

    @handles("GET|POST", "/login/")
    def log_in(self, call):
        if call.method == "GET":
            return 200, [("Set-Cookie", f"ld_csrftoken={CSRF}; Path=/")], b"<form></form>"
        return redirect(
            "/bookmarks", f"ld_csrftoken={CSRF}", f"ld_sessionid=session-{call.fields['username']}"
        )

    @handles("POST", "/logout/")
    def log_out(self, call):
        return redirect("/login", 'ld_sessionid=""; Max-Age=0')

    @handles("GET", "/api/user/profile/")
    def profile(self, call):
        return as_json({"enable_sharing": True, "version": "1.46.2"})

    @handles("GET", "/api/bookmarks/(?:(archived|shared)/)?")
    def api_list(self, call, which):
        return self._page(call, [self._shown(each) for each in self._listed(call, which)])

    @handles("GET", "/api/bookmarks/check/")
    def check(self, call):
        url = call.query["url"]
        item, auto_tags = self._at(call.user, url), self.auto_tags.get(urlsplit(url).hostname, [])
        return as_json(
            {"bookmark": item and self._shown(item), "metadata": {"url": url}, "auto_tags": auto_tags}
        )

    @handles("POST", "/api/bookmarks/")
    def api_add(self, call):
        if "://" not in call.fields.get("url", ""):
            return as_json({"url": ["Enter a valid URL."]}, 400)
        item = self.save(call.user, call.fields)
        return as_json(self._shown(item), 201, [("Location", item["url"])])

    @handles("GET|PATCH|DELETE|POST", r"/api/bookmarks/(\d+)/(archive/)?")
    def api_item(self, call, id, archive):
        if not (item := self._own(call, id)):
            return as_json({"detail": "No Bookmark matches the given query."}, 404)
        if archive:
            item["is_archived"] = True
        elif call.method == "DELETE":
            self.items.remove(item)
        else:
            return as_json(
                self._shown(item if call.method == "GET" else self.save(call.user, call.fields, item))
            )
        return 204, [], b""

    @handles("GET", "/api/tags/")
    def api_tags(self, call):
        own = {id: tag for id, tag in self.tags.items() if tag["owner"] == call.user}
        return self._page(
            call, [{"id": id, "name": t["name"], "date_added": t["date_added"]} for id, t in own.items()]
        )

    @handles("DELETE", r"/api/tags/(\d+)/")
    def api_delete_tag(self, call, id):
        del self.tags[int(id)]
        return 204, [], b""

    @handles("GET", "/tags")
    def tags_page(self, call):
        row = '<tr><td>{}</td><td><a href="/tags/{}/edit?">Edit</a></td></tr>'
        own = {id: tag for id, tag in self.tags.items() if tag["owner"] == call.user}
        return as_text(
            f"<table>{''.join(row.format(escape(tag['name']), id) for id, tag in own.items())}</table>"
        )

    @handles("POST", r"/tags/(\d+)/edit")
    def rename_tag(self, call, id):
        self.tags[int(id)]["name"] = call.fields["name"]
        return redirect("/tags")

    @handles("POST", "/tags/merge")
    def merge_tags(self, call):
        for old in (self._tag(call.user, name) for name in call.fields["merge_tags"].split()):
            for item in self.items:
                item["tags"] |= (
                    {self._tag(call.user, call.fields["target_tag"])} if old in item["tags"] else set()
                )
            del self.tags[old]
        return redirect("/tags")

    @handles("POST", r"/bookmarks/(?:new|(\d+)/edit)")
    def form(self, call, id):
        if "://" not in call.fields["url"]:
            return as_text("<p>Enter a valid URL.</p>", status=422)
        fields = call.fields | {name: name in call.fields for name in ("shared", "unread")}
        self.save(call.user, fields | {"tag_names": fields["tag_string"].split()}, id and self._own(call, id))
        return redirect("/bookmarks")

    @handles("POST", "/bookmarks/action")
    def action(self, call):
        fields = call.fields
        if "archive" in fields:
            self._own(call, fields["archive"])["is_archived"] = True
        elif "remove" in fields:
            self.items.remove(self._own(call, fields["remove"]))
        elif "bulk_execute" in fields:
            chosen = [self._own(call, id) for id in call.every("bookmark_id")]
            tags = {self._tag(call.user, name) for name in fields.get("bulk_tag_string", "").split()}
            for item in self._listed(call, None) if "bulk_select_across" in fields else chosen:
                item["tags"] |= tags if fields["bulk_action"] == "bulk_tag" else set()
                item["shared"] &= fields["bulk_action"] != "bulk_unshare"
                if fields["bulk_action"] == "bulk_delete":
                    self.items.remove(item)
        if "turbo-stream" not in call.headers.get("accept", ""):
            return redirect("/bookmarks" + "".join(call.path.partition("?")[1:]))
        parts = zip(("bookmark-list", "tag-cloud"), self._html(call, None), strict=True)
        stream = '<turbo-stream action="update" target="{}-container"><template>{}</template></turbo-stream>'
        return as_text("\n".join(stream.format(*part) for part in parts), "text/vnd.turbo-stream.html")

    def _html(self, call, which):
        items, rows = self._listed(call, which), ""
        for item in items:
            tags = "".join(f'<a href="?q=">{escape(name)}</a>' for name in self._names(item))
            sharer = f'<span>Shared by <a href="?user={item["owner"]}">{item["owner"]}</a></span>'
            rows += (
                f'<li data-bookmark-id="{item["id"]}"><div class="title"><a href="{escape(item["url"])}">'
                f'<span>{escape(item["title"])}</span></a></div><div class="tags">{tags}</div>'
                f'<div class="actions">{"" if item["owner"] == call.user else sharer}</div></li>'
            )
        cloud = "".join(
            f'<p class="group"><a data-is-tag-item><span>{name[0]}</span><span>{escape(name[1:])}</span></a></p>'
            for name in {name for item in items for name in self._names(item)}
        )
        return f"<ul>{rows}</ul>", f'<div class="tag-cloud">{cloud}</div>'

    @handles("GET", "/bookmarks(?:/(shared))?")
    def list_page(self, call, which):
        return as_text(f"<!DOCTYPE html><html><body>{''.join(self._html(call, which))}</body></html>")

    @handles("GET", "/feeds/shared")
    def feed(self, call):
        items = "".join(
            f"<item><link>{escape(item['url'])}</link>"
            f"{''.join(f'<category>{escape(name)}</category>' for name in self._names(item))}</item>"
            for item in self._listed(call, "shared")
        )
        return as_text(
            f'<rss version="2.0"><channel>{items}</channel></rss>', "application/rss+xml; charset=utf-8"
        )

    @handles("GET", "/settings/export")
    def export(self, call):
        rows = "".join(
            f'<DT><A HREF="{item["url"]}" ADD_DATE="{datetime.fromisoformat(item["date_added"]).timestamp():.0f}" '
            f'PRIVATE="{int(not item["shared"])}" TOREAD="0" TAGS="{escape(",".join(self._names(item)))}">'
            f"{escape(item['title'])}</A>\n<DD>{escape(item['description'])}\n"
            for item in self.items
            if item["owner"] == call.user
        )
        return as_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{rows}</DL><p>")

    @handles("POST", "/settings/import")
    def import_file(self, call):
        for link in LexborHTMLParser(call.fields["import_file"]).css("a"):
            held = self._at(call.user, link.attributes["href"])  # it keeps its tags and its shared flag
            tags = link.attributes["tags"].split(",") + (self._names(held) if held else [])
            self.save(
                call.user, {"url": link.attributes["href"], "title": link.text(), "tag_names": tags}, held
            )
        return redirect("/settings/general")
