import pytest

from tests.shaarli_server import ShaarliServer


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep every test away from the developer's own Tagveil home."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TAGVEIL_HOME", str(home))
    return home


@pytest.fixture
def start_shaarli(tmp_path_factory):
    servers = []

    def start(**options):
        servers.append(ShaarliServer(tmp_path_factory.mktemp("shaarli"), **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def shaarli(start_shaarli):
    return start_shaarli()


@pytest.fixture
def proxy(private_home):
    """The proxy, running in a thread, with no sites yet."""
    from tests.proxy_harness import ProxyThread  # slow to load, and the lab's tests do without it

    harness = ProxyThread(private_home).start()
    yield harness
    harness.stop()


@pytest.fixture
def proxy_process(private_home):
    """`tagveil run`, not yet started."""
    from tests.proxy_harness import ProxyProcess

    harness = ProxyProcess(private_home)
    yield harness
    harness.stop()
