"""The one HTTP client for what is not a conversation with a site: probing, feeds and the webhook."""

import ssl
from pathlib import Path
from typing import TYPE_CHECKING, Any

from proxy.config.certificates import read_ca_files
from proxy.config.home import Home
from proxy.config.settings import Settings
from proxy.config.signing import pem

if TYPE_CHECKING:
    import httpx


def http_client(
    home: Home, settings: Settings, ca_file: Path | None = None, **options: Any
) -> "httpx.AsyncClient":
    """It goes through the user's upstream proxy, and trusts what their system does. It is slow to make."""
    import httpx  # slow to load
    import truststore

    trusted = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for certificate in read_ca_files(home, filter(None, (settings.proxy.ca_file, ca_file))):
        trusted.load_verify_locations(cadata=pem(certificate).decode())
    # Uncompressed, so that size limits hold; and no name that marks the user as one of ours.
    headers = {"Accept-Encoding": "identity", "User-Agent": "Mozilla/5.0"}
    return httpx.AsyncClient(
        proxy=settings.proxy.chain, trust_env=False, verify=trusted, headers=headers, **options
    )
