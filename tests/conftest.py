import pytest


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep every test away from the developer's own Tagveil home."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TAGVEIL_HOME", str(home))
    return home
