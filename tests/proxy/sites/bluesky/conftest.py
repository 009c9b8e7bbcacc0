import pytest

from proxy.sites.vault import Vault
from tests.support.bluesky import Person
from tests.support.front_server import FrontServer
from tests.support.helpers import tagveil


class Sky:
    """A person's account on the real server, which Tagveil reaches through a front that can misbehave."""

    def __init__(self, proxy, server, front):
        self.proxy, self.server, self.front, self.me = proxy, server, front, Person(server)
        self.vault = Vault(proxy.home.vaults, self.me.did)

    def add(self, password=None):
        self.proxy.add_site(kind="bluesky", url=self.front.url, handle=self.me.handle)
        self.log_in(password)
        return self.proxy.sync()

    def log_in(self, password=None):
        self.proxy.api("PUT", "/sites/links/token", {"token": password or self.me.app_password})

    def hide(self, *posts):
        return self.proxy.api("POST", "/sites/links/hiding/hide", {"urls": list(map(self.me.link, posts))})

    def unhide(self, *posts):
        return self.proxy.api("POST", "/sites/links/hiding/unhide", {"urls": list(map(self.me.link, posts))})

    def journal(self):
        return [entry["state"] for entry in self.proxy.api("GET", "/sites/links/hiding/journal")]

    def run(self, *arguments, **options):
        return tagveil("--home", self.proxy.home.data, *arguments, **options)

    def seen(self):
        return self.me.posts(), self.me.media()

    def calls(self, method):
        return [each for each in self.front.arrivals if method in each.path]

    def once(self, method, act):
        """Let `act(arrival, forward)` deal with the next call of this method."""

        def interfere(arrival, forward):
            if method not in arrival.path:
                return forward()
            self.front.behave()
            return act(arrival, forward)

        self.front.interfere = interfere


@pytest.fixture
def make_sky(bluesky_server):
    with FrontServer(bluesky_server.port) as front:
        yield lambda proxy: Sky(proxy, bluesky_server, front)


@pytest.fixture
def sky(proxy, make_sky):
    sky = make_sky(proxy)
    yield sky
    sky.vault.erase(most=10)
