"""Certificates in an everyday browser, which trusts only what its user has imported."""

import pytest

from proxy.config.certificates import KEY_FILE, authorities
from proxy.config.signing import Signer
from tests.support.everyday import everyday
from tests.support.front_server import make_certificate
from tests.support.helpers import tagveil
from tests.support.shaarli_server import wait_until

FIRST = "xn--bcher-kva.test"  # an international name, which mitmproxy decodes


@pytest.mark.parametrize("family", ["chromium", "firefox"])
def test_sites_keep_working_and_each_failure_names_its_remedy(family, playwright, proxy, serve, tmp_path):
    certificate, tls = make_certificate(tmp_path, ["old.test", FIRST, "second.test"])
    old, first, second = (serve(tls=tls, host=host) for host in ("old.test", FIRST, "second.test"))
    # A home as version 0.1.0 left it, with one CA and its key.
    proxy.stop()
    released = Signer.create({"old.test"})
    (proxy.home.ca / KEY_FILE).write_bytes(released.pem())
    proxy.configure("sites", "old", kind="shaarli", url=old.url, ca_file=str(certificate))
    proxy.start()
    proxy.add_site("first", kind="shaarli", url=first.url.replace(FIRST, "bücher.test"))
    (authority,) = (each for each in authorities(proxy.home) if FIRST in each.hosts)

    with everyday(family, playwright, tmp_path, [released.certificate, authority.certificate]) as browser:
        browser.pair(proxy)
        assert str(authority.file) in browser.popup("first").text()
        tab = browser.open(first.url).shows("self-signed").shows("site set first --ca-file FILE")
        assert first.arrivals == []
        proxy.set_site("first", ca_file=str(certificate))
        tab.visit(first.url).shows("hello")
        wait_until(lambda: "certificate" not in browser.popup("first").text())

        plain = proxy.add_site("plain", kind="shaarli", url=serve(host="plain.test").url)
        assert plain["certificate_advice"] is None
        proxy.add_site("second", kind="shaarli", url=second.url, ca_file=str(certificate))
        proxy.restart()  # so that no connection from before is left to use
        browser.popup()
        for site in (old, first):
            tab.visit(f"{site.url}/again").shows("hello")

        (newest,) = (each for each in authorities(proxy.home) if "second.test" in each.hosts)
        tab.visit(second.url)
        wait_until(lambda: browser.badge(second.url)[0] == "!")
        browser.popup("second").shows("does not trust Tagveil's certificate").shows(str(newest.file))
        assert "does not trust" not in browser.popup("first").text()
        tab.visit(first.url)
        wait_until(lambda: "does not trust" not in browser.popup("second").text())


def test_the_commands_name_the_file_to_import_when_there_is_one(proxy, serve, tmp_path):
    proxy.add_site(kind="shaarli", url=serve(host="plain.test").url)
    assert "certificate" not in tagveil("pair").stderr
    proxy.add_site("secure", kind="shaarli", url=serve(host="links.test").url.replace("http:", "https:"))
    (authority,) = authorities(proxy.home)
    for command in (["pair"], ["pac"], ["extension", tmp_path / "extension"]):
        assert str(authority.file) in tagveil(*command).stderr
