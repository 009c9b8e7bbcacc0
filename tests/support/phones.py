"""The owner's other device, on each site that works by token alone. `state` is all that a hide must keep."""

import httpx


class _Phone:
    def __init__(self, url, token="token-alice"):
        self.token = token
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx.Client(base_url=f"{url}/api/v1", headers=headers, trust_env=False, timeout=60)
        self.public, self.ids = self.place("Reading", public=True), {}

    def call(self, method, path, **body):
        reply = self.http.request(method, path, json=body or None).raise_for_status()
        return reply.json() if reply.content else None

    def visible(self):
        return {url for url, (*_, places) in self.state().items() if places & self.public_places()}


class KarakeepPhone(_Phone):
    kind = "karakeep"

    def place(self, name, *, public, **fields):
        id = self.call("POST", "/lists", name=name, icon="x", **fields)["id"]
        self.set_public(id, public)
        return id

    def set_public(self, place, public):
        self.call("PATCH", f"/lists/{place}", public=public)

    def public_places(self):
        return {each["id"] for each in self.call("GET", "/lists")["lists"] if each["public"]}

    def save(self, url, title, tags=(), place=None):
        self.ids[url] = id = self.call("POST", "/bookmarks", type="link", url=url, title=title, note="Mine")[
            "id"
        ]
        self.call("POST", f"/bookmarks/{id}/tags", tags=[{"tagName": tag} for tag in tags])
        self.file(url, place or self.public)

    def file(self, url, place):
        self.call("PUT", f"/lists/{place}/bookmarks/{self.ids[url]}")

    def delete(self, url):
        self.call("DELETE", f"/bookmarks/{self.ids[url]}")

    def state(self):
        lists = {
            each["id"]: {x["id"] for x in self.call("GET", f"/lists/{each['id']}/bookmarks")["bookmarks"]}
            for each in self.call("GET", "/lists")["lists"]
        }
        return {
            x["content"].get("url"): (
                *(x["id"], x["title"], x["note"], sorted(tag["name"] for tag in x["tags"])),
                {id for id, members in lists.items() if x["id"] in members},
            )
            for x in self.call("GET", "/bookmarks")["bookmarks"]
        }


class LinkwardenPhone(_Phone):
    kind = "linkwarden"

    def place(self, name, *, public, **fields):
        id = self.call("POST", "/collections", name=name)["response"]["id"]
        self.set_public(id, public, **fields)
        return id

    def set_public(self, place, public, **fields):
        self.call("PUT", f"/collections/{place}", isPublic=public, **fields)

    def public_places(self):
        return {each["id"] for each in self.call("GET", "/collections")["response"] if each["isPublic"]}

    def save(self, url, title, tags=(), place=None):
        fields = {"url": url, "name": title, "description": "Mine", "tags": [{"name": tag} for tag in tags]}
        link = self.call("POST", "/links", collection={"id": place or self.public}, **fields)
        self.ids[url] = link["response"]["id"]

    def file(self, url, place):
        links = [{"id": self.ids[url]}]
        self.call("PUT", "/links", links=links, removePreviousTags=False, newData={"collectionId": place})

    def delete(self, url):
        self.call("DELETE", f"/links/{self.ids[url]}")

    def state(self):
        return {
            x["url"]: (x["id"], x["name"], x["description"], x["tags"], {x["collectionId"]})
            for x in self.call("GET", "/search")["data"]["links"]
        }
