"""Pinboard. A save replaces a known URL unless told not to, errors come under 200, and haste earns a 429."""

import base64
import hashlib
import json
import re
import time
from collections import Counter
from xml.sax.saxutils import escape, quoteattr

from tests.support.stand_ins.base import StandIn, as_text, handles, now

_API = "/v1"


class Pinboard(StandIn):
    gap = history_gap = 0.0

    def __init__(self, tls=None):
        self.changes, self.refusals, self._called_at = Counter(), 0, {}
        super().__init__(tls)

    def admit(self, call):
        if not re.match(_API, call.path):
            return None
        basic = base64.b64decode(call.headers.get("authorization", "")[6:]).decode()
        call.user, _, secret = (call.query.get("auth_token") or basic).partition(":")
        if secret != f"token-{call.user}":
            return as_text("401 Forbidden", status=401)
        call.user = self.account_of(call.user)
        limits = {call.user: self.gap} | ({"all": self.history_gap} if "/posts/all" in call.path else {})
        if any(time.monotonic() < self._called_at.get(name, -gap) + gap for name, gap in limits.items()):
            self.refusals += 1
            return as_text("Too Many Requests", status=429)
        self._called_at |= dict.fromkeys(limits, time.monotonic())
        return None

    def _reply(self, call, value, xml):
        if call.query.get("format") == "json":
            return as_text(json.dumps(value), "text/json")
        return as_text(f'<?xml version="1.0" encoding="UTF-8" ?>\n{xml}', "text/xml")

    def _result(self, call, code):
        self.changes[call.user] += code == "done"
        return self._reply(call, {"result_code": code}, f'<result code="{code}" />')

    def _own(self, call, url=None):
        return [each for each in self.items if each["user"] == call.user and url in (None, each["href"])]

    @handles("GET", f"{_API}/posts/add")
    def add(self, call):
        query = call.query
        if "://" not in query.get("url", ""):
            return self._result(call, "missing url")
        if (held := self._own(call, query["url"])) and query.get("replace") == "no":
            return self._result(call, "item already exists")
        self.items = [each for each in self.items if each not in held]
        digest = hashlib.md5(query["url"].encode()).hexdigest()
        post = {
            "href": query["url"],
            "description": query["description"],
            "extended": query.get("extended", ""),
        }
        post |= {"meta": digest, "hash": digest, "time": query.get("dt", now()[:19] + "Z")}
        post |= {"shared": query.get("shared", "yes"), "toread": query.get("toread", "no")}
        self.items.append(
            post | {"tags": " ".join(query.get("tags", "").replace(",", " ").split()), "user": call.user}
        )
        return self._result(call, "done")

    @handles("GET", f"{_API}/posts/delete")
    def delete(self, call):
        held = self._own(call, call.query["url"])
        self.items = [each for each in self.items if each not in held]
        return self._result(call, "done" if held else "item not found")

    @handles("GET", f"{_API}/posts/(get|all|recent)")
    def posts(self, call, method):
        chosen = self._own(call, call.query.get("url"))
        if method == "recent":
            chosen = chosen[::-1][: int(call.query.get("count", 15))]
        posts = [{k: v for k, v in each.items() if k != "user"} for each in chosen]
        rows = "".join(
            f"<post {' '.join(f'{name.replace("tags", "tag")}={quoteattr(value)}' for name, value in post.items())} />"
            for post in posts
        )
        user = self.name_of(call.user)
        value = posts if method == "all" else {"date": now()[:19] + "Z", "user": user, "posts": posts}
        return self._reply(call, value, f'<posts user="{user}">{rows}</posts>')

    @handles("GET", f"{_API}/posts/update")
    def update(self, call):
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_600_000_000 + self.changes[call.user]))
        return self._reply(call, {"update_time": stamp}, f'<update time="{stamp}" />')

    @handles("GET", f"{_API}/tags/get")
    def tags(self, call):
        counts = Counter(tag for post in self._own(call) for tag in post["tags"].split())
        rows = "".join(f'<tag count="{count}" tag={quoteattr(tag)} />' for tag, count in counts.items())
        return self._reply(call, counts, f"<tags>{rows}</tags>")

    @handles("GET", f"{_API}/tags/(?:rename|delete)")
    def retag(self, call):
        """This does not move posts/update."""
        old = call.query.get("old") or call.query["tag"]
        for post in self._own(call):
            tags = (
                call.query.get("new", "") if tag.lower() == old.lower() else tag
                for tag in post["tags"].split()
            )
            post["tags"] = " ".join(filter(None, tags))
        return self._reply(call, {"result": "done"}, "<result>done</result>")

    @handles("GET", "/rss/(?:recent|popular|t:.+)/?")
    def rss_feed(self, call):
        fields = {"link": "href", "title": "description", "dc:creator": "user", "dc:subject": "tags"}
        items = "".join(
            f"<item>{''.join(f'<{name}>{escape(post[key])}</{name}>' for name, key in fields.items())}</item>"
            for post in self.items
            if post["shared"] == "yes"
        )
        spaces = 'xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"'
        spaces += ' xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
        return as_text(f"<rdf:RDF {spaces}>{items}</rdf:RDF>", "text/xml")

    @handles("GET", "/json/(?:recent|popular|t:.+)/?")
    def feed(self, call):
        public = [each for each in self.items if each["shared"] == "yes"]
        items = [
            {"u": p["href"], "d": p["description"], "n": None, "a": p["user"], "t": p["tags"].split(" ")}
            for p in public
        ]
        return as_text(json.dumps(items), "text/json")
