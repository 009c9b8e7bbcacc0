"""One person on each site that takes decoys, behind one interface. `options` go to httpx.

`token` is what they would give to Tagveil, and `restore` wipes the account before it imports.
"""

from functools import cached_property
from itertools import count, takewhile
from xml.etree import ElementTree

import httpx
from selectolax.lexbor import LexborHTMLParser

from tests.support.held import Held
from tests.support.shaarli_users import ShaarliApi, ShaarliForms  # noqa: F401 (tests take every user from here)
from tests.support.stand_ins.raindrop import ALSO_PRIVATE, ALSO_PUBLIC, PUBLIC

_PRIVATE = (-1, ALSO_PRIVATE)


def _client(url, **options):
    return httpx.Client(base_url=url, trust_env=False, timeout=60, **{"verify": False, **options})


class LinkdingApi:
    kind = "linkding"

    def __init__(self, url, name="alice", **options):
        self.url, self.name, self.options = url, name, options
        self.secret = self.token = f"token-{name}"
        self.http = _client(url, headers={"Authorization": f"Token {self.token}"}, **options)

    @cached_property
    def browser(self):
        """For what the API cannot do, its user goes to the website."""
        return LinkdingForms(self.url, self.name, **self.options)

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
        self.browser.post(f"/tags/{self._tag_id(old)}/edit", name=new)

    def delete_tag(self, tag):
        self.http.delete(f"/api/tags/{self._tag_id(tag)}/")

    def _tag_id(self, name):
        rows = LexborHTMLParser(self.browser.http.get("/tags").text).css("tbody tr")
        [row] = (each for each in rows if each.css_first("td").text(strip=True) == name)
        return row.css_first('a[href*="/edit"]').attributes["href"].split("/")[-2]

    def _bulk(self, action, helds, **fields):
        ids = [each.id for each in helds]
        self.browser.post("/bookmarks/action", bulk_execute="", bulk_action=action, bookmark_id=ids, **fields)

    def bulk_tag(self, helds, tag):
        self._bulk("bulk_tag", helds, bulk_tag_string=tag)

    def bulk_visibility(self, helds, public):
        self._bulk("bulk_share" if public else "bulk_unshare", helds)

    def mark(self, held):
        self.http.post(f"/api/bookmarks/{held.id}/assets/upload/", files={"file": ("a.txt", b"Only copy")})

    def save_again(self, held):
        item = self.http.get(f"/api/bookmarks/{held.id}/").json()
        names = ("url", "title", "description", "notes", "tag_names", "shared")
        self.http.put(f"/api/bookmarks/{held.id}/", json={name: item[name] for name in names})

    def export(self):
        return self.browser.http.get("/settings/export").content

    backup = export

    def restore(self, backup):
        self._bulk("bulk_delete", self.bookmarks())
        files = {"import_file": ("bookmarks.html", backup)}
        self.browser.post("/settings/import", files=files, map_private_flag="on")


class LinkdingForms(LinkdingApi):
    def __init__(self, url, name="alice", **options):
        self.url, self.name, self.token = url, name, f"token-{name}"
        self.http, self.browser = _client(url, **options), self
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

    def delete_tag(self, tag):
        self.post("/tags", delete_tag=self._tag_id(tag))

    def mark(self, held):
        files = {"upload_asset_file": ("a.txt", b"Only copy")}
        self.post("/bookmarks/action", files=files, upload_asset=held.id)

    def save_again(self, held):
        item = self.http.get(f"/api/bookmarks/{held.id}/").json()
        fields = {name: item[name] for name in ("url", "title", "description", "notes")}
        fields |= {"tag_string": " ".join(item["tag_names"])} | ({"shared": "on"} if item["shared"] else {})
        self.post(f"/bookmarks/{held.id}/edit", **fields)


class PinboardToken:
    kind = "pinboard"

    def __init__(self, url, name="alice", **options):
        self.secret, self.token = f"token-{name}", f"{name}:token-{name}"
        self.http = _client(f"{url}/v1", params={"auth_token": self.token}, **options)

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

    def delete_tag(self, tag):
        self.call("/tags/delete", tag=tag)

    def _add(self, post, **changes):
        fields = {name: post[name] for name in ("description", "extended", "shared", "toread")}
        fields |= {"url": post["href"], "tags": post["tag"], "dt": post["time"]} | changes
        self.call("/posts/add", **{name: value for name, value in fields.items() if value is not None})

    def _replace(self, held, **changes):
        [post] = (each for each in ElementTree.fromstring(self.export()) if each.get("href") == held.url)
        self._add(post.attrib, **changes)

    def bulk_tag(self, helds, tag):
        for held in helds:
            self._replace(held, tags=" ".join([*held.tags, tag]))

    def bulk_visibility(self, helds, public):
        for held in helds:
            self._replace(held, shared="yes" if public else "no")

    def mark(self, held):
        self._replace(held, toread="yes")

    def save_again(self, held):
        """As a share sheet does, with no date. Pinboard's dates are in whole seconds."""
        self._replace(held, dt=None)

    def export(self):
        return self.call("/posts/all").content

    backup = export

    def restore(self, backup):
        for held in self.bookmarks():
            self.delete(held)
        for post in ElementTree.fromstring(backup):
            self._add(post.attrib)


class RaindropToken:
    kind = "raindrop"

    def __init__(self, url, name="alice", **options):
        self.secret = self.token = f"token-{name}"
        self.http = _client(f"{url}/rest/v1", headers={"Authorization": f"Bearer {self.secret}"}, **options)

    def bookmarks(self):
        items = self.backup()
        return [
            Held(x["_id"], x["link"], x["title"], sorted(x["tags"]), x["collectionId"] not in _PRIVATE)
            for x in items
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

    def delete_tag(self, tag):
        self.http.request("DELETE", "/tags", json={"tags": [tag]})

    def _bulk(self, helds, **fields):
        self.http.put("/raindrops/0", json={"ids": [each.id for each in helds], **fields})

    def bulk_tag(self, helds, tag):
        self._bulk(helds, tags=[tag])

    def bulk_visibility(self, helds, public):
        self._bulk(helds, collection={"$id": PUBLIC if public else -1})

    def move(self, helds):
        """To another collection that is as public as theirs."""
        collection = {"$id": ALSO_PUBLIC if helds[0].public else ALSO_PRIVATE}
        if len(helds) == 1:
            self.http.put(f"/raindrop/{helds[0].id}", json={"collection": collection})
        else:
            self._bulk(helds, collection=collection)

    def mark(self, held):
        self.http.put(f"/raindrop/{held.id}", json={"reminder": {"date": "2040-01-01T09:00:00.000Z"}})

    def save_again(self, held):
        self.http.put(f"/raindrop/{held.id}", json={"title": held.title, "tags": held.tags})

    def export(self):
        return self.http.get("/raindrops/0/export.csv").content

    def backup(self):
        pages = (self.http.get(f"/raindrops/0?perpage=50&page={page}").json()["items"] for page in count())
        return [item for page in takewhile(bool, pages) for item in page]

    def restore(self, backup):
        for collection in (0, -99):
            self.http.delete(f"/raindrops/{collection}")
        names = ("link", "title", "excerpt", "note", "tags", "created", "collection")
        self.http.post(
            "/raindrops", json={"items": [{name: x[name] for name in names} for x in backup[::-1]]}
        )


class RaindropApp(RaindropToken):
    def __init__(self, url, name="alice", **options):
        self.secret, self.token = f"session-{name}", f"token-{name}"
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
