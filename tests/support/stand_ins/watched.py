"""The three sites that can only be watched."""

import re
from html import escape

from tests.support.stand_ins.base import StandIn, as_json, as_text, handles, now


class Mastodon(StandIn):
    """The token `write-NAME` may post, and may not ask whose it is."""

    def admit(self, call):
        known = re.fullmatch(r"Bearer (?:token|write)-(\w+)", call.headers.get("authorization", ""))
        call.user = known and known[1]
        return None if known else as_json({"error": "The access token is invalid"}, 401)

    def _shown(self, call, status):
        return status | (
            {"pinned": False} if status["account"]["id"] == call.user and not status["reblog"] else {}
        )

    def post(self, user, text, visibility="public", reblog=None):
        id = self.next_id("number")
        status = {
            "number": id,
            "id": str(id),
            "created_at": now(),
            "visibility": visibility,
            "reblog": reblog,
        }
        status |= {"url": f"{self.url}/@{user}/{id}", "uri": f"{self.url}/statuses/{id}"}
        self.items.append(status | {"account": {"id": user, "bot": False}} | self._text(text))
        return self.items[-1]

    def _text(self, text):
        return {"content": text, "tags": [{"name": tag.lower()} for tag in re.findall(r"#(\w+)", text)]}

    @handles("GET", "/api/v1/accounts/verify_credentials")
    def verify(self, call):
        allowed = "write-" not in call.headers["authorization"]
        count = sum(each["account"]["id"] == call.user for each in self.items)
        return (
            as_json({"id": call.user, "statuses_count": count})
            if allowed
            else as_json({"error": "outside the scopes"}, 403)
        )

    @handles("POST", "/api/v1/statuses")
    def create(self, call):
        if not call.fields.get("status"):
            return as_json({"error": "Validation failed"}, 422)
        if "scheduled_at" in call.fields:
            return as_json({"id": "9", "scheduled_at": call.fields["scheduled_at"], "params": {}})
        status = self.post(call.user, call.fields["status"], call.fields.get("visibility", "public"))
        return as_json(self._shown(call, status))

    @handles("PUT|DELETE", r"/api/v1/statuses/(\d+)")
    def change(self, call, id):
        [status] = (each for each in self.items if each["id"] == id)
        if call.method == "PUT":
            status |= self._text(call.fields["status"])
        else:
            self.items.remove(status)
        return as_json(self._shown(call, status))

    @handles("GET", r"/api/v1/(?:timelines/public|timelines/tag/\w+|accounts/(\w+)/statuses)")
    def timeline(self, call, user):
        older = (
            each for each in reversed(self.items) if each["number"] < int(call.query.get("max_id", 10**9))
        )
        shown = [
            each
            for each in older
            if (each["account"]["id"] == user if user else each["visibility"] == "public")
        ]
        return as_json(
            [self._shown(call, each) for each in shown[: min(int(call.query.get("limit", 20)), 40)]]
        )


class LastFm(StandIn):
    """Errors come under 200. `items` holds (kind, artist, name, tag)."""

    @handles("GET|POST", r"/2\.0/")
    def call(self, call):
        fields = call.query | call.fields
        kind, _, action = fields["method"].partition(".")
        content = ""
        if fields.get("artist") == "Nobody":
            return as_text('<lfm status="failed"><error code="6">No such artist</error></lfm>', "text/xml")
        if action == "addTags":
            self.items += [(kind, fields["artist"], fields[kind], tag) for tag in fields["tags"].split(",")]
        elif action == "removeTag":
            self.items.remove((kind, fields["artist"], fields[kind], fields["tag"]))
        elif action == "getTopTags":
            names = "".join(
                f"<tag><name>{escape(tag)}</name></tag>" for tag in {each[3] for each in self.items}
            )
            content = f"<toptags>{names}</toptags>"
        elif action == "getPersonalTags":
            kind = fields["taggingtype"]
            rows = [
                f"<{kind}><name>{escape(name)}</name>"
                + ("" if kind == "artist" else f"<artist><name>{escape(artist)}</name></artist>")
                + f"</{kind}>"
                for each, artist, name, tag in self.items
                if (each, tag) == (kind, fields["tag"])
            ]
            page = "".join(rows[int(fields["page"]) - 1 :][:1])
            content = f'<taggings totalPages="{len(rows)}"><{kind}s>{page}</{kind}s></taggings>'
        return as_text(
            f'<?xml version="1.0" encoding="UTF-8"?>\n<lfm status="ok">{content}</lfm>', "text/xml"
        )


class Flickr(StandIn):
    """There is no photo 0. Photo 1 has the tag "cycling", whose id is 156."""

    @handles("GET|POST", "/services/rest/")
    def call(self, call):
        fields = call.query | call.fields
        stat = "fail" if fields.get("photo_id") == "0" else "ok"
        if fields.get("format") == "json":
            body = (
                f'{{"stat":"{stat}","code":1,"message":"Photo not found"}}'
                if stat == "fail"
                else '{"stat":"ok"}'
            )
            return as_text(
                body if "nojsoncallback" in fields else f"jsonFlickrApi({body})", "text/javascript"
            )
        content = '<err code="1" msg="Photo not found" />' if stat == "fail" else ""
        if fields["method"] == "flickr.tags.getListPhoto":
            content = (
                '<photo id="1"><tags><tag id="156" author="1@N01" raw="Cycling">cycling</tag></tags></photo>'
            )
        return as_text(
            f'<?xml version="1.0" encoding="utf-8" ?>\n<rsp stat="{stat}">{content}</rsp>', "text/xml"
        )
