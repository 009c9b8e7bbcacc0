"""What the user's requests to Shaarli mean."""

import json
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from mitmproxy import http

from profiles.posts import Post
from proxy.events import Bookmark, BulkEdited, Deleted, Event, Marked, Saved, Stale, TagRenamed, Unchanged
from proxy.sites.base import Mention, Route
from proxy.sites.bodies import form_fields, uploaded_posts
from proxy.sites.parsing import WRITING, Routes, query_fields
from proxy.sites.shaarli import api, tags, touches
from proxy.sites.shaarli.forms import Forms, sent_to_login

_SAVE = Route("save", writes=True, reads_request=True, reads_reply=True, names_pages=True)
_BATCH_FORM = Route("batch form", reads_request=True, reads_reply=True, names_pages=True, shows_decoys=True)
_OTHER_WRITE = Route("other", writes=True)
ROUTES = Routes([
    ("POST", "/login", Route("login", logs_in=True)),
    ("GET", "/admin/logout", Route("logout", logs_out=True)),
    ("GET", "", Route("list", lists_others=True, shows_decoys=True)),
    ("GET", "/feed/(rss|atom)", Route("feed", lists_others=True)),
    ("GET", "/tags/(cloud|list)", Route("tag counts", shows_decoys=True)),
    ("GET", "/daily|/shaare/[^/]+|/admin/tags", Route("page", shows_decoys=True)),
    ("GET", "/admin/add-shaare", Route("add page", informs=True, shows_decoys=True)),
    ("GET", "/admin/shaare", Route("form", reads_reply=True, names_pages=True, shows_decoys=True)),
    ("GET", r"/admin/shaare/\d+", Route("edit form", reads_reply=True, shows_decoys=True)),
    ("POST", "/admin/shaare-batch", _BATCH_FORM),
    ("POST", "/admin/shaare", _SAVE),
    ("GET", "/admin/shaare/delete", Route("delete", writes=True, reads_reply=True)),
    ("GET", "/admin/shaare/visibility", Route("visibility", writes=True)),
    ("POST", "/admin/shaare/update-tags", Route("bulk tags", writes=True, reads_request=True)),
    ("GET", r"/admin/shaare/\d+/pin", Route("pin", writes=True)),
    ("PATCH", r"/admin/shaare/\d+/update-thumbnail", Route("thumbnail", writes=True)),
    ("GET", "/admin/shaare/private/.+", _OTHER_WRITE),
    ("GET", r"/plugin/readitlater/toggle/\d+", Route("read later", writes=True)),
    ("GET", "/plugin/readitlater/toggle-filter", Route("unread filter", informs=True)),
    ("GET", "/plugin/.+", _OTHER_WRITE),
    ("POST", "/admin/tags", Route("tags", writes=True, reads_request=True)),
    ("POST", "/admin/import", Route("import", writes=True, reads_request=True, names_pages=True)),
    ("POST", "/admin/export", Route("page")),
    ("POST", "/api/v1/links", replace(_SAVE, name="api save")),
    ("PUT", r"/api/v1/links/\d+", replace(_SAVE, name="api save")),
    ("DELETE", r"/api/v1/links/\d+", Route("api delete", writes=True)),
    ("PUT|DELETE", "/api/v1/tags/.+", Route("api tag", writes=True, reads_request=True)),
    ("GET", "/api/v1/links", Route("api search", names_pages=True)),
    ("GET", "/(admin|api)/.*", Route("page")),
    (WRITING, "/(admin|api|plugin)/.*", _OTHER_WRITE),
])  # fmt: skip


def mentions(route: Route, path: str, request: http.Request) -> Iterable[Mention]:
    match route.name:
        case "form":
            return [Mention(request.query.get("post", ""))]
        case "api search":
            return [Mention(request.query.get("searchterm", ""))]
        case "batch form":
            return [Mention(url) for url in form_fields(request).get("urls", "").split()]
        case "save":
            fields = form_fields(request)
            return [Mention(fields.get("lf_url", ""), editing=fields.get("lf_id"))]
        case "api save":
            url = (form_fields(request) or json.loads(request.content or b"{}")).get("url") or ""
            edited = path.rpartition("/")[2] if request.method == "PUT" else None
            return [Mention(url, editing=edited)]
        case _:
            return (Mention(post.url, restoring=post) for post in uploaded_posts(request, "filetoupload"))


def changes(
    route: Route, path: str, request: http.Request, response: http.Response, forms: Forms
) -> list[Event]:
    """What a write did. Nothing, where the reply is not one that Shaarli gives."""
    status, parts = response.status_code, path.split("/")
    match route.name:
        case "api save" if status in (200, 201):
            return [Saved(api.bookmark(response.json()), new=status == 201)]
        case "api delete" if status == 204:
            return [Deleted(parts[-1])]
        case "api tag" if status in (200, 204):
            name = (form_fields(request) or json.loads(request.content or b"{}")).get("name")
            return _renamed(unquote(parts[-1]), name if request.method == "PUT" else None)
        case "thumbnail" if status == 200:
            return [BulkEdited((parts[-2],))]
    if not _went_through(request, response):
        return []
    if route.name == "import":
        return [Stale()]  # the reply does not say which entries were taken
    fields = query_fields(request) | (form_fields(request) if route.reads_request else {})
    ids = tuple(fields.get("id", "").split())
    match route.name:
        case "save":
            return _saved(fields, forms)
        case "delete":
            return [Deleted(id) for id in ids] or [Unchanged()]
        case "visibility":
            known = fields.get("newVisibility") in ("public", "private")
            return [BulkEdited(ids, public=fields["newVisibility"] == "public") if known else Unchanged()]
        case "bulk tags":
            return _bulk_tagged(ids, fields, forms)
        case "pin":
            return [Marked(parts[-2], touches.PIN)]
        case "read later":
            return [Marked(parts[-1], "a Read-it-later mark")]
        case "tags":
            old, new = fields.get("fromtag", "").strip(), fields.get("totag", "").strip()
            removes = "deletetag" in fields and "renametag" not in fields
            return _renamed(old, None if removes else new) if old and (new or removes) else [Unchanged()]
    return []


def _went_through(request: http.Request, response: http.Response) -> bool:
    """A form redirects, closes the bookmarklet's window, or answers a batch with nothing. An error can be a 200."""
    if response.status_code == 302:
        # A gateway in front of Shaarli redirects too, but to its own host.
        host = urlsplit(response.headers.get("location", "")).hostname
        return host in (None, request.host, request.pretty_host) and not sent_to_login(response)
    body = (response.raw_content or b"").strip()
    if response.status_code == 200 and response.raw_content is not None and not body:
        return form_fields(request).get("source", request.query.get("source")) == "batch"
    return response.status_code == 204 or (response.status_code, body) == (
        200,
        b"<script>self.close();</script>",
    )


def _saved(fields: dict[str, str], forms: Forms) -> list[Event]:
    url = fields.get("lf_url", "").strip()
    post = Post(
        url=url,
        title=fields.get("lf_title", "").strip() or url,
        tags=forms.tags_in(fields.get("lf_tags", "")),
        notes=fields.get("lf_description", ""),
        public=fields.get("lf_private", "").lower() not in ("on", "1", "true", "yes"),
    )
    saved = Saved(Bookmark(post, fields.get("lf_id")), new="lf_id" not in fields)
    # Shaarli gives a note its URL, and completes one that has no scheme.
    return (
        [saved]
        if url.startswith(("http://", "https://", "/")) and forms.knows_separator
        else [saved, Stale()]
    )


def _bulk_tagged(ids: tuple[str, ...], fields: dict[str, str], forms: Forms) -> list[Event]:
    named = forms.tags_in(fields.get("tag", ""))
    if not named or fields.get("action") not in ("add", "delete"):
        return [Unchanged()]
    if fields["action"] == "add":
        return [BulkEdited(ids, add=named), *([] if forms.knows_separator else [Stale()])]
    return [BulkEdited(ids, remove=named), Stale()]  # Shaarli removes only that very spelling


def _renamed(old: str, new: str | None) -> list[Event]:
    """The new name is stored whole, separators and all. Only a sync shows which `a` was stored as `a,` and stays."""
    if "," in old or (new and tags.counted([new]) != (new.strip(),)):
        return [Stale()]
    # Before 0.14 a rename could leave a tag on a bookmark twice, and the next one changes only one of them.
    return [TagRenamed(old, new and new.strip()), BulkEdited(None, add=(old,))]
