"""Linkwarden's API, as its source has it. A missing link is a 401, and a bulk change may do only a part."""

from tests.support.stand_ins.base import StandIn, as_json, as_text, handles, now

USERS = {"alice": 1, "bob": 2}
_V1 = "/api/v1"


class Linkwarden(StandIn):
    page_size = 50

    def __init__(self, tls=None):
        self.collections = {}
        super().__init__(tls)

    def admit(self, call):
        call.user = USERS.get(call.headers.get("authorization", "").removeprefix("Bearer token-"))
        is_page = not call.path.startswith("/api/") or "/public/" in call.path
        return None if is_page or call.user else as_json({"response": "You must be logged in."}, 401)

    @handles("GET", "/(?:login)?")
    def page(self, call):
        return as_text(
            '<title>Linkwarden</title><script id="__NEXT_DATA__" type="application/json">{}</script>'
        )

    @handles("GET", f"{_V1}/users/me")
    def me(self, call):
        return as_json({"response": {"id": call.user}})

    def _open_to(self, call):
        return {
            id: each
            for id, each in self.collections.items()
            if call.user in (each["ownerId"], *(member["userId"] for member in each["members"]))
        }

    def _links(self, call):
        return [each for each in reversed(self.items) if each["collectionId"] in self._open_to(call)]

    @handles("GET|POST|PUT", rf"{_V1}/collections(?:/(\d+))?")
    def collection(self, call, id):
        if call.method == "GET":
            counts = [each["collectionId"] for each in self.items].count
            listed = [each | {"_count": {"links": counts(id)}} for id, each in self._open_to(call).items()]
            return as_json({"response": listed})
        id = int(id or len(self.collections) + 1)
        blank = {"id": id, "ownerId": call.user, "isPublic": False, "members": [], "parentId": None}
        self.collections[id] = self.collections.get(id, blank) | call.fields
        return as_json({"response": self.collections[id]})

    @handles("GET", f"{_V1}/search")
    def search(self, call):
        links, cursor = self._links(call), int(call.query.get("cursor", 0))
        if cursor:
            known = any(each["id"] == cursor for each in self.items)
            links = [each for each in links if known and each["id"] < cursor]
        links = links[: self.page_size]
        following = links[-1]["id"] if len(links) == self.page_size else None
        return as_json({"data": {"links": links, "nextCursor": following}, "success": True})

    @handles("POST", f"{_V1}/links")
    def create(self, call):
        link = {
            "id": self.next_id("id"),
            "url": None,
            "name": "",
            "description": "",
            "tags": [],
        } | call.fields
        link |= {"collectionId": link.pop("collection")["id"], "createdById": call.user, "createdAt": now()}
        self.items.append(link)
        return as_json({"response": link})

    @handles("GET|DELETE", rf"{_V1}/links/(\d+)")
    def single(self, call, id):
        link = next((each for each in self._links(call) if each["id"] == int(id)), None)
        if link is None:
            return as_json({"response": "Collection is not accessible."}, 401)
        if call.method == "DELETE":
            self.items.remove(link)
        return as_json({"response": link})

    @handles("GET", rf"{_V1}/public/links/(\d+)")
    def as_visitor(self, call, id):
        shown = (each for each in self.items if self.collections[each["collectionId"]]["isPublic"])
        return as_json({"response": next((each for each in shown if each["id"] == int(id)), None)})

    @handles("PUT", f"{_V1}/links")
    def move(self, call):
        ids, to, status = (
            [each["id"] for each in call.fields["links"]],
            call.fields["newData"]["collectionId"],
            200,
        )
        for link in (each for each in self.items if each["id"] in ids):
            if (
                to not in self._open_to(call)
                or self.collections[link["collectionId"]]["ownerId"] != call.user
            ):
                status = 400
                continue
            link |= {"collectionId": to} | ({"tags": []} if call.fields["removePreviousTags"] else {})
        return as_json({"response": "Done" if status == 200 else "Some links failed to update"}, status)
