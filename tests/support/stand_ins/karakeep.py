"""Karakeep's API, as its source has it. A smart list takes no changes, and a bookmark's lists leave it out."""

import json

from tests.support.stand_ins.base import StandIn, as_json, as_text, handles, now

_V1 = "/api/v1"


class Karakeep(StandIn):
    def __init__(self, tls=None):
        self.lists, self.members = {}, set()
        super().__init__(tls)

    def admit(self, call):
        call.user = call.headers.get("authorization", "").removeprefix("Bearer token-")
        is_page = not call.path.startswith("/api/") or "publicBookmarks" in call.path
        return (
            None if is_page or call.user in ("alice", "bob") else as_text("Unauthorized", "text/plain", 401)
        )

    @handles("GET", "/(?:signin)?")
    def page(self, call):
        return as_text('<title>Karakeep</title><meta name="application-name" content="Karakeep"/>')

    @handles("GET", f"{_V1}/users/me")
    def me(self, call):
        return as_json({"id": call.user, "name": call.user})

    def _item(self, call, id):
        return next((x for x in self.items if (x["id"], x["userId"]) == (id, call.user)), None)

    def _holds(self, a_list, item):
        """Of the search language, `#tag` and `-list:name`."""
        query = a_list["query"]
        if not query:
            return (a_list["id"], item["id"]) in self.members
        if query.startswith("#"):
            return query[1:] in [tag["name"] for tag in item["tags"]]
        return not any(self._holds(x, item) for x in self.lists.values() if f"-list:{x['name']}" == query)

    def _lists(self, call):
        for each in self.lists.values():
            if each["userId"] == call.user:
                yield each | {"userRole": "owner"}
            elif each["hasCollaborators"]:
                yield each | {"userRole": "editor", "public": False}

    @handles("GET", f"{_V1}(?:/lists/(\\w+))?/bookmarks")
    def listing(self, call, list_id):
        def wanted(item):
            return self._holds(self.lists[list_id], item) if list_id else item["userId"] == call.user

        id, _, date = call.query.get("cursor", "~_~").partition("_")
        items = [x for x in reversed(self.items) if wanted(x) and (x["createdAt"], x["id"]) <= (date, id)]
        limit = int(call.query.get("limit", 20))
        following = next((f"{x['id']}_{x['createdAt']}" for x in items[limit:]), None)
        return as_json({"bookmarks": items[:limit], "nextCursor": following})

    @handles("POST", f"{_V1}/bookmarks")
    def create(self, call):
        self.last_id += 1
        content = {name: call.fields[name] for name in ("type", "url", "text") if name in call.fields}
        item = {"id": f"b{self.last_id:05}", "createdAt": now(), "userId": call.user, "content": content}
        self.items.append(
            item | {"title": call.fields.get("title"), "note": call.fields.get("note"), "tags": []}
        )
        return as_json(self.items[-1], 201)

    @handles("GET|DELETE|POST", f"{_V1}/bookmarks/(\\w+)(/lists|/tags)?")
    def single(self, call, id, below):
        item = self._item(call, id)
        if item is None:
            return as_text("Bookmark not found", "text/plain", 404)
        if below == "/lists":
            return as_json({"lists": [x for x in self._lists(call) if (x["id"], id) in self.members]})
        if below == "/tags":
            item["tags"] += [{"name": each["tagName"]} for each in call.fields["tags"]]
        if call.method == "DELETE":
            self.items.remove(item)
            return 204, [], b""
        return as_json(item)

    @handles("GET|POST|PATCH", f"{_V1}/lists(?:/(\\w+))?")
    def a_list(self, call, id):
        if call.method == "GET":
            return as_json({"lists": list(self._lists(call))})
        id = id or f"l{len(self.lists)}"
        blank = {"type": "manual", "query": None, "public": False, "hasCollaborators": False}
        self.lists[id] = self.lists.get(id, blank | {"id": id, "userId": call.user}) | call.fields
        return as_json(self.lists[id], 201 if call.method == "POST" else 200)

    @handles("PUT|DELETE", f"{_V1}/lists/(\\w+)/bookmarks/(\\w+)")
    def file(self, call, list_id, id):
        if self.lists[list_id]["query"] or (call.method == "DELETE" and (list_id, id) not in self.members):
            return as_text("Bad request", "text/plain", 400)
        (self.members.add if call.method == "PUT" else self.members.remove)((list_id, id))
        return 204, [], b""

    @handles("GET", "/api/trpc/lists.stats")
    def sizes(self, call):
        stats = [[x["id"], sum(self._holds(x, item) for item in self.items)] for x in self._lists(call)]
        return as_json({"result": {"data": {"json": {"stats": stats}}}})

    @handles("GET", "/api/trpc/publicBookmarks.getPublicBookmarksInList")
    def as_visitor(self, call):
        a_list = self.lists[json.loads(call.query["input"])["json"]["listId"]]
        shown = [item for item in self.items if a_list["public"] and self._holds(a_list, item)]
        return as_json({"result": {"data": {"json": {"bookmarks": shown}}}})
