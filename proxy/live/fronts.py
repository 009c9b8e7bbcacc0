"""Tells a site's own answer from that of something in front of it: a robot check, a password or a sign-on page."""

import re
from urllib.parse import urljoin, urlsplit

from mitmproxy import http

from proxy.errors import FrontError

# In the page's markup. A bookmark may have any of these words in its title, its address or its tags.
_CHALLENGE = re.compile(
    rb"""\s(?:class|id|src|action|name)=["']?[^"'<>]{0,200}?(?:captcha|cf-turnstile|challenge-platform|cf-chl|anubis_challenge)""",
    re.IGNORECASE,
)
_SIGN_ON = re.compile(rb"password|\b(?:sign|log)[ -]?[io]n\b", re.IGNORECASE)


def _start(response: http.Response) -> bytes:
    return (response.raw_content or b"")[:50_000]


def is_challenge(response: http.Response) -> bool:
    """Whether a reply that is not the expected one is a robot check."""
    is_page = _start(response).lstrip().startswith(b"<")
    return "cf-mitigated" in response.headers or (is_page and _CHALLENGE.search(_start(response)) is not None)


def check_for_front(request: http.Request, response: http.Response) -> None:
    """For a request with a token to a self-hosted site. Its API answers in JSON, and never redirects."""
    if "/api/" not in request.path.partition("?")[0]:
        return
    status, headers = response.status_code, response.headers
    if status == 401 and headers.get("www-authenticate", "").lower().startswith("basic"):
        raise FrontError(
            "a web server that asks for a password (Basic authentication), in the header that the token needs"
        )
    if 300 <= status < 400 and "location" in headers:
        target = urlsplit(urljoin(request.url, headers["location"]))
        where = f"{target.scheme}://{target.netloc.rpartition('@')[2]}{target.path}"
        raise FrontError(f"a sign-on page or a redirect, to {where}")
    unasked_page = "html" in headers.get("content-type", "") and "html" not in request.headers.get(
        "accept", ""
    )
    if unasked_page and (status == 401 or (status in (200, 403) and _SIGN_ON.search(_start(response)))):
        raise FrontError("a sign-on page")
