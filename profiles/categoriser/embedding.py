"""MiniLM: finding or fetching its files, and turning text into vectors on this machine."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from profiles.errors import TagveilError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import CompiledTokenizer

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER = "tokenizer.json"
WEIGHTS = "onnx/model_quantized.onnx"
# The head was fitted to exactly these files. Any other model would give wrong categories without a sign.
SHA256 = {
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
DIMENSIONS = 384
_LONGEST_TEXT = 1000  # characters; the tokenizer keeps only the first 128 tokens anyway
_WAY_OUT = (
    f"Save {TOKENIZER} and {WEIGHTS} from https://huggingface.co/{REPOSITORY}/tree/{REVISION} "
    "in a folder, and name it as `[categoriser] model_dir` in config.toml."
)


class Embedder:
    """Loads the model on first use. Threads may share one. A download goes through `proxy`."""

    def __init__(
        self,
        model_dir: Path | None = None,
        notify: Callable[[str], None] | None = None,
        proxy: str | None = None,
    ) -> None:
        self._model_dir = model_dir
        self._notify, self._proxy = notify, proxy
        self._lock = threading.RLock()
        self._files: dict[str, Path] | None = None
        self._model: tuple[CompiledTokenizer, InferenceSession] | None = None

    def files(self) -> dict[str, Path]:
        """The model's files, checked, and downloaded first if need be."""
        with self._lock:
            if self._files is None:
                if self._model_dir is None:
                    with _through(self._proxy):
                        self._files = _from_hub(self._notify)
                else:
                    self._files = {name: _from_folder(self._model_dir, name) for name in SHA256}
            return self._files

    def vocabulary(self) -> dict[str, int]:
        """The model's tokens and their ids. Among whole words, the commoner has the lower id."""
        return self._load()[0].get_vocab()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = np.empty((len(texts), DIMENSIONS), dtype=np.float32)
        # One text a run: the model picks its 8-bit scale from its whole input, so in a batch each
        # vector would depend on its neighbours.
        for row, text in enumerate(texts):
            tokenizer, session = self._load()
            # A lone surrogate, as an undecodable command-line argument gives, would stop the tokenizer.
            text = text[:_LONGEST_TEXT].encode(errors="ignore").decode()
            ids = np.array([tokenizer.encode(text, padding=None).ids], dtype=np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
            mean = session.run(None, inputs)[0][0].mean(axis=0)
            vectors[row] = mean / np.linalg.norm(mean)
        return vectors

    def _load(self) -> "tuple[CompiledTokenizer, InferenceSession]":
        with self._lock:
            if self._model is None:
                self._model = _open(self.files())
            return self._model


def _open(files: dict[str, Path]) -> "tuple[CompiledTokenizer, InferenceSession]":
    # ONNX Runtime reports to its maker by default. Only the variable stops its first event; Windows
    # builds heed only the call.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # no pool, so nothing spins while idle
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(str(files[WEIGHTS]), options, providers=["CPUExecutionProvider"])
    return Tokenizer.from_file(str(files[TOKENIZER])).compile(), session


def _intact(path: Path, name: str) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == SHA256[name]
    except OSError:
        return False


def _from_folder(folder: Path, name: str) -> Path:
    folder = folder.expanduser()
    # A browser saves the weights without their onnx/ folder.
    present = [path for path in (folder / name, folder / Path(name).name) if os.path.exists(path)]  # noqa: PTH110
    if not present:
        raise TagveilError(f"The language model is missing: {folder} has no {name}. {_WAY_OUT}")
    if not _intact(present[0], name):
        raise TagveilError(f"{present[0]} is damaged, unreadable or from another language model. {_WAY_OUT}")
    return present[0]


@contextmanager
def _through(proxy: str | None) -> Iterator[None]:
    """The hub's clients take a proxy only from the environment, where its password must not stay."""
    usual = os.environ.get("https_proxy")
    if proxy:
        os.environ["https_proxy"] = proxy
    try:
        yield
    finally:
        os.environ.pop("https_proxy", None)
        if usual is not None:
            os.environ["https_proxy"] = usual


def _from_hub(notify: Callable[[str], None] | None) -> dict[str, Path]:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import try_to_load_from_cache

    cached = {name: try_to_load_from_cache(REPOSITORY, name, revision=REVISION) for name in SHA256}
    files = {
        name: Path(path)
        for name, path in cached.items()
        if isinstance(path, str) and _intact(Path(path), name)
    }
    if len(files) < len(SHA256) and notify is not None:
        notify("Downloading the language model (24 MB) from huggingface.co. This happens once.")
    return {name: files.get(name) or _download(name, damaged=cached[name] is not None) for name in SHA256}


def _download(name: str, *, damaged: bool) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, logging

    logging.get_logger().setLevel("ERROR")
    problem = "is damaged and could not be downloaded again" if damaged else "could not be downloaded"
    try:
        # Offline, the download would retry for half a minute, where this look-up fails at once.
        # token=False keeps the user's own Hugging Face login out of the requests.
        get_hf_file_metadata(hf_hub_url(REPOSITORY, name, revision=REVISION), token=False, timeout=30)
        path = Path(hf_hub_download(REPOSITORY, name, revision=REVISION, token=False, force_download=damaged))
    except (
        Exception
    ) as error:  # the hub client lets through its HTTP library's errors, OSError and ValueError
        raise TagveilError(
            f"The language model {problem} from huggingface.co ({type(error).__name__}). "
            f"Check the connection and try again, or supply it yourself. {_WAY_OUT}"
        ) from error
    if not _intact(path, name):
        raise TagveilError(
            f"The language model's {name} arrived damaged. Try again, or supply it. {_WAY_OUT}"
        )
    return path
