"""What the profile must trust: our authorities, and the user's own for when a site is reached without us."""

from dataclasses import dataclass
from pathlib import Path

from cryptography import x509

from proxy.config import file as config_file
from proxy.config.certificates import authorities, read_ca_files
from proxy.config.home import Home
from proxy.config.pac import host_and_port
from proxy.sites.base import Base


@dataclass(frozen=True)
class Trusted:
    certificates: set[x509.Certificate]
    files: list[Path]  # the same, for importing by hand
    servers: dict[str, x509.Certificate]  # by host:port, what may be a site's self-signed certificate


def to_trust(home: Home) -> Trusted:
    settings, ours = config_file.load(home), authorities(home)
    servers = {}
    for site in settings.sites.values():
        base = Base.parse(site.url)
        if base.scheme == "https" and (file := site.ca_file or settings.proxy.ca_file):
            first = read_ca_files(home, [file])[0]
            if any(isinstance(each.value, x509.SubjectAlternativeName) for each in first.extensions):
                servers[host_and_port(base.host, base.port)] = first
    return Trusted(
        {*(each.certificate for each in ours), *read_ca_files(home, settings.ca_files())},
        [*(each.file for each in ours), *(home.config.parent / each for each in settings.ca_files())],
        servers,
    )
