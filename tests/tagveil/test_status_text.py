"""`tagveil status`, in words."""

import json

from tagveil.status_text import show_status
from tests.support.helpers import tagveil
from tests.support.shaarli_server import wait_until


def test_the_verdict_comes_first_and_the_rest_is_true(scene, capsys):
    proxy = scene.proxy

    def shown():
        show_status(proxy.api("GET", "/status"))
        return capsys.readouterr().out

    scene.save_many(8)
    scene.user.save("https://example.org/a", "hiv toread")
    scene.user.save("https://example.org/b", "chemotherapy", private=True)
    proxy.set_site(audience="operator")
    assert "2 bookmarks may give you away" in shown().splitlines()[1]
    proxy.set_site(mode="forge", audience="public", rate=0.5, daily_cap=0)
    text = shown()
    assert "1 bookmark may give you away" in text.splitlines()[1]
    assert "9 public of 10 bookmarks; 22 public tags, 21 of them with a category" in text
    assert "the daily cap is 0" in text

    scene.user.http.get("/admin/logout")
    wait_until(lambda: not proxy.status()["connected"])
    proxy.set_site(daily_cap=5)
    text = shown()
    assert "none can go out until" in text
    assert "the next at" not in text


def test_status_and_report_agree_about_one_account(scene, tmp_path):
    proxy = scene.proxy
    scene.save_many(22)
    scene.user.save("https://example.org/a", "hiv")
    scene.user.save("https://example.org/b", "chemotherapy")
    scene.user.save("https://example.org/c", "python .antidepressants")
    proxy.set_site(audience="public", population="lastfm")
    proxy.api("POST", "/sites/links/findings/scan")
    proxy.api("POST", "/sites/links/findings/dismiss", {"urls": ["https://example.org/b"]})
    (tmp_path / "export.html").write_bytes(scene.user.export())
    options = ("--audience", "public", "--population", "lastfm", "--json")
    report, status = json.loads(tagveil("report", tmp_path / "export.html", *options).stdout), proxy.status()
    assert status["verdict"]["headline"].startswith("1 bookmark may")
    for key in ("verdict", "coverage", "more_unusual_than", "real_tags"):
        assert report[key] == status[key]
    # Only a site can draft decoys, and so know whether its pages are enough.
    shared = [
        [each["code"] for each in told["advice"] if each["code"] not in ("connect", "forge", "no_cure")]
        for told in (report, status)
    ]
    assert shared[0] == shared[1] == ["review", "hide_findings", "hide_to_threshold"]
