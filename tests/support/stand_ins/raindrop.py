"""Raindrop.io. A known URL is saved again, errors can come under 200, and a delete goes by way of the Trash."""

import re
import time
from datetime import datetime

from tests.support.stand_ins.base import StandIn, as_json, as_text, handles, now

USERS = {"alice": 1000001, "bob": 1000002}
PUBLIC, SHARED, ALSO_PUBLIC, ALSO_PRIVATE = 501, 502, 503, 504  # alice's collections
_API = "(?:/rest)?/v1"
_MISSING = {"result": False, "error": -1, "errorMessage": "not found"}


def _reference(id):
    return {
        "collection": {"$ref": "collections", "$id": id, "oid": id},
        "collectionId": id,
        "removed": id == -99,
    }


class Raindrop(StandIn):
    def __init__(self, tls=None):
        self.remaining = 119
        mine = {"user": {"$id": USERS["alice"]}, "public": True}
        self.collections = [
            mine | {"_id": PUBLIC, "count": 1},
            mine | {"_id": SHARED, "count": 99, "collaborators": {"$id": "x"}},
            mine | {"_id": ALSO_PUBLIC, "count": 0},
            mine | {"_id": ALSO_PRIVATE, "count": 0, "public": False},
        ]
        super().__init__(tls)

    def admit(self, call):
        if call.path.startswith("/rest"):
            known = re.fullmatch(r"Bearer token-(\w+)", call.headers.get("authorization", ""))
        else:
            known = re.fullmatch(r"session-(\w+)", call.cookies.get("sid", ""))
        if not known or self.account_of(known[1]) not in USERS:
            in_app = call.path.startswith("/v1")
            return (
                as_json({"result": False, "auth": False}) if in_app else as_text("Unauthorized", status=401)
            )
        call.user = USERS[self.account_of(known[1])]
        return None

    def _reply(self, **fields):
        limits = {"Limit": 120, "Remaining": self.remaining, "Reset": int(time.time()) + 60}
        return as_json(
            {"result": True} | fields, headers=[(f"X-RateLimit-{k}", str(v)) for k, v in limits.items()]
        )

    def _own(self, call, collection=0):
        own = [each for each in reversed(self.items) if each["user"]["$id"] == call.user]
        return [
            each
            for each in own
            if (each["collectionId"] == collection if collection else not each["removed"])
        ]

    def _change(self, item, fields):
        names = ("link", "title", "excerpt", "note", "tags", "highlights", "important", "reminder", "created")
        item |= {name: fields[name] for name in names if name in fields} | {"lastUpdate": now()}
        if collection := fields.get("collection", {}).get("$id") or fields.get("collectionId"):
            item |= _reference(collection)
        return item

    def add(self, user, fields, creator=None):
        item = {"_id": self.next_id("_id"), "title": fields["link"], "excerpt": "", "note": "", "tags": []}
        item |= {
            "user": {"$ref": "users", "$id": user},
            "creatorRef": {"_id": creator or user},
            "created": now(),
        }
        self.items.append(self._change(item | _reference(-1), fields))
        return self.items[-1]

    @handles("GET", f"{_API}/user")
    def user(self, call):
        return self._reply(user={"_id": call.user})

    @handles("GET", "/v1/auth/logout")
    def log_out(self, call):
        return self._reply()

    @handles("GET", "/rest/v1/collections(/childrens)?|/v1/collections/all")
    def list_collections(self, call, children):
        chosen = [each for each in self.collections if ("parent" in each) == bool(children)]
        return self._reply(items=self.collections if call.path.startswith("/v1") else chosen)

    @handles("POST|PUT", rf"{_API}/collection(?:/(\d+))?")
    def collection(self, call, id):
        if id is None:
            self.collections.append({"_id": 600 + len(self.collections), "user": {"$id": call.user}})
        item = next(each for each in reversed(self.collections) if id in (None, str(each["_id"])))
        item |= call.fields
        return self._reply(item=item)

    @handles("POST", f"{_API}/raindrop(s)?")
    def create(self, call, many):
        if many:
            return self._reply(items=[self.add(call.user, fields) for fields in call.fields["items"]])
        if "://" not in call.fields["link"]:
            return self._reply(result=False, error="link", errorMessage="invalid")
        return self._reply(item=self.add(call.user, call.fields))

    @handles("GET|PUT|DELETE", rf"{_API}/raindrop/(\d+)")
    def single(self, call, id):
        item = next((each for each in self._own(call) + self._own(call, -99) if each["_id"] == int(id)), None)
        if item is None:
            return as_json(_MISSING, 404)
        if call.method == "DELETE" and item["removed"]:
            self.items.remove(item)
        elif call.method != "GET":
            self._change(item, call.fields if call.method == "PUT" else {"collectionId": -99})
        return self._reply(item=item)

    @handles("GET", rf"{_API}/raindrops/(-?\d+)")
    def listing(self, call, collection):
        items = self._own(call, int(collection))[:: -1 if call.query.get("sort") == "created" else 1]
        if call.query.get("sort") == "-lastUpdate":
            items.sort(key=lambda each: datetime.fromisoformat(each["lastUpdate"]), reverse=True)
        size = min(int(call.query.get("perpage", 25)), 50)
        page = items[size * int(call.query.get("page", 0)) :][:size]
        return self._reply(items=page, count=len(items), collectionId=int(collection))

    @handles("GET", rf"{_API}/raindrops/0/export\.csv")
    def export(self, call):
        rows = [
            [
                "id",
                "title",
                "note",
                "excerpt",
                "url",
                "folder",
                "tags",
                "created",
                "cover",
                "highlights",
                "favorite",
            ]
        ]
        for each in self._own(call):
            words = (each[name] for name in ("_id", "title", "note", "excerpt", "link"))
            rows.append([*words, "Unsorted", ", ".join(each["tags"]), each["created"], "", "", "false"])
        return as_text(
            "\n".join(",".join(f'"{str(cell).replace('"', '""')}"' for cell in row) for row in rows),
            "text/csv",
        )

    @handles("PUT|DELETE", rf"{_API}/raindrops/(-?\d+)")
    def bulk(self, call, collection):
        ids, fields = (
            call.fields.get("ids"),
            dict(call.fields) if call.method == "PUT" else {"collectionId": -99},
        )
        chosen = [each for each in self._own(call, int(collection)) if not ids or each["_id"] in ids]
        if call.method == "DELETE" and collection == "-99":
            self.items = [each for each in self.items if each not in chosen]
        for item in chosen:
            self._change(
                item, fields | ({"tags": item["tags"] + fields["tags"]} if fields.get("tags") else {})
            )
        return self._reply(modified=len(chosen))

    @handles("GET|POST", f"{_API}/import/url/exists")
    def exists(self, call):
        urls = call.fields.get("urls") or [call.query["url"]]
        same = [
            {"link": each["link"], "_id": each["_id"]} for each in self._own(call) if each["link"] in urls
        ]
        first = {"id": same[0]["_id"]} if same else {}
        return self._reply(result=bool(same), ids=[each["_id"] for each in same], duplicates=same, **first)

    @handles("GET|PUT|DELETE", rf"{_API}/tags(?:/(-?\d+))?")
    def tags(self, call, collection):
        items = self._own(call, int(collection or 0))
        if call.method == "GET":
            tags = [tag for item in items for tag in item["tags"]]
            return self._reply(items=[{"_id": tag, "count": tags.count(tag)} for tag in sorted(set(tags))])
        old = call.fields.get("tags") or [call.fields["tag"]]
        for item in items:
            item["tags"] = list(
                filter(None, (call.fields.get("replace") if t in old else t for t in item["tags"]))
            )
        return self._reply()
