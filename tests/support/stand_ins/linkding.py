"""linkding, with its forms and pages."""

from datetime import UTC, datetime
from html import escape
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser

from tests.support.stand_ins.base import as_text, handles, now
from tests.support.stand_ins.linkding_api import FAILED, LinkdingApi, redirect

CSRF = "c5rf" * 8
_ARCHIVED = "linkding:bookmarks.archived"
_DATES = ("date_added", "date_modified")


class Linkding(LinkdingApi):
    @handles("GET|POST", "/login/")
    def log_in(self, call):
        if call.method == "GET":
            headers = [("Set-Cookie", f"ld_csrftoken={CSRF}; Path=/"), ("Content-Type", "text/html")]
            return 200, headers, b'<html data-api-base-url="/api/"><form></form></html>'
        return redirect(
            "/bookmarks", f"ld_csrftoken={CSRF}", f"ld_sessionid=session-{call.fields['username']}"
        )

    @handles("POST", "/logout/")
    def log_out(self, call):
        return redirect("/login", 'ld_sessionid=""; Max-Age=0')

    @handles("GET", "/tags")
    def tags_page(self, call):
        rows = (
            f'<tr><td>{escape(tag["name"])}</td><td><a href="/bookmarks?q=%23{quote(tag["name"])}">\n'
            f"{sum(id in item['tags'] for item in self.items)}\n</a></td>"
            f'<td><a href="/tags/{id}/edit?">Edit</a></td></tr>'
            for id, tag in self.tags.items()
            if tag["owner"] == call.user
        )
        return as_text(f"<table>{''.join(rows)}</table>")

    @handles("POST", "/tags")
    def delete_tag(self, call):
        del self.tags[int(call.fields["delete_tag"])]
        return redirect("/tags")

    @handles("POST", r"/tags/(\d+)/edit")
    def rename_tag(self, call, id):
        others = (tag for key, tag in self.tags.items() if key != int(id) and tag["owner"] == call.user)
        if call.fields["name"].lower() in (tag["name"].lower() for tag in others):
            return as_text('<turbo-stream target="tag-modal"></turbo-stream>', "text/vnd.turbo-stream.html")
        self.tags[int(id)]["name"] = call.fields["name"]
        return redirect("/tags")

    @handles("POST", "/tags/merge")
    def merge_tags(self, call):
        for old in (self._tag(call.user, name) for name in call.fields["merge_tags"].split()):
            for item in self.items:
                item["tags"] |= (
                    {self._tag(call.user, call.fields["target_tag"])} if old in item["tags"] else set()
                )
            del self.tags[old]
        return redirect("/tags")

    @handles("POST", r"/bookmarks/(?:new|(\d+)/edit)")
    def form(self, call, id):
        taken = id and self._at(call.user, call.fields["url"]) not in (None, self._own(call, id))
        if taken or "://" not in call.fields["url"]:
            return as_text("<p>Enter a valid URL.</p>", status=422)
        fields = call.fields | {name: name in call.fields for name in ("shared", "unread")}
        self.save(call.user, fields | {"tag_names": fields["tag_string"].split()}, id and self._own(call, id))
        return FAILED if self.loses_tags else redirect("/bookmarks")

    @handles("POST", "/bookmarks")
    def search(self, call):
        return redirect(f"/bookmarks?q={quote(call.fields['q'])}")

    @handles("POST", "/bookmarks/action")
    def action(self, call):
        fields = call.fields
        if "archive" in fields:
            self._own(call, fields["archive"]).update(is_archived=True, date_modified=now())
        elif "upload_asset" in fields:
            self.add_asset(self._own(call, fields["upload_asset"]), "upload")
        elif "remove" in fields:
            self.items.remove(self._own(call, fields["remove"]))
        elif "unshare" in fields:
            self._own(call, fields["unshare"])["shared"] = False
        elif "update_state" in fields:
            states = {name: fields.get(name) == "on" for name in ("is_archived", "unread", "shared")}
            self._own(call, fields["update_state"]).update(states)
        elif "bulk_execute" in fields:
            chosen = [self._own(call, id) for id in call.every("bookmark_id")]
            tags = {self._tag(call.user, name) for name in fields.get("bulk_tag_string", "").split()}
            moment = now()  # of the actions above, only archiving and uploading move the date
            for item in self._listed(call, None) if "bulk_select_across" in fields else chosen:
                item["date_modified"] = moment
                match fields["bulk_action"]:
                    case "bulk_tag":
                        item["tags"] |= tags
                    case "bulk_untag":
                        item["tags"] -= tags
                    case "bulk_share" | "bulk_unshare" as action:
                        item["shared"] = action == "bulk_share"
                    case "bulk_read" | "bulk_unread" as action:
                        item["unread"] = action == "bulk_unread"
                    case "bulk_archive":
                        item["is_archived"] = True
                    case "bulk_delete":
                        self.items.remove(item)
        if "turbo-stream" not in call.headers.get("accept", ""):
            return redirect("/bookmarks" + "".join(call.path.partition("?")[1:]))
        parts = zip(("bookmark-list", "tag-cloud"), self._html(call, None), strict=True)
        stream = '<turbo-stream action="update" target="{}-container"><template>{}</template></turbo-stream>'
        return as_text("\n".join(stream.format(*part) for part in parts), "text/vnd.turbo-stream.html")

    def _html(self, call, which):
        items, rows = self._listed(call, which), ""
        for item in items:
            tags = "".join(f'<a href="?q=">{escape(name)}</a>' for name in self._names(item))
            sharer = f'<span>Shared by <a href="?user={item["owner"]}">{item["owner"]}</a></span>'
            rows += (
                f'<li data-bookmark-id="{item["id"]}"><div class="title"><a href="{escape(item["url"])}">'
                f'<span>{escape(item["title"])}</span></a></div><div class="tags">{tags}</div>'
                f'<div class="actions">{"" if item["owner"] == call.user else sharer}</div></li>'
            )
        cloud = "".join(
            f'<p class="group"><a data-is-tag-item><span>{name[0]}</span><span>{escape(name[1:])}</span></a></p>'
            for name in {name for item in items for name in self._names(item)}
        )
        return f"<ul>{rows}</ul>", f'<div class="tag-cloud">{cloud}</div>'

    @handles("GET", "/bookmarks(?:/(shared))?")
    def list_page(self, call, which):
        return as_text(f"<!DOCTYPE html><html><body>{''.join(self._html(call, which))}</body></html>")

    @handles("GET", "/bundles/preview")
    def bundle_preview(self, call):
        total = (
            f'<div class="mb-4">Found {len(self._listed(call, None))} bookmarks matching this bundle.</div>'
        )
        return as_text(f'<turbo-frame id="preview">{total}{self._html(call, None)[0]}</turbo-frame>')

    @handles("GET", "/feeds/shared")
    def feed(self, call):
        items = "".join(
            f"<item><link>{escape(item['url'])}</link>"
            f"{''.join(f'<category>{escape(name)}</category>' for name in self._names(item))}</item>"
            for item in self._listed(call, "shared")
        )
        return as_text(
            f'<rss version="2.0"><channel>{items}</channel></rss>', "application/rss+xml; charset=utf-8"
        )

    @handles("GET", "/settings/export")
    def export(self, call):
        lines = ["<!DOCTYPE NETSCAPE-Bookmark-file-1>", "<DL><p>"]
        for item in (each for each in self.items if each["owner"] == call.user):
            added, modified = (int(datetime.fromisoformat(item[name]).timestamp()) for name in _DATES)
            tags = escape(",".join(self._names(item) + [_ARCHIVED] * item["is_archived"]))
            lines.append(
                f'<DT><A HREF="{item["url"]}" ADD_DATE="{added}" LAST_MODIFIED="{modified}" '
                f'PRIVATE="{int(not item["shared"])}" TOREAD="{int(item["unread"])}" TAGS="{tags}">'
                f"{escape(item['title'] or item['url'])}</A>"
            )
            notes = item["notes"] and f"[linkding-notes]{item['notes']}[/linkding-notes]"
            lines += [f"<DD>{escape(text)}" for text in [item["description"] + notes] if text]
        return as_text("\n\r".join([*lines, "</DL><p>"]), "text/plain; charset=UTF-8")

    @handles("POST", "/settings/import")
    def import_file(self, call):
        for link in LexborHTMLParser(call.fields["import_file"]).css("a"):
            given = link.attributes
            url, tags = given["href"], (given["tags"] or "").split(",")
            held = self._at(call.user, url)  # it keeps its tags and its shared flag
            names = [tag for tag in tags if tag != _ARCHIVED] + (self._names(held) if held else [])
            fields = {
                "url": url,
                "title": link.text(),
                "tag_names": names,
                "unread": given.get("toread") == "1",
            }
            if (note := link.parent.next) and note.tag == "dd":
                description, _, notes = note.text().strip().partition("[linkding-notes]")
                fields |= {"description": description, "notes": notes.removesuffix("[/linkding-notes]")}
            item = self.save(call.user, fields, held)
            item["is_archived"] |= _ARCHIVED in tags
            item["shared"] |= "map_private_flag" in call.fields and given.get("private") == "0"
            if added := given.get("add_date"):
                for name, date in zip(_DATES, (added, given.get("last_modified", added)), strict=True):
                    item[name] = datetime.fromtimestamp(int(date), UTC).isoformat()
        return redirect("/settings/general")
