"""Stops a command that would take the user's traffic away from a proxy that they already have."""

from profiles.errors import TagveilError
from proxy.config.home import Ports
from proxy.config.pac import desktop_has_proxy
from proxy.config.settings import Settings


def refuse_to_bypass(settings: Settings, ports: Ports | None) -> None:
    if settings.proxy.upstream is not None:
        return
    from proxy.traffic.interception import check_no_proxy_is_bypassed  # slow to load

    check_no_proxy_is_bypassed(settings, ports.proxy if ports else settings.proxy.port)
    if desktop_has_proxy():
        raise TagveilError(
            "Your desktop's network settings name a proxy, and Tagveil will not go round it unasked. Under "
            '[proxy] in config.toml, set upstream = "http://HOST:PORT" to go through it, or upstream = "none" '
            "to connect directly."
        )
