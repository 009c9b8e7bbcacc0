"""Findings in the proxy, on the real Shaarli."""

import json

import pytest

from tests.support.helpers import tagveil
from tests.support.proxy_harness import ApiError
from tests.support.shaarli_server import wait_until

CLINIC = "https://example.org/clinic"


def found(proxy):
    findings = proxy.api("POST", "/sites/links/findings/scan")["findings"]
    return {each["topic"]: [bookmark["url"] for bookmark in each["bookmarks"]] for each in findings}


def warnings(proxy):
    return [alert for alert in proxy.alerts if "give you away" in alert]


def test_findings_follow_saves_edits_deletes_and_the_audience(scene, caplog):
    proxy, user = scene.proxy, scene.user
    user.save("https://example.org/bread", "baking", "A simple loaf")
    assert (found(proxy), proxy.status()["verdict"]["level"]) == ({}, "unknown")
    user.save(CLINIC, "", "Newly diagnosed with HIV")
    status = proxy.status()
    assert (status["findings"]["count"], status["verdict"]["level"]) == (1, "warning")
    wait_until(lambda: warnings(proxy))
    assert "hiv" not in (caplog.text + str(proxy.alerts)).lower()

    user.save(CLINIC, "", "Newly diagnosed with HIV", id=1, private=True)
    user.save("https://example.org/bread", "baking .pregnancy", "A simple loaf", id=0)
    assert found(proxy) == {}, "visitors, the default audience here, see no private bookmark and no dot tag"
    proxy.set_site(audience="operator")
    assert found(proxy) == {"health": [CLINIC], "pregnancy": ["https://example.org/bread"]}
    proxy.set_site(audience="public")
    user.save(CLINIC, "", "Newly diagnosed with HIV", id=1)
    assert found(proxy) == {"health": [CLINIC]}
    user.delete(1)
    assert found(proxy) == {}
    assert len(warnings(proxy)) == 1


def test_a_sync_warns_of_news_and_follows_titles_and_notes_whose_words_are_not_stored(scene):
    proxy, phone = scene.proxy, scene.elsewhere
    phone.save(CLINIC, "", "Opening hours")
    proxy.sync()
    assert found(proxy) == {}
    phone.save(
        CLINIC, "", "Opening hours", id=0, notes="Ask about chemotherapy for my leukaemia, and the zamboni"
    )
    proxy.sync()
    assert found(proxy) == {"health": [CLINIC]}
    wait_until(lambda: warnings(proxy))
    scene.user.rename_tag("none", "other")
    proxy.api("PATCH", "/findings", {"words": ["zamboni"]})
    wait_until(lambda: found(proxy) == {"health": [CLINIC], "watch-words": [CLINIC]})
    proxy.stop()
    stored = b"".join(path.read_bytes() for path in proxy.home.data.glob("tagveil.db*"))
    assert (b"Opening hours" in stored, b"leukaemia" in stored, b"zamboni" in stored) == (True, False, False)


def test_an_import_gives_one_warning(scene):
    rows = "".join(f'<DT><A HREF="{CLINIC}/{number}">Living with HIV</A>\n' for number in range(60))
    scene.user.import_file(f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{rows}</DL>".encode())
    assert wait_until(lambda: warnings(scene.proxy))[0].startswith("60 new public bookmarks")


def test_a_scan_survives_a_restart(scene, monkeypatch):
    scene.user.save(CLINIC, "hiv", "Living with HIV")
    assert found(scene.proxy)
    monkeypatch.setattr(
        "profiles.findings.detector.Detector.signs", lambda *_, **__: pytest.fail("read again")
    )
    assert scene.proxy.restart().status()["findings"]["count"] == 1


def test_not_sensitive_holds_until_it_is_undone(scene):
    proxy = scene.proxy
    scene.user.save(CLINIC, "hiv", "Living with HIV")
    for these in ({"urls": [CLINIC]}, {"words": ["HIV"]}, {"topics": ["health"]}):
        assert found(proxy) == {"health": [CLINIC]}
        proxy.api("POST", "/sites/links/findings/dismiss", these)
        proxy.sync()
        assert (found(proxy), proxy.status()["findings"]["count"]) == ({}, 0)
        proxy.api("POST", "/sites/links/findings/restore", these)
    for these in ({"urls": ["https://example.org/none"]}, {"topics": ["gossip"]}, {"ids": [1]}):
        with pytest.raises(ApiError):
            proxy.api("POST", "/sites/links/findings/dismiss", these)


def test_the_command_needs_no_proxy(tmp_path, private_home):
    export = tmp_path / "bookmarks.html"
    export.write_text(
        f'<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><A HREF="{CLINIC}">Living with HIV\x1b[2J</A>'
        f'<DT><A HREF="{CLINIC}/diary" PRIVATE="1">My HIV diary</A></DL>'
    )
    (private_home / "config.toml").write_text('[sites.links]\nkind = "shaarli"\nurl = "http://127.0.0.1:9"\n')
    assert tagveil("import", "links", export).returncode == 0
    text = tagveil("findings", "links").stdout
    assert (CLINIC in text, "hide links --topic health" in text, "\x1b" in text) == (True, True, False)
    assert ("as seen by a visitor" in text, "diary" in text) == (True, False)
    config = private_home / "config.toml"
    config.write_text(f'{config.read_text()}audience = "operator"\n')
    text = tagveil("findings", "links").stdout
    assert ("[2J (visitors can see it)" in text, "diary (private)" in text) == (True, True)
    [left] = json.loads(tagveil("findings", "links", "--dismiss", CLINIC, "--json").stdout)["findings"]
    assert [each["url"] for each in left["bookmarks"]] == [f"{CLINIC}/diary"]
