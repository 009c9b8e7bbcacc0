import sqlite3
from contextlib import ExitStack, closing

import pytest

from tests.support.front_server import FrontServer
from tests.support.proxy_harness import ProxyThread
from tests.support.scene import Scene, settled
from tests.support.shaarli_server import wait_until
from tests.support.stand_ins.linkding import Linkding
from tests.support.stand_ins.pinboard import Pinboard
from tests.support.stand_ins.raindrop import Raindrop

STAND_INS = {"linkding": Linkding, "pinboard": Pinboard, "raindrop": Raindrop}


@pytest.fixture(autouse=True)
def no_rate_limits(monkeypatch):
    for site in ("pinboard", "raindrop", "mastodon", "lastfm"):
        monkeypatch.setattr(f"proxy.sites.{site}.CALL_SECONDS", 0.0)
    monkeypatch.setattr("proxy.sites.pinboard.HISTORY_SECONDS", 0.0)


@pytest.fixture(scope="module")
def shared_proxy(tmp_path_factory, one_model):
    harness = ProxyThread(tmp_path_factory.mktemp("home")).start()
    yield harness
    harness.stop()


@pytest.fixture
def proxy(shared_proxy):
    """One proxy serves a whole module, to save loading the model. Its site is erased after each test."""
    yield shared_proxy
    if "links" in shared_proxy.engine.sites:
        shared_proxy.set_site(mode="off")
        shared_proxy.api("POST", "/sites/links/forget?strand_decoys=true")
        shared_proxy.configure("sites", links=None)
        wait_until(lambda: not shared_proxy.engine.sites)


@pytest.fixture
def counted(proxy):
    """The user's tags as the proxy has counted them."""

    def count(audience="operator"):
        assert not settled(proxy)["problems"]
        with closing(sqlite3.connect(proxy.home.database)) as sql:
            query = f"select name, {audience} from tag_counts where kind = 'real' and {audience} > 0"
            return dict(sql.execute(query))

    return count


@pytest.fixture
def running():
    """Keeps a server up until the test ends."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def make_scene(running, start_shaarli, proxy):
    def make(user_class):
        kind = user_class.kind
        server = start_shaarli() if kind == "shaarli" else running(STAND_INS[kind]())
        front = running(FrontServer(server.port))
        proxy.add_site(kind=kind, url=front.url)

        def connect(name):
            return user_class(front.url, name, **proxy.client_options())

        return Scene(proxy, server, front, connect("alice"), user_class(server.url), connect)

    return make
