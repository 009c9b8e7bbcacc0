"""`tagveil status`, in words."""

from tagveil.status_text import show_status
from tests.support.shaarli_server import wait_until


def test_the_verdict_comes_first_and_the_rest_is_true(scene, capsys):
    proxy = scene.proxy

    def shown():
        show_status(proxy.api("GET", "/status"))
        return capsys.readouterr().out

    scene.save_many(8)
    scene.user.save("https://example.org/a", "hiv toread")
    scene.user.save("https://example.org/b", "chemotherapy", private=True)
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
