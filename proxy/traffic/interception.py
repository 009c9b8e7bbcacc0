"""Sets mitmproxy up to decrypt the switched-on sites and nothing else, and to reach them as the user would."""

import re
import ssl
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from mitmproxy import connection, ctx, tls
from mitmproxy.proxy import server_hooks
from OpenSSL import SSL

from proxy.config.addresses import is_loopback
from proxy.config.certificates import authorities, ensure_ca, trust_bundle
from proxy.config.home import Home
from proxy.config.other_proxies import refuse_to_bypass
from proxy.config.settings import Settings
from proxy.problems import logger
from proxy.sites.base import Base, ascii_host
from proxy.traffic.untrusted import Untrusted

LOOPBACK = "127.0.0.1"
LARGEST_HELD_BYTES = 256 * 2**20  # a larger body is streamed, whatever the addon asks
_NOTHING = "(?!)"  # an empty list would decrypt everything


def _patterns(settings: Settings) -> set[str]:
    sites = (each for each in settings.sites.values() if each.mode != "off")
    return {f"^{re.escape(base.host)}:{base.port}$" for site in sites for base in site.watched_bases()}


def _ca_files(settings: Settings) -> dict[tuple[str, int], list[Path]]:
    """The sites' own, by host and port."""
    files = defaultdict(list)
    for site in settings.sites.values():
        if site.ca_file:
            for base in [*site.module().bases, Base.parse(site.gateway_to or site.url)]:
                files[base.host, base.port].append(site.ca_file)
    return files


@lru_cache(16)
def _trusting(bundle: Path) -> SSL.Context:
    context = SSL.Context(SSL.TLS_CLIENT_METHOD)
    context.load_verify_locations(bundle, ssl.get_default_verify_paths().capath)
    return context


def _mode(settings: Settings) -> tuple[str, str | None]:
    if settings.proxy.chain is None:
        return "regular", None
    parts = urlsplit(settings.proxy.chain)
    auth = f"{unquote(parts.username)}:{unquote(parts.password or '')}" if parts.username else None
    return f"upstream:{parts.scheme}://{parts.netloc.rpartition('@')[2]}", auth


class Interception:
    """An addon too, which keeps proxied requests away from the dashboard."""

    name = "tagveil-interception"

    def __init__(self, home: Home) -> None:
        self._home = home
        self._untrusted = Untrusted(home)
        self.addons = [self._untrusted]
        self.applying = False
        self._own_trust: dict[tuple[str, int], Path] = {}
        self._dashboard_port: int | None = None

    def shield(self, dashboard_port: int) -> None:
        self._dashboard_port = dashboard_port

    def apply(self, settings: Settings) -> None:
        options, home = ctx.options, self._home
        refuse_to_bypass(settings, options.listen_port)
        for_all = [settings.proxy.ca_file] if settings.proxy.ca_file else []
        trusted = trust_bundle(home, for_all)
        own_trust = {
            address: trust_bundle(home, [*for_all, *files]) for address, files in _ca_files(settings).items()
        }
        if advice := ensure_ca(home, settings.hosts()):
            logger.warning(advice)
        mode, auth = _mode(settings)
        patterns = _patterns(settings)
        rerouted = [mode] != list(options.mode)
        dropped = set(options.allow_hosts) - patterns - {_NOTHING}
        added = patterns - set(options.allow_hosts)
        wanted = {
            "listen_host": LOOPBACK,
            "mode": [mode],
            "upstream_auth": auth,
            "confdir": str(home.ca),
            "certs": [f"{host}={path}" for each in authorities(home) for host, path in each.hosts.items()],
            "allow_hosts": sorted(patterns) or [_NOTHING],
            "upstream_cert": False,  # it would copy names that our CA may not sign
            "ssl_insecure": False,
            "ssl_verify_upstream_trusted_ca": str(trusted),
            "ssl_verify_upstream_trusted_confdir": ssl.get_default_verify_paths().capath,
            "stream_large_bodies": str(LARGEST_HELD_BYTES),
        }
        self.applying = True
        try:
            options.update(
                **{name: value for name, value in wanted.items() if getattr(options, name) != value}
            )
        finally:
            self.applying = False
        self._own_trust = own_trust
        for unused in set(home.ca.glob("sites-*.pem")) - {trusted, *own_trust.values()}:
            unused.unlink()
        self._untrusted.follow(settings)
        _close_connections(".*" if rerouted else "|".join(dropped | added) or _NOTHING)

    def tls_start_server(self, data: tls.TlsData) -> None:
        """A site's `ca_file` vouches for that site alone. mitmproxy has only one list of authorities."""
        assert isinstance(data.conn, connection.Server)
        host, port = data.conn.address or ("", 0)
        if bundle := self._own_trust.get((ascii_host(host), port)):
            ctx.master.addons.get("tlsconfig").tls_start_server(data)  # it may not have had its turn
            assert data.ssl_conn
            data.ssl_conn.set_context(_trusting(bundle))  # the checks of the name stay as they are

    def server_connect(self, data: server_hooks.ServerConnectionHookData) -> None:
        host, port = data.server.address or ("", 0)
        if port == self._dashboard_port and is_loopback(host):
            data.server.error = "Tagveil's dashboard cannot be reached through the proxy."


def _close_connections(pattern: str) -> None:
    """Whether to decrypt is settled when a connection opens, so a change must end those that it affects."""
    for handler in list(ctx.master.addons.get("proxyserver").connections.values()):
        addresses = [
            getattr(each, "address", None) for each in handler.transports if each is not handler.client
        ]
        names = [f"{ascii_host(address[0])}:{address[1]}" for address in addresses if address]
        if handler.client.tls and handler.client.sni and not names:  # its server side has closed for now
            names = [f"{handler.client.sni}:{port}" for port in re.findall(r":(\d+)\$", pattern)]
        transport = handler.transports.get(handler.client)
        if transport and transport.handler and any(re.match(pattern, name, re.IGNORECASE) for name in names):
            transport.handler.cancel()
