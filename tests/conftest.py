import pytest

from tests.support.bluesky import BlueskyServer
from tests.support.front_server import FrontServer
from tests.support.shaarli_scene import Scene
from tests.support.shaarli_server import ShaarliServer, ShaarliUser


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep every test away from the developer's own Tagveil home and keyring."""
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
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


@pytest.fixture(scope="session")
def bluesky_server(tmp_path_factory):
    server = BlueskyServer(tmp_path_factory.mktemp("bluesky"))
    yield server
    server.stop()


@pytest.fixture(scope="session")
def one_model():
    """Every proxy in this process shares one model and its answers, which saves seconds a test."""
    from forgery.supply.meanings import Meanings
    from profiles.categoriser.categoriser import Categoriser
    from proxy.live import services

    usual, real = Categoriser(), services.user_categoriser
    usual.embedder.files.prepare()
    usual.embedder._run = Meanings(usual.embedder._run)

    def categoriser(home, settings, corrections=None, **options):
        special = settings.categoriser.model_dir or corrections
        return real(home, settings, corrections, **options) if special else usual

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(services, "user_categoriser", categoriser)
        yield


@pytest.fixture
def proxy(private_home, one_model):
    """The proxy, running in a thread, with no sites yet."""
    from tests.support.proxy_harness import ProxyThread  # slow to load, and the lab's tests do without it

    harness = ProxyThread(private_home).start()
    yield harness
    harness.stop()


@pytest.fixture
def proxy_process(private_home):
    """`tagveil run`, not yet started."""
    from tests.support.proxy_harness import ProxyProcess

    harness = ProxyProcess(private_home)
    yield harness
    harness.stop()


@pytest.fixture
def make_scene(proxy, start_shaarli):
    fronts = []

    def make(**options):
        shaarli = start_shaarli(**options)
        fronts.append(front := FrontServer(shaarli.port))
        url = front.url + options.get("path", "")
        proxy.add_site(kind="shaarli", url=url)
        user = ShaarliUser(url, **proxy.client_options()).log_in()
        proxy.status()  # lets the first sync finish
        return Scene(proxy, shaarli, front, user, ShaarliUser(shaarli.url).log_in())

    yield make
    for front in fronts:
        front.__exit__()


@pytest.fixture
def scene(make_scene):
    return make_scene()
