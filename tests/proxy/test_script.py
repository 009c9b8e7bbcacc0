import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.front_server import FrontServer
from tests.support.helpers import ROOT
from tests.support.shaarli_server import ShaarliUser, free_port


def command(tool, *options):
    return (Path(sys.executable).with_name(tool), "-s", ROOT / "addon_scripts" / "tagveil_addon.py", *options)


@pytest.fixture(autouse=True)
def private_confdir(tmp_path, monkeypatch):
    """mitmproxy writes to ~/.mitmproxy before it loads any script."""
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface")))
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.mark.parametrize("tool", [("mitmdump",), ("mitmweb", "--no-web-open-browser", "--web-port", "0")])
def test_the_script_does_the_job_on_loopback_and_logs_no_host(tool, proxy_process, shaarli):
    proxy_process.configure("proxy", port=free_port())
    proxy = proxy_process.start(command=command(*tool))
    proxy.add_site(kind="shaarli", url=shaarli.url, mode="forge", audience="public", rate=0.5)
    user = ShaarliUser(shaarli.url, **proxy.client_options()).log_in()
    for number in range(3):
        user.save(f"https://example.org/{number}", "tennis golf")
    assert len(shaarli.bookmarks()) + proxy.send()["done"] == len(shaarli.bookmarks()) > 3
    with FrontServer() as other:
        assert user.http.get(other.url).text == "hello"
    listening = [
        each for each in psutil.Process(proxy.process.pid).net_connections() if each.status == "LISTEN"
    ]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    proxy.stop()
    assert str(other.server_port) not in proxy.output.read_text()
    assert "/admin" not in proxy.output.read_text()
    assert "Traceback" not in proxy.output.read_text()


def test_the_script_refuses_options_that_break_its_rules(proxy_process, tmp_path):
    options = ("--ssl-insecure", "-w", tmp_path / "flows", "--listen-host", "127.0.0.1", "-p", "0")
    result = subprocess.run(
        command("mitmdump", *options), capture_output=True, text=True, timeout=120, check=False
    )
    assert result.returncode == 1
    assert "save_stream_file, ssl_insecure" in result.stdout + result.stderr
