import threading

from profiles.meaning.files import ModelFiles
from profiles.meaning.sources import NoModelError
from profiles.posts import Post
from proxy.config.home import Home
from proxy.live import services
from proxy.live.services import user_categoriser
from proxy.sync.importing import import_posts
from tests.support.proxy_harness import ProxyThread
from tests.support.shaarli_server import wait_until


def test_tags_stored_without_the_model_get_their_categories_when_it_comes(private_home, monkeypatch):
    monkeypatch.setattr(services, "user_categoriser", user_categoriser)  # and not the one that tests share
    ModelFiles().prepare()
    online, built, make = threading.Event(), ModelFiles._built, ModelFiles._make

    def download(files):
        if not online.is_set():
            raise NoModelError("No connection.")
        make(files)

    monkeypatch.setattr(ModelFiles, "_built", lambda files: online.is_set() and built(files))
    monkeypatch.setattr(ModelFiles, "_make", download)
    proxy = ProxyThread(private_home)
    proxy.configure("sites", "links", kind="shaarli", url="http://127.0.0.1:1")
    import_posts(Home(private_home), "links", [Post("https://a.example/", "", ("jazz", "музыка"))], 0, print)
    proxy.start()
    try:
        wait_until(lambda: "No connection." in proxy.api("GET", "/status")["problems"])
        assert (proxy.api("GET", "/status")["model"]["state"], proxy.status()["real_tags"]) == ("failed", 1)
        online.set()
        wait_until(lambda: proxy.status()["real_tags"] == 2)
        status = proxy.api("GET", "/status")
        assert (status["model"]["state"], status["problems"]) == ("ready", [])
    finally:
        proxy.stop()
