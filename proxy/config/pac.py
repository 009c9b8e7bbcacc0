"""Which of a browser's requests should come to us, and which proxy must not be lost on the way."""

import json
from urllib.parse import urlsplit

from proxy.config.addresses import host_and_port
from proxy.config.settings import Settings


def joined(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def base_urls(settings: Settings, name: str) -> list[str]:
    site = settings.site(name)
    return [base.url for base in site.watched_bases()]


def routed_origins(settings: Settings) -> list[str]:
    """Those of the sites that are switched on, spelt as a browser spells them."""
    sites = (each for each in settings.sites.values() if each.mode != "off")
    return sorted(
        {
            f"{base.scheme}://{joined(base.host, base.port)}".removesuffix(
                ":443" if base.scheme == "https" else ":80"
            )
            for site in sites
            for base in site.watched_bases()
        }
    )


def upstream_address(settings: Settings) -> str | None:
    """Such as http://proxy.example:3128, without its password."""
    if settings.proxy.chain is None:
        return None
    return f"{urlsplit(settings.proxy.chain).scheme}://{joined(*host_and_port(settings.proxy.chain))}"


def pac_script(settings: Settings, proxy_port: int) -> str:
    """No rule falls back to DIRECT: a browser that had done so would stay direct after we came back."""
    upstream = upstream_address(settings)
    otherwise = upstream.replace("https://", "HTTPS ").replace("http://", "PROXY ") if upstream else "DIRECT"
    return f"""\
function FindProxyForURL(url, host) {{
  var origins = {json.dumps(routed_origins(settings))};
  if (origins.indexOf(url.split("/", 3).join("/")) >= 0) return "PROXY 127.0.0.1:{proxy_port}";
  if (host == "127.0.0.1" || host == "localhost") return "DIRECT";
  return {json.dumps(otherwise)};
}}
"""
