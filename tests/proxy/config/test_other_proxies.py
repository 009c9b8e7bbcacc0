import os

import pytest

from profiles.errors import TagveilError
from proxy.config.other_proxies import refuse_to_bypass
from proxy.config.settings import Settings
from tests.support.proxy_harness import ProxyThread


@pytest.fixture(autouse=True)
def no_proxy_at_first(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize("address", ["http://me:p@ss@proxy.test:3128/", "proxy.test:3128"])
def test_a_proxy_is_named_without_its_password(monkeypatch, address):
    monkeypatch.setenv("https_proxy", address)
    with pytest.raises(TagveilError, match=r"uses a proxy \(proxy.test:3128\)"):
        refuse_to_bypass(Settings(), None)


def test_tagveil_itself_is_no_other_proxy(monkeypatch):
    monkeypatch.setenv("https_proxy", "http://localhost:8080")
    refuse_to_bypass(Settings(), None)
    with pytest.raises(TagveilError, match="upstream"):
        refuse_to_bypass(Settings(), 8090)


def test_the_proxy_does_not_start_round_the_desktops(private_home, tmp_path):
    (tmp_path / "gsettings").write_text("#!/bin/sh\necho \"'manual'\"\n")
    (tmp_path / "gsettings").chmod(0o755)
    harness = ProxyThread(private_home)
    harness.configure("proxy", upstream=None)
    with pytest.raises(TagveilError, match="network settings"):
        harness.start()
