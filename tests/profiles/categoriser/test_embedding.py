import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from profiles.categoriser.embedding import REVISION, SHA256, TOKENIZER, WEIGHTS, Embedder
from profiles.errors import TagveilError
from tests.support.helpers import ROOT


@pytest.fixture(scope="module")
def files():
    return Embedder().files()


@pytest.fixture
def folder(files, tmp_path):
    (tmp_path / "onnx").mkdir()
    for name, path in files.items():
        shutil.copyfile(path, tmp_path / name)
    return tmp_path


@pytest.fixture
def hub(files):
    """Stands in for huggingface.co, serving the real files until `hanging_up` is set."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.headers)
            if server.hanging_up:
                return b""
            name = self.path.partition(f"/{REVISION}/")[2]
            body = files[name].read_bytes()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", SHA256[name])
            self.send_header("X-Repo-Commit", REVISION)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def do_CONNECT(self):
            server.requests.append(self.path)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.hanging_up = [], False
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def ensure_model(hub, home):
    """In a process of its own, because the hub client reads its settings once."""
    code = """
from profiles.categoriser.categoriser import Categoriser
from profiles.errors import TagveilError
try:
    Categoriser(notify=print).ensure_model()
except TagveilError as error:
    print("Error:", error)
"""
    settings = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(home),
        "HF_HUB_CACHE": str(home / "hub"),
        "HF_HUB_OFFLINE": "0",
        "HF_TOKEN": "not-a-real-token",
        "no_proxy": "127.0.0.1",
    }
    hub.requests.clear()
    return subprocess.check_output(
        [sys.executable, "-c", code], cwd=ROOT, env=os.environ | settings, text=True
    )


def test_the_model_downloads_once_anonymously_and_again_if_damaged(hub, tmp_path):
    notice = ensure_model(hub, tmp_path)
    assert notice.startswith("Downloading")
    assert notice.count("\n") == 1
    assert hub.requests
    assert not any("Authorization" in headers for headers in hub.requests)

    assert ensure_model(hub, tmp_path) == ""
    assert hub.requests == []

    (weights,) = tmp_path.rglob("model_quantized.onnx")
    size = weights.stat().st_size
    weights.resolve().chmod(0o600)
    weights.write_bytes(b"cut short")
    assert ensure_model(hub, tmp_path) == notice
    assert weights.stat().st_size == size


def test_a_download_goes_through_the_users_proxy_which_stays_out_of_the_environment(hub, tmp_path):
    address = f"127.0.0.1:{hub.server_port}"
    code = f"""
import contextlib, os
from profiles.categoriser.embedding import Embedder
from profiles.errors import TagveilError
with contextlib.suppress(TagveilError):
    Embedder(proxy="http://{address}").files()
assert "https_proxy" not in os.environ
"""
    settings = {"HF_ENDPOINT": f"https://{address}", "HF_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=settings, check=True)
    assert hub.requests == [address]


def test_a_failed_download_stops_at_once_and_names_the_way_out(hub, tmp_path):
    hub.hanging_up = True
    error = ensure_model(hub, tmp_path).partition("Error:")[2]
    assert len(hub.requests) == 1
    assert "could not be downloaded" in error
    assert "[categoriser] model_dir" in error


def test_a_folder_serves_with_or_without_its_subfolder(folder):
    nested = Embedder(folder).embed(["jazz"])
    (folder / WEIGHTS).rename(folder / "model_quantized.onnx")
    np.testing.assert_array_equal(Embedder(folder).embed(["jazz"]), nested)


@pytest.mark.parametrize("name", [TOKENIZER, WEIGHTS])
def test_a_damaged_or_missing_file_is_named(folder, name):
    embedder = Embedder(folder)
    (folder / name).write_bytes(b"<html>Sign in to the wifi</html>")
    with pytest.raises(TagveilError, match=rf"{name} is damaged.*\[categoriser\] model_dir"):
        embedder.files()
    (folder / name).unlink()
    with pytest.raises(TagveilError, match=rf"has no {name}.*\[categoriser\] model_dir"):
        embedder.embed(["jazz"])
