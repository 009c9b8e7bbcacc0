"""One person on each site that takes decoys, behind one interface. `options` go to httpx."""

from xml.etree import ElementTree

import httpx
from selectolax.lexbor import LexborHTMLParser

from tests.support.held import Held
from tests.support.shaarli_users import ShaarliApi, ShaarliForms  # noqa: F401 (tests take every user from here)
from tests.support.stand_ins.raindrop import PUBLIC


def _client(url, **options):
    return httpx.Client(base_url=url, trust_env=False, timeout=60, **{"verify": False, **options})


class LinkdingApi:
    kind = "linkding"

    def __init__(self, url, name="alice", **options):
        self.url, self.secret = url, f"token-{name}"
        self.http = _client(url, headers={"Authorization": f"Token {self.secret}"}, **options)

    def bookmarks(self):
        pages = [self.http.get(f"/api/bookmarks/{each}?limit=999").json() for each in ("", "archived/")]
        return [
            Held(x["id"], x["url"], x["title"], sorted(x["tag_names"]), x["shared"])
            for page in pages
            for x in page["results"]
        ]

    def tags(self):
        return {tag["name"] for tag in self.http.get("/api/tags/?limit=5000").json()["results"]}

    def save(self, url, tags, title="A page", public=True, id=None):
        method, path = ("POST", "/api/bookmarks/") if id is None else ("PATCH", f"/api/bookmarks/{id}/")
        self.http.request(
            method, path, json={"url": url, "title": title, "tag_names": tags, "shared": public}
        )

    def fail_to_save(self, tags):
        self.save("not a url", tags)

    def delete(self, held):
        self.http.delete(f"/api/bookmarks/{held.id}/")

    def rename_tag(self, old, new):
        """The API cannot, so its user goes to the website."""
        browser = LinkdingForms.__new__(LinkdingForms)
        browser.http = self.http
        header = self.http.headers.pop("Authorization")
        browser.log_in("alice").rename_tag(old, new)
        self.http.headers["Authorization"] = header

    def export(self):
        return LinkdingForms(self.url).http.get("/settings/export").content


class LinkdingForms(LinkdingApi):
    def __init__(self, url, name="alice", **options):
        self.url, self.http = url, _client(url, **options)
        self.log_in(name)

    def log_in(self, name):
        self.http.get("/login/")
        assert self.post("/login/", username=name, password=f"pw-{name}").status_code == 302
        self.secret = self.http.cookies["ld_sessionid"]
        return self

    def post(self, path, headers=None, files=None, **fields):
        fields["csrfmiddlewaretoken"] = self.http.cookies["ld_csrftoken"]
        return self.http.post(path, data=fields, headers=headers, files=files)

    def save(self, url, tags, title="A page", public=True, id=None):
        path = "/bookmarks/new" if id is None else f"/bookmarks/{id}/edit"
        self.post(
            path, url=url, title=title, tag_string=" ".join(tags), **({"shared": "on"} if public else {})
        )

    def delete(self, held):
        self.post("/bookmarks/action", remove=held.id, bulk_action="bulk_archive")

    def rename_tag(self, old, new):
        rows = LexborHTMLParser(self.http.get("/tags").text).css("tbody tr")
        [row] = (each for each in rows if each.css_first("td").text(strip=True) == old)
        self.post(row.css_first('a[href*="/edit"]').attributes["href"], name=new)


class PinboardToken:
    kind = "pinboard"

    def __init__(self, url, name="alice", **options):
        self.secret = f"token-{name}"
        self.http = _client(f"{url}/v1", params={"auth_token": f"{name}:{self.secret}"}, **options)

    def call(self, method, **query):
        return self.http.get(method, params=query)

    def bookmarks(self):
        posts = (each.attrib for each in ElementTree.fromstring(self.export()))
        return [
            Held(None, x["href"], x["description"], sorted(x["tag"].split()), x["shared"] == "yes")
            for x in posts
        ]

    def save(self, url, tags, title="A page", public=True, id=None):
        shared = "yes" if public else "no"
        self.call("/posts/add", url=url, description=title, tags=" ".join(tags), shared=shared, format="json")

    def fail_to_save(self, tags):
        self.save("not a url", tags)

    def delete(self, held):
        self.call("/posts/delete", url=held.url)

    def rename_tag(self, old, new):
        self.call("/tags/rename", old=old, new=new, format="json")

    def export(self):
        return self.call("/posts/all").content


class DeliciousPassword(PinboardToken):
    """On a server that has its API below /api and speaks only XML."""

    def __init__(self, url, name="alice", **options):
        self.http = _client(url, auth=(name, f"token-{name}"), **options)
        self.secret = "YWxpY2U6dG9r"  # the start of alice's, in base 64


class RaindropToken:
    kind = "raindrop"

    def __init__(self, url, name="alice", **options):
        self.secret = f"token-{name}"
        self.http = _client(f"{url}/rest/v1", headers={"Authorization": f"Bearer {self.secret}"}, **options)

    def bookmarks(self):
        items = self.http.get("/raindrops/0?perpage=50").json()["items"]
        return [
            Held(x["_id"], x["link"], x["title"], sorted(x["tags"]), x["collectionId"] != -1) for x in items
        ]

    def save(self, url, tags, title="A page", public=True, id=None):
        item = {"link": url, "title": title, "tags": tags, "collection": {"$id": PUBLIC if public else -1}}
        self.http.request(*(("POST", "/raindrop") if id is None else ("PUT", f"/raindrop/{id}")), json=item)

    def fail_to_save(self, tags):
        self.save("not a url", tags)

    def delete(self, held):
        for _ in ("to the Trash", "for good"):
            self.http.delete(f"/raindrop/{held.id}")

    def rename_tag(self, old, new):
        self.http.put("/tags", json={"tags": [old], "replace": new})

    def export(self):
        return self.http.get("/raindrops/0/export.csv").content


class RaindropApp(RaindropToken):
    def __init__(self, url, name="alice", **options):
        self.secret = f"session-{name}"
        self.http = _client(f"{url}/v1", headers={"Cookie": f"theme=dark; sid={self.secret}"}, **options)

    def save(self, url, tags, title="A page", public=True, id=None):
        """The app opens a bookmark that exists, or else makes one, and then sends only what has changed."""
        [id] = (
            [id] if id else self.http.get("/import/url/exists", params={"url": url}).json()["ids"] or [None]
        )
        if id is None:
            reply = self.http.post(
                "/raindrop", json={"link": url, "collectionId": PUBLIC if public else -1}
            ).json()
            id = reply["result"] and reply["item"]["_id"]
        if id:
            self.http.put(f"/raindrop/{id}", json={"title": title, "tags": tags})

    def rename_tag(self, old, new):
        self.http.put("/tags/0", json={"tag": old, "replace": new})
