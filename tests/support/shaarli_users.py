"""The owner of a Shaarli, behind the interface of `users`."""

import time
from functools import cached_property

from tests.support.held import Held
from tests.support.shaarli_server import API_SECRET, ShaarliUser


def _next_second():
    """Shaarli's times are whole seconds, and nobody gets to a bookmark within the one in which it was made."""
    time.sleep(1.01 - time.time() % 1)


class ShaarliApi:
    kind = "shaarli"
    token = API_SECRET

    def __init__(self, url, name="alice", **options):
        self.user = ShaarliUser(url, **options)
        self.http = self.user.http

    @cached_property
    def browser(self):
        """For what the API cannot do."""
        return self.user.log_in()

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

    def delete_tag(self, tag):
        self.user.api("DELETE", f"/tags/{tag}")

    def bulk_tag(self, helds, tag):
        for link in list(map(self._link, helds)):
            self._put(link | {"tags": [*link["tags"], tag]})

    def bulk_visibility(self, helds, public):
        for link in list(map(self._link, helds)):
            self._put(link | {"private": not public})

    def mark(self, held):
        _next_second()
        self.browser.pin(held.id)

    def save_again(self, held):
        _next_second()
        self._put(self._link(held))

    def _link(self, held):
        return self.user.api("GET", f"/links/{held.id}").json()

    def _put(self, link):
        assert self.user.api("PUT", f"/links/{link['id']}", json=link).status_code == 200

    def export(self):
        return ShaarliUser(self.user.url).log_in().export()

    def backup(self):
        return self.export()

    def restore(self, backup):
        """The bookmarks keep their dates, and are numbered again from 0."""
        self.browser.delete(*(held.id for held in self.bookmarks()))
        self.browser.import_file(backup)


class ShaarliForms(ShaarliApi):
    def __init__(self, url, name="alice", **options):
        super().__init__(url, **options)
        self.browser = self.user.log_in()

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

    def delete_tag(self, tag):
        self.user.delete_tag(tag)

    def bulk_tag(self, helds, tag):
        if self.user.has_bulk_tags():
            self.user.update_tags([held.id for held in helds], "add", tag)
        else:
            super().bulk_tag(helds, tag)

    def bulk_visibility(self, helds, public):
        self.user.set_visibility([held.id for held in helds], public)

    def _put(self, link):
        fields = {"notes": link["description"], "private": link["private"], "id": link["id"]}
        self.user.save(link["url"], " ".join(link["tags"]), link["title"], **fields)
