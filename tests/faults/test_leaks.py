"""What must never be written down: logins, and anything about other hosts."""

import base64
import os
import socket
import ssl
from contextlib import ExitStack, suppress
from urllib.parse import quote_plus

import httpx
import pytest

from tests.support import users
from tests.support.front_server import FrontServer, make_certificate
from tests.support.helpers import tagveil
from tests.support.proxy_harness import ApiError
from tests.support.shaarli_server import API_SECRET, PASSWORD, wait_until
from tests.support.stand_ins import linkding, pinboard, raindrop, watched


@pytest.fixture
def proxy(proxy_process, tmp_path):
    """At its most talkative, with everything that it might write kept under one folder."""
    (tmp_path / "user").mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")} | {
        name: str(tmp_path / "user")
        for name in ("TMPDIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
    }
    return proxy_process.start("--verbose", env=environment | {"TAGVEIL_TOKEN_PINS": "alice:token-alice"})


def written(proxy, tmp_path):
    paths = [proxy.output, *proxy.home.data.rglob("*"), *(tmp_path / "user").rglob("*")]
    return b"\n".join(path.read_bytes() for path in paths if path.is_file())


def spellings(secret):
    return {secret, quote_plus(secret), base64.b64encode(f"alice:{secret}".encode()).decode()[:-4]}


def echo(status):
    """A broken site whose error page quotes the request."""

    def interfere(arrival, forward):
        quoted = f"{arrival.path}\n{arrival.headers}".encode() + arrival.body
        return status and (status, [("Location", arrival.path)], quoted)

    return interfere


def test_no_password_token_or_cookie_is_written_anywhere(proxy, shaarli, tmp_path):
    said, secrets, options = [], {PASSWORD, API_SECRET, "pw-alice", linkding.CSRF}, None

    def ask(method, path, body=None):
        try:
            said.append(str(proxy.api(method, path, body)))
        except ApiError as error:
            said.append(str(error))

    def run(*arguments):
        result = tagveil(*arguments)
        said.append(result.stdout + result.stderr)
        assert result.returncode == 0, result.stderr

    with ExitStack() as stack:
        sites = {
            "links": (shaarli, [users.ShaarliApi, users.ShaarliForms]),
            "ding": (stack.enter_context(linkding.Linkding()), [users.LinkdingApi, users.LinkdingForms]),
            "drops": (stack.enter_context(raindrop.Raindrop()), [users.RaindropToken, users.RaindropApp]),
            "pins": (stack.enter_context(pinboard.Pinboard()), [users.PinboardToken]),
        }
        for name, (server, ways) in sites.items():
            front = stack.enter_context(FrontServer(server.port))
            proxy.add_site(name, kind=ways[0].kind, url=front.url)
            options = proxy.client_options()
            for way in ways:
                user = way(front.url, **options)
                secrets.add(user.secret)
                for number in range(2):
                    user.save(f"https://example.org/{way.__name__}/{number}", ["triathlon", "golf"])
                user.fail_to_save(["chess"])
            if name != "pins":  # whose rate limits would make this take minutes
                proxy.set_site(name, mode="forge", audience="public", rate=0.3, daily_cap=2)
                assert proxy.send(name)["done"] > 0
            for status in (500, None, 200, 302, 401):
                front.interfere = echo(status)
                if name != "pins":
                    ask("POST", f"/sites/{name}/sync")
                with suppress(Exception):  # the user's client has its own troubles
                    user.save("https://example.org/broken", ["golf"])
                ask("GET", "/status")
            front.behave()
            sites[name] = front

        for kind, server in (("mastodon", watched.Mastodon()), ("lastfm", watched.LastFm())):
            proxy.add_site(kind, kind=kind, url=stack.enter_context(server).url)
            fields = {"status": "#golf", "method": "artist.addTags", "artist": "A", "tags": "jazz"}
            httpx.post(
                server.url + ("/api/v1/statuses" if kind == "mastodon" else "/2.0/"),
                data=fields | {"sk": "planted-session-key", "api_key": "planted-api-key"},
                headers={"Authorization": "Bearer token-alice"},
                trust_env=False,
                **options,
            )
            assert wait_until(lambda kind=kind: proxy.status(kind)["bookmarks"]) == 1
        secrets |= {"planted-session-key", "planted-api-key"}

        user = users.ShaarliForms(sites["links"].url, **options)
        secrets.add(user.secret)
        (tmp_path / "export.html").write_bytes(user.export())
        run("import", "links", tmp_path / "export.html")
        run("decoys", "export", "links", tmp_path / "user" / "ledger.json")
        run("decoys", "purge", "links", "--yes")
        run("status")
        for name in sites:
            ask("GET", f"/sites/{name}/decoys")
        while_running = written(proxy, tmp_path)
        user.http.get("/admin/logout")
        proxy.stop()

    everything = while_running + written(proxy, tmp_path) + "\n".join(said).encode()
    assert b"triathlon" in everything  # the database is among what was searched
    assert b"is posted" in everything  # and so is the verbose log
    assert [each for secret in secrets for each in spellings(secret) if each.encode() in everything] == []


def test_other_hosts_leave_no_trace(proxy, shaarli, tmp_path):
    proxy.add_site(kind="shaarli", url=shaarli.url)
    users.ShaarliForms(shaarli.url, **proxy.client_options()).save("https://example.org/", ["triathlon"])
    wait_until(lambda: proxy.status()["synced_at"])
    log_before = proxy.output.read_text()
    certificate, tls = make_certificate(tmp_path)
    options = proxy.client_options() | {"verify": ssl.create_default_context(cafile=certificate)}
    with (
        FrontServer(host="127.0.0.2") as plain,
        FrontServer(tls=tls, host="127.0.0.2") as secure,
        socket.socket() as closed,
        httpx.Client(trust_env=False, headers={"Cookie": "shaarli=elsewhere"}, **options) as client,
    ):
        form = {"lf_url": "https://example.org/elsewhere", "lf_tags": "elsewhere"}
        for server in (plain, secure):
            assert client.post(f"{server.url}/admin/shaare?elsewhere", data=form).text == "hello"
            server.interfere = lambda arrival, forward: None
            with suppress(httpx.HTTPError):
                client.get(f"{server.url}/elsewhere")
        closed.bind(("127.0.0.2", 0))
        for scheme in ("http", "https"):
            with suppress(httpx.HTTPError):
                client.get(f"{scheme}://127.0.0.2:{closed.getsockname()[1]}/elsewhere")
    everything = str(proxy.api("GET", "/status")).encode() + written(proxy, tmp_path)
    assert b"triathlon" in everything
    assert b"127.0.0.2" not in everything
    assert b"elsewhere" not in everything
    assert proxy.output.read_text() == log_before


def test_nor_is_a_given_secret_or_the_webhooks_address(proxy_process, shaarli, tmp_path):
    with FrontServer(shaarli.port) as front, FrontServer() as phone:
        proxy_process.configure("risk", webhook=f"{phone.url}/planted-webhook")
        proxy = proxy_process.start("--verbose")
        proxy.add_site(kind="shaarli", url=front.url, poll_minutes=0.005)
        said = [proxy.api("PUT", "/sites/links/token", {"token": API_SECRET})]
        wait_until(lambda: proxy.status()["synced_at"])
        users.ShaarliApi(shaarli.url).save("https://example.org/clinic", ["hiv"], "Newly diagnosed with HIV")
        [warning] = wait_until(lambda: phone.arrivals)
        assert (warning.method, warning.path, b"may give you away" in warning.body) == (
            "POST",
            "/planted-webhook",
            True,
        )
        assert not any(word in warning.body.lower() for word in (b"hiv", b"health", b"clinic"))
        phone.interfere, front.interfere = echo(500), echo(401)
        said.append(wait_until(lambda: proxy.api("GET", "/status")["problems"]))
        assert "webhook answered HTTP 500" in said[-1][0]
        said += [proxy.api("GET", "/status"), tagveil("status").stdout]
        proxy.stop()
    proxy.home.config.unlink()  # where the user has put the address
    [kept] = (proxy.home.data / "site-tokens").iterdir()  # there is no keyring here
    assert (API_SECRET in kept.read_text(), kept.stat().st_mode & 0o777) == (True, 0o600)
    kept.unlink()
    everything = written(proxy, tmp_path) + str(said).encode()
    assert b"does not accept the API token" in everything
    assert [
        each
        for each in ("planted-webhook", "eyJ0eXAi", *spellings(API_SECRET))
        if each.encode() in everything
    ] == []
    assert b"hiv" not in proxy.output.read_bytes().lower()
