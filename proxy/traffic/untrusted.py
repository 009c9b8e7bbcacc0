"""Answers for a site whose own certificate we cannot trust, with a page that names the remedy."""

import html
import re

from mitmproxy import http, tls

from proxy.config.home import Home
from proxy.config.settings import Settings
from proxy.live.sender import OURS
from proxy.sites.base import ascii_host

_FAILED = "Certificate verify failed: "  # how mitmproxy starts the error, before OpenSSL's reason
_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Tagveil cannot trust this site</title>
<style>
  body {{ max-width: 40em; margin: 12vh auto; padding: 0 1em; font: 16px/1.5 system-ui, sans-serif; }}
  code {{ display: block; margin: 1em 0; padding: 0.7em; background: #8882; overflow-wrap: anywhere; }}
  :root {{ color-scheme: light dark; }}
</style>
<h1>Tagveil cannot trust this site</h1>
<p>The certificate of {host} was refused: {reason}. Nothing was sent to the site.</p>
<p>{remedy}</p>
<p>Then reload this page. If the server is not yours, someone may be posing as it: try again later.</p>
</html>
"""


def _remedy(reason: str, name: str) -> str:
    if "expired" in reason or "not yet valid" in reason:
        return "Renew the certificate on the server, and check this computer's clock."
    if "mismatch" in reason:
        return (
            "It is for another name. Give the server a certificate that lists this one as a subject alternative "
            f"name, or give Tagveil the address that it is for: `tagveil site set {name} --url ADDRESS`"
        )
    return (
        "If this is your own server, copy its certificate, or that of the authority that signed it, to this "
        f"computer and name it as the site's ca_file: `tagveil site set {name} --ca-file FILE`"
    )


class Untrusted:
    name = "tagveil-untrusted"

    def __init__(self, home: Home) -> None:
        self._home = home
        self._names: dict[tuple[str, int], str] = {}

    def follow(self, settings: Settings) -> None:
        self._names = {
            (base.host, base.port): name
            for name, site in settings.sites.items()
            for base in site.module().bases
        }

    def tls_failed_server(self, data: tls.TlsData) -> None:
        # mitmproxy remembers the failure while the browser's connection lasts, and only HTTP/1 lets us end it.
        if not data.context.client.tls_established:
            data.context.client.alpn = b"http/1.1"

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        error, request = flow.server_conn.error or "", flow.request
        if not error.startswith(_FAILED) or OURS in flow.metadata:
            return
        reason, host = error.removeprefix(_FAILED), ascii_host(request.host)
        remedy = self._home.as_typed(_remedy(reason, self._names.get((host, request.port), "SITE")))
        page = _PAGE.format(
            host=html.escape(request.host),
            reason=html.escape(reason),
            remedy=re.sub(r"`(.*?)`", r"<code>\1</code>", html.escape(remedy)),
        )
        request.stream, flow.metadata[OURS] = False, True  # the site has no part in this flow
        headers = {"Content-Type": "text/html; charset=utf-8", "Connection": "close"}
        flow.response = http.Response.make(502, page, headers)
