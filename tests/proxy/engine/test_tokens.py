"""Where an API token is kept, and what happens when that place fails."""

import signal
import stat
import tempfile
from pathlib import Path

import keyring.backends.fail
import keyring.backends.null
import keyring.backends.SecretService
import pytest

from proxy.config.site_tokens import Secret
from tests.support.proxy_harness import ApiError
from tests.support.secret_service import SecretService
from tests.support.shaarli_server import API_SECRET, wait_until


class Faulty(keyring.backends.null.Keyring):
    def get_password(self, *_):
        raise RuntimeError("the bus has gone")

    set_password = delete_password = get_password


@pytest.fixture
def use_keyring(monkeypatch):
    return lambda backend: monkeypatch.setattr("keyring.core._keyring_backend", backend())


@pytest.fixture
def service(monkeypatch, use_keyring):
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        service = SecretService(Path(folder))
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", service.address)
        service.start(unlocked=True)
        use_keyring(keyring.backends.SecretService.Keyring)
        yield service
        service.stop()


@pytest.fixture
def give(proxy, shaarli):
    proxy.add_site(kind="shaarli", url=shaarli.url)
    return lambda: proxy.api("PUT", "/sites/links/token", {"token": API_SECRET})["message"]


def files_with_it(proxy):
    files = (each for each in proxy.home.data.rglob("*") if each.is_file())
    return [each for each in files if API_SECRET.encode() in each.read_bytes()]


def problem(proxy, word):
    return wait_until(lambda: [each for each in proxy.status()["problems"] if word in each])


@pytest.mark.parametrize(
    ("backend", "why"),
    [
        (keyring.backends.fail.Keyring, "no system"),
        (keyring.backends.null.Keyring, "no system"),
        (Faulty, "faulty"),
    ],
    ids=["none", "keeps nothing", "faulty"],
)
def test_without_a_working_keyring_a_token_outlasts_a_restart_in_a_private_file(
    proxy, give, use_keyring, backend, why
):
    use_keyring(backend)
    message = give()
    [file] = files_with_it(proxy)
    assert (str(file) in message, why in message, stat.S_IMODE(file.stat().st_mode)) == (True, True, 0o600)
    status = proxy.restart().status()
    assert (status["has_token"], status["problems"]) == (True, [])
    proxy.api("POST", "/sites/links/forget")
    assert (files_with_it(proxy), proxy.status()["has_token"]) == ([], False)


def test_a_token_follows_a_rename_and_never_a_change_of_address(proxy, give, shaarli):
    give()
    proxy.stop()
    proxy.home.config.write_text(proxy.home.config.read_text().replace("sites.links", "sites.mine"))
    assert proxy.start().status("mine")["has_token"]
    assert not proxy.set_site("mine", url=f"{shaarli.url}/elsewhere")["site"]["has_token"]


def test_a_real_keyring_that_is_locked_or_stuck_holds_nothing_up_and_loses_nothing(proxy, give, service):
    assert ("in your keyring" in give(), files_with_it(proxy)) == (True, [])

    service.start(unlocked=False)
    proxy.restart()
    problem(proxy, "keyring is locked")
    with pytest.raises(ApiError, match="Unlock it"):
        proxy.api("DELETE", "/sites/links/token")
    service.start(unlocked=True)
    assert not wait_until(lambda: (now := proxy.status())["has_token"] and now)["problems"]

    service.daemon.send_signal(signal.SIGSTOP)
    proxy.restart()
    problem(proxy, "waiting for the system keyring")
    service.daemon.send_signal(signal.SIGCONT)
    wait_until(lambda: proxy.status()["has_token"])


def test_a_keyring_that_starts_after_us_is_found(proxy, give, service, use_keyring, monkeypatch):
    give()
    use_keyring(keyring.backends.fail.Keyring)
    proxy.restart()
    problem(proxy, "does not answer")
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.SecretService.Keyring")
    wait_until(lambda: proxy.status()["has_token"])


def test_a_token_given_while_the_real_keyring_is_locked_outranks_an_older_one_there(
    proxy, shaarli, give, service
):
    Secret.token(proxy.home, "links", shaarli.url).keep("revoked")
    service.start(unlocked=False)
    assert "keyring is locked" in give()
    service.start(unlocked=True)
    proxy.restart().sync()
    assert ("in your keyring" in give(), files_with_it(proxy)) == (True, [])


def test_a_token_file_is_read_as_people_save_it_and_awaited_if_it_is_missing(proxy, give, tmp_path):
    file = tmp_path / "token"
    proxy.set_site(token_file=str(file))
    problem(proxy, "cannot be read")
    file.write_text(f"{API_SECRET}\nsecond line", encoding="utf-8")
    problem(proxy, "token alone")
    file.write_text(f"{API_SECRET}\r\n", encoding="utf-8-sig")
    wait_until(lambda: proxy.status()["synced_at"])
    with pytest.raises(ApiError, match="Put the new one there"):
        give()
    assert (proxy.status()["problems"], files_with_it(proxy)) == ([], [])
    assert not proxy.set_site(token_file=None)["site"]["has_token"]
