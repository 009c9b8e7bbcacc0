"""The owner of a Shaarli, behind the interface of `users`."""

from tests.support.held import Held
from tests.support.shaarli_server import ShaarliUser


class ShaarliApi:
    kind = "shaarli"

    def __init__(self, url, name="alice", **options):
        self.user = ShaarliUser(url, **options)
        self.http = self.user.http

    @property
    def secret(self):
        return "eyJ0eXAi"  # how every token starts

    def bookmarks(self):
        links = self.user.api("GET", "/links?limit=all").json()
        return [Held(x["id"], x["url"], x["title"], sorted(x["tags"]), not x["private"]) for x in links]

    def save(self, url, tags, title="A page", public=True, id=None):
        link = {"url": url, "title": title, "tags": tags, "private": not public}
        self.user.api(*(("POST", "/links") if id is None else ("PUT", f"/links/{id}")), json=link)

    def fail_to_save(self, tags):
        self.user.api("PUT", "/links/9999", json={"url": "https://example.org/failed", "tags": tags})

    def delete(self, held):
        self.user.api("DELETE", f"/links/{held.id}")

    def rename_tag(self, old, new):
        self.user.api("PUT", f"/tags/{old}", json={"name": new})

    def export(self):
        return ShaarliUser(self.user.url).log_in().export()


class ShaarliForms(ShaarliApi):
    def __init__(self, url, name="alice", **options):
        super().__init__(url, **options)
        self.user.log_in()

    @property
    def secret(self):
        return self.http.cookies["shaarli"]

    def save(self, url, tags, title="A page", public=True, id=None):
        self.user.save(url, " ".join(tags), title, private=not public, id=id)

    def fail_to_save(self, tags):
        self.http.post(
            "/admin/shaare", data={"lf_url": "https://example.org/failed", "lf_tags": " ".join(tags)}
        )

    def delete(self, held):
        self.user.delete(held.id)

    def rename_tag(self, old, new):
        self.user.rename_tag(old, new)
