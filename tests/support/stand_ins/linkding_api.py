"""linkding's API. Saving a known URL overwrites it and reports success; tags are records that outlive bookmarks."""

import re
from datetime import datetime
from urllib.parse import parse_qsl, urlsplit

from tests.support.stand_ins.base import StandIn, as_json, as_text, handles, now

_UNUSED = (
    "web_archive_snapshot_url",
    "favicon_url",
    "preview_image_url",
    "website_title",
    "website_description",
)
_BLANK = {"title": "", "description": "", "notes": "", "unread": False, "shared": False}
FAILED = as_text("<h1>Server Error (500)</h1>", status=500)


def _normalised(url):
    parts = urlsplit(url)
    return (
        parts.scheme,
        parts.netloc.lower(),
        parts.path.rstrip("/"),
        sorted(parse_qsl(parts.query, keep_blank_values=True)),
        parts.fragment,
    )


def redirect(location, *cookies):
    return 302, [("Location", location), *(("Set-Cookie", f"{each}; Path=/") for each in cookies)], b""


class LinkdingApi(StandIn):
    loses_tags = False  # a save stores the bookmark and then fails, as when the database is locked

    def __init__(self, tls=None):
        self.tags, self.last_tag, self.auto_tags, self.assets = {}, 0, {}, []
        self.fetched = []  # the pages that the real server would have fetched
        super().__init__(tls)

    def set_auto_tag(self, host, tag):
        self.auto_tags[host] = [tag]

    def add_asset(self, item, kind):
        """A "snapshot" is what the server's background work adds."""
        self.assets.append({"bookmark": item["id"], "asset_type": kind, "date_created": now()})
        item["date_modified"] = now()

    def admit(self, call):
        path = urlsplit(call.path).path
        header = call.headers.get("authorization", "") if path.startswith("/api/") else ""
        known = re.fullmatch(r"(?:Token|Bearer) token-(\w+)", header)
        known = known or (not header and re.fullmatch(r"session-(\w+)", call.cookies.get("ld_sessionid", "")))
        call.user = known and self.account_of(known[1])
        if header and call.user not in ("alice", "bob"):
            call.user = None
        if not call.user and not re.search("login|shared", path):
            denied = as_json({"detail": "Authentication credentials were not provided."}, 401)
            return denied if path.startswith("/api/") else redirect(f"/login?next={path}")
        if call.method != "GET" and not header:
            sent = call.headers.get("x-csrftoken") or call.fields.get("csrfmiddlewaretoken")
            if not sent or sent != call.cookies.get("ld_csrftoken"):
                return as_text("CSRF verification failed.", status=403)
        if path.startswith("/api/") and "text/html" in call.headers.get("accept", ""):
            return as_text(f'<ul><li class="navbar-text">{self.name_of(call.user)}</li></ul>')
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
        same = (each for each in self.items if _normalised(each["url"]) == _normalised(url))
        return next((each for each in same if each["owner"] == user), None)

    def save(self, user, fields, item=None):
        if item is None:
            item, fields = self._at(user, fields["url"]), _BLANK | {"tag_names": []} | fields
            if item is None:
                item = {"id": self.next_id("id"), "owner": user, "url": fields["url"], "is_archived": False}
                self.items.append(item := item | {"date_added": now()})
            fields["url"] = item["url"]
        names = ",".join(fields["tag_names"] if "tag_names" in fields else self._names(item)).split(",")
        item |= {name: value for name, value in fields.items() if name in (*_BLANK, "url")}
        names += self.auto_tags.get(urlsplit(item["url"]).hostname, [])
        names = [] if self.loses_tags else names
        item["tags"] = {self._tag(user, name.strip().replace(" ", "-")) for name in names if name.strip()}
        item["date_modified"] = now()
        return item

    def _matches(self, item, word):
        if word.startswith("#"):
            return word[1:] in map(str.lower, self._names(item))
        return any(word in item[name].lower() for name in ("url", "title", "description", "notes"))

    def _listed(self, call, which):
        def in_list(item):
            if which == "shared":
                return item["shared"] and call.query.get("user") in (None, self.name_of(item["owner"]))
            return (item["owner"], item["is_archived"]) == (call.user, bool(which))

        words = call.query.get("q", "").lower().split()
        return [
            x for x in reversed(self.items) if in_list(x) and all(self._matches(x, word) for word in words)
        ]

    def _page(self, call, results):
        offset, limit = int(call.query.get("offset", 0)), int(call.query.get("limit", 100))
        more = f"{self.url}/?offset={offset + limit}" if offset + limit < len(results) else None
        earlier = f"{self.url}/" if offset else None
        return as_json(
            {"count": len(results), "next": more, "previous": earlier, "results": results[offset:][:limit]}
        )

    @handles("GET", "/api/user/profile/")
    def profile(self, call):
        return as_json({"enable_sharing": True, "version": "1.46.2"})

    @handles("GET", "/api/bookmarks/(?:(archived|shared)/)?")
    def api_list(self, call, which):
        items = self._listed(call, which)
        if call.query.get("sort") == "modified_desc":
            items.sort(key=lambda each: datetime.fromisoformat(each["date_modified"]), reverse=True)
        return self._page(call, [self._shown(each) for each in items])

    @handles("GET", "/api/bookmarks/check/")
    def check(self, call):
        url = call.query["url"]
        self.fetched += [url] * url.startswith("http")
        item, auto_tags = self._at(call.user, url), self.auto_tags.get(urlsplit(url).hostname, [])
        return as_json(
            {"bookmark": item and self._shown(item), "metadata": {"url": url}, "auto_tags": auto_tags}
        )

    @handles("POST", "/api/bookmarks/")
    def api_add(self, call):
        if "://" not in call.fields.get("url", ""):
            return as_json({"url": ["Enter a valid URL."]}, 400)
        item = self.save(call.user, call.fields)
        self.fetched += [item["url"]] * ("disable_scraping" not in call.query)
        if self.loses_tags:
            return FAILED
        return as_json(self._shown(item), 201, [("Location", item["url"])])

    @handles("GET", r"/api/bookmarks/(\d+)/assets/")
    def list_assets(self, call, id):
        return self._page(call, [each for each in self.assets if each["bookmark"] == int(id)])

    @handles("POST", r"/api/bookmarks/(\d+)/assets/upload/")
    def upload(self, call, id):
        self.add_asset(self._own(call, id), "upload")
        return as_json(self.assets[-1], 201)

    @handles("GET|PUT|PATCH|DELETE|POST", r"/api/bookmarks/(\d+)/(archive/)?")
    def api_item(self, call, id, archive):
        if not (item := self._own(call, id)):
            return as_json({"detail": "No Bookmark matches the given query."}, 404)
        if archive:
            item |= {"is_archived": True, "date_modified": now()}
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
