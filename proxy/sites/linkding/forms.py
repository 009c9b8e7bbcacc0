"""Reads what the user sent in linkding's forms, whose replies say nothing of what was stored."""

from typing import Any

from mitmproxy import http

from profiles.exports.entries import split_words
from profiles.posts import Post
from proxy.events import Bookmark, BulkEdited, Deleted, Event, Marked, Saved, Stale
from proxy.sites.bodies import form_fields
from proxy.sites.linkding.api import FILE, UNREAD, notes_of

_MOST_CHECKS = 50
# linkding takes the first of these that a form has, and only then looks for a bulk action.
_SINGLE = (
    *("archive", "unarchive", "remove", "mark_as_read", "unshare"),
    *("create_html_snapshot", "upload_asset", "remove_asset", "update_state"),
)


class Checks:
    """The form's lookups. They tell which bookmark a save will overwrite, and which tags it will gain."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[str, tuple[str, ...]]] = {}

    def note(self, url: str, reply: dict[str, Any]) -> None:
        held = reply["bookmark"]["url"] if reply["bookmark"] else url.strip()
        older = list(self._latest.items())[-_MOST_CHECKS:]
        self._latest = dict(older) | {url.strip(): (held, tuple(reply.get("auto_tags", ())))}

    def take(self, url: str) -> tuple[str, tuple[str, ...]]:
        return self._latest.pop(url, (url, ()))


def saved(fields: dict[str, str], id: str | None, checks: Checks) -> Saved:
    url = fields["url"].strip()
    url, auto_tags = (url, ()) if id else checks.take(url)
    post = Post(
        url=url,
        title=fields.get("title", "").strip(),
        tags=tuple(dict.fromkeys((*split_words(fields.get("tag_string", "")), *auto_tags))),
        notes=notes_of(fields.get("description", "").strip(), fields.get("notes", "").strip()),
        public=fields.get("shared", "").lower() not in ("", "false"),
    )
    return Saved(Bookmark(post, id))


def acted(request: http.Request) -> list[Event]:
    fields = form_fields(request)
    match next((name for name in _SINGLE if name in fields), None):
        case "remove":
            return [Deleted(fields["remove"])]
        case "unshare":
            return [BulkEdited((fields["unshare"],), public=False)]
        case "update_state":
            id = fields["update_state"]
            marked = [Marked(id, UNREAD)] if fields.get("unread") == "on" else []
            return [BulkEdited((id,), public=fields.get("shared") == "on"), *marked]
        case "archive" | "unarchive" | "mark_as_read" as name:
            return [BulkEdited((fields[name],))]
        case "upload_asset":
            return [Marked(fields["upload_asset"], FILE)]
        case "create_html_snapshot":
            return [Marked(fields["create_html_snapshot"], "a snapshot")]
        case None if "bulk_execute" in fields:
            chosen = tuple(request.urlencoded_form.get_all("bookmark_id"))
            return _bulk(fields, chosen if chosen and fields.get("bulk_select_across") != "on" else None)
    return []


def _bulk(fields: dict[str, str], ids: tuple[str, ...] | None) -> list[Event]:
    tags = split_words(fields.get("bulk_tag_string", ""))
    match fields["bulk_action"]:
        case "bulk_delete":
            return [Stale()] if ids is None else [Deleted(id) for id in ids]
        case "bulk_tag":
            return [BulkEdited(ids, add=tags)]
        case "bulk_untag":
            return [BulkEdited(ids, remove=tags)]
        case "bulk_share" | "bulk_unshare" as action:
            return [BulkEdited(ids, public=action == "bulk_share")]
        case "bulk_archive" | "bulk_unarchive" | "bulk_read" | "bulk_unread" | "bulk_snapshot":
            return [BulkEdited(ids)]
    return []
