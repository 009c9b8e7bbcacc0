import keyring.backend
import keyring.backends.fail
import pytest
from keyring.errors import KeyringLocked, PasswordDeleteError

from profiles.errors import TagveilError
from proxy.config.site_tokens import given_token, keep_token

URL = "https://links.example.org"


class Memory(keyring.backend.KeyringBackend):
    priority = 0

    def __init__(self):
        self.held, self.locked = {}, False

    def get_password(self, *entry):
        return self.held.get(entry)

    def set_password(self, service, name, password):
        self.held[service, name] = password

    def delete_password(self, *entry):
        if self.locked:
            raise KeyringLocked
        if not self.held.pop(entry, None):
            raise PasswordDeleteError


@pytest.fixture
def memory(monkeypatch):
    monkeypatch.setattr("keyring.core._keyring_backend", backend := Memory())
    return backend


def test_a_kept_token_is_for_one_url_and_can_be_removed(memory):
    keep_token("links", URL, "secret")
    assert (given_token("links", URL), given_token("links", "https://example.net")) == ("secret", None)
    for _ in range(2):
        keep_token("links", URL, None)
        assert not memory.held


def test_a_token_that_cannot_be_removed_is_not_passed_over(memory):
    memory.locked = True
    with pytest.raises(TagveilError, match="locked"):
        keep_token("links", URL, None)


def test_without_a_keyring_the_environment_serves(monkeypatch):
    monkeypatch.setattr("keyring.core._keyring_backend", keyring.backends.fail.Keyring())
    with pytest.raises(TagveilError, match="TAGVEIL_TOKEN_MY_LINKS"):
        keep_token("my-links", URL, "secret")
    assert given_token("my-links", URL) is None
    monkeypatch.setenv("TAGVEIL_TOKEN_MY_LINKS", " secret\n")
    assert given_token("my-links", URL) == "secret"
