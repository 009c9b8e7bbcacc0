"""What the profile must trust: our authorities, and the user's own for when a site is reached without us."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from cryptography import x509

from proxy.config import file as config_file
from proxy.config.certificates import authorities, read_ca_files
from proxy.config.home import Home
from proxy.config.pac import joined
from proxy.config.signing import limited
from proxy.sites.base import Base

_limited = cache(limited)  # each call makes another certificate, which would pass for a change


@dataclass(frozen=True)
class Trusted:
    certificates: set[x509.Certificate]
    servers: dict[str, x509.Certificate]  # by host:port, what may be a site's self-signed certificate


def _names_in(certificate: x509.Certificate) -> set[str]:
    lists = (
        each.value for each in certificate.extensions if isinstance(each.value, x509.SubjectAlternativeName)
    )
    names = (name for each in lists for name in each if isinstance(name, x509.DNSName | x509.IPAddress))
    return {str(name.value).removeprefix("*.") for name in names}


def to_trust(home: Home) -> Trusted:
    settings = config_file.load(home)
    for_all = read_ca_files(home, filter(None, [settings.proxy.ca_file]))
    servers, vouched_for = {}, defaultdict[x509.Certificate, set[str]](set)
    for site in settings.sites.values():
        base, own = Base.parse(site.url), read_ca_files(home, filter(None, [site.ca_file]))
        for each in own:
            # A browser holds every name in a server's certificate to the limit, and this may be that one.
            vouched_for[each] |= {base.host, *_names_in(each)}
        candidates = own or for_all
        if base.scheme == "https" and candidates and _names_in(candidates[0]):
            servers[joined(base.host, base.port)] = candidates[0]
    ours = {each.certificate for each in authorities(home)}
    theirs = {_limited(each, frozenset(hosts)) for each, hosts in vouched_for.items()}
    return Trusted({*ours, *theirs, *for_all}, servers)
