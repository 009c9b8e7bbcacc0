"""The published files are stood in for by small ones of the same format."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

from profiles.meaning import files as module
from profiles.meaning import sources
from profiles.meaning.embedder import Embedder
from profiles.meaning.files import ModelFiles
from profiles.meaning.layout import TABLE
from profiles.meaning.process import ModelProcess
from profiles.meaning.sources import NoModelError, Source


def small_weights():
    parts = [f"attention.self.{part}" for part in ("query", "key", "value")]
    parts += ["intermediate.dense", "output.dense", "output.LayerNorm"]
    parts += ["attention.output.dense", "attention.output.LayerNorm"]
    names = [f"encoder.layer.{layer}.{part}" for layer in range(12) for part in parts]
    names += [
        "embeddings.LayerNorm",
        *(f"embeddings.{each}_embeddings" for each in ("word", "position", "token_type")),
    ]
    tensor = {"shape": [2, 384], "data_offsets": [0, 3072]}
    header = json.dumps({f"{name}.{end}": tensor for name in names for end in ("weight", "bias")}).encode()
    return len(header).to_bytes(8, "little") + header + b"\0\0\x80\x3f" * 768


BODIES = {"sentencepiece.bpe.model": b"pieces", "model.safetensors": small_weights()}


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    """Stands in for huggingface.co. `budget` is how many more bytes it sends before it hangs up."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.headers)
            server.states.append(ModelFiles().state())
            start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if server.takes_ranges else 0
            body = server.bodies[self.path.rpartition("/")[2]][start:]
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            sent = body[: server.budget]
            server.budget -= len(sent)
            self.wfile.write(sent)

        def log_message(self, *_):
            pass

    small = [Source(name, len(body), hashlib.sha256(body).hexdigest()) for name, body in BODIES.items()]
    for name, value in {"PIECES": small[0], "WEIGHTS": small[1], "SOURCES": small}.items():
        monkeypatch.setattr(module, name, value)
    monkeypatch.setattr(module, "TOTAL_BYTES", sum(each.size for each in small))
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("HF_TOKEN", "not-a-real-token")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(sources, "from_hub_cache", lambda _: None)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda _, name, **__: f"{server.url}/{name}")
        server.requests, server.states, server.bodies = [], [], dict(BODIES)
        server.budget, server.takes_ranges = 10**9, True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_it_downloads_once_anonymously_and_again_if_damaged(hub, capsys):
    assert ModelFiles().state().state == "missing"
    folder = ModelFiles().prepare()
    assert "Downloading the language model" in capsys.readouterr().err
    assert [(each.state, each.done_bytes) for each in hub.states] == [("downloading", 0), ("downloading", 6)]
    assert not any("Authorization" in headers for headers in hub.requests)
    assert list(folder.glob("*.part")) == []

    ModelFiles().prepare()
    assert (len(hub.requests), ModelFiles().state().state, capsys.readouterr().err) == (2, "ready", "")

    whole = (folder / TABLE).read_bytes()
    (folder / TABLE).write_bytes(whole[::-1])
    files = ModelFiles()
    assert (files.ready(), files.state().state) == (False, "missing")
    assert (files.prepare() / TABLE).read_bytes() == whole


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_broken_download_says_so_and_resumes_at_the_next_start(hub, takes_ranges):
    hub.budget, files = 1006, ModelFiles()
    with pytest.raises(NoModelError, match=r"could not be downloaded.*\[categoriser\] model_dir"):
        files.prepare()
    assert (files.state().state, files.state().done_bytes) == ("failed", 1006)
    assert "unfinished" in files.state().text

    hub.budget, hub.takes_ranges = 10**9, takes_ranges
    hub.requests.clear()
    ModelFiles().prepare()
    assert [headers["Range"] for headers in hub.requests] == ["bytes=1000-"]


def test_a_download_that_arrives_damaged_is_thrown_away(hub):
    hub.bodies["model.safetensors"] = BODIES["model.safetensors"][::-1]
    with pytest.raises(NoModelError, match="arrived damaged"):
        ModelFiles().prepare()
    assert ModelFiles().state().done_bytes == 6


def test_it_goes_through_the_upstream_proxy(hub):
    hub.budget = 0
    with pytest.raises(NoModelError) as failure:
        ModelFiles(proxy=hub.url.replace("//", "//me:hunter2@")).prepare()
    assert "Proxy-Authorization" in hub.requests[0]
    assert "hunter2" not in str(failure.value)


def test_the_proxy_never_waits_for_it_and_a_command_tries_once(hub):
    with pytest.raises(NoModelError, match="not here yet"):
        ModelProcess().embed(["jazz"])
    hub.budget, embedder = 0, Embedder()
    for _ in range(2):
        with pytest.raises(NoModelError, match="could not be downloaded"):
            embedder.embed(["jazz"])
    assert len(hub.requests) == 1


def test_a_folder_stands_in_for_the_download_and_is_checked(hub, tmp_path):
    with pytest.raises(NoModelError, match=r"has no sentencepiece.*\[categoriser\] model_dir"):
        ModelFiles(tmp_path).prepare()
    for name in BODIES:
        (tmp_path / name).write_bytes(b"another model")
    with pytest.raises(NoModelError, match="is damaged"):
        ModelFiles(tmp_path).prepare()
    for name, body in BODIES.items():
        (tmp_path / name).write_bytes(body)
    ModelFiles(tmp_path).prepare()
    assert (ModelFiles(tmp_path).ready(), hub.requests) == (True, [])


def test_a_folder_with_the_earlier_model_gets_the_upgrade_step(hub, tmp_path):
    (tmp_path / "onnx").mkdir()
    (tmp_path / "onnx" / "model_quantized.onnx").touch()
    state = ModelFiles(tmp_path).state()
    assert state.state == "failed"
    assert all(words in state.text for words in ("earlier Tagveil", "model.safetensors", "model_dir"))
    assert hub.requests == []
