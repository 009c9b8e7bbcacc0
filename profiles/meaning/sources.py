"""The model's published files: finding them in a folder, or downloading them."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from profiles.errors import TagveilError

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_PATIENCE_SECONDS = 60
_CHUNKS_A_REPORT = 16


class Source(NamedTuple):
    name: str
    size: int
    sha256: str


# The heads were fitted to exactly these files. Any other model would give wrong answers without a sign.
PIECES = Source(
    "sentencepiece.bpe.model", 5_069_051, "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"
)
WEIGHTS = Source(
    "model.safetensors", 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"
)
SOURCES = (PIECES, WEIGHTS)
TOTAL_BYTES = sum(source.size for source in SOURCES)
_SAVE = f"{PIECES.name} and {WEIGHTS.name} from https://huggingface.co/{REPOSITORY}/tree/{REVISION}"
_SUPPLY = f"save {_SAVE} in a folder, and name it as `[categoriser] model_dir` in config.toml."
_MEND = f"Save {_SAVE} there, or take `[categoriser] model_dir` out of config.toml to have them downloaded."


class NoModelError(TagveilError):
    """The model is not there yet, or cannot be had. What words alone can tell is still to be had."""


def intact(path: Path, source: Source) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == source.sha256
    except OSError:
        return False


def holds_earlier_model(folder: Path) -> bool:
    return any(folder.glob("model_quantized.onnx")) or any(folder.glob("onnx/model_quantized.onnx"))


def check_folder(folder: Path) -> None:
    """A quick look at the folder that the user named, which reads no file."""
    for source in SOURCES:
        if os.path.exists(folder / source.name):  # noqa: PTH110 (`Path.exists` raises if it may not look)
            continue
        if holds_earlier_model(folder):
            raise NoModelError(f"{folder} holds the English-only model of an earlier Tagveil. {_MEND}")
        raise NoModelError(f"The language model is missing: {folder} has no {source.name}. {_MEND}")


def from_folder(folder: Path, source: Source) -> Path:
    path = folder / source.name
    if not intact(path, source):
        raise NoModelError(f"{path} is damaged, unreadable or from another language model. {_MEND}")
    return path


def from_hub_cache(source: Source) -> Path | None:
    """The copy that another program has downloaded, if there is one."""
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(REPOSITORY, source.name, revision=REVISION)
    return Path(cached) if isinstance(cached, str) and intact(Path(cached), source) else None


def download(source: Source, path: Path, proxy: str | None, arrived: Callable[[], None]) -> Path:
    """Carry on from whatever `path` holds. The hub's own client would start again after a restart."""
    import httpx

    path.touch()
    try:
        while (before := path.stat().st_size) < source.size:
            try:
                _fetch_rest(source, path, proxy, arrived)
            except httpx.TransportError:
                if path.stat().st_size <= before:
                    raise
            if path.stat().st_size <= before:
                break
    except httpx.HTTPStatusError as error:
        raise _not_downloaded(f"HTTP {error.response.status_code}") from None
    except httpx.HTTPError as error:  # its own text could hold the upstream proxy's password
        raise _not_downloaded(type(error).__name__) from None
    if not intact(path, source):
        path.unlink()
        raise NoModelError(f"The language model's {source.name} arrived damaged. Try again, or {_SUPPLY}")
    return path


def _not_downloaded(cause: str) -> NoModelError:
    return NoModelError(
        f"The language model could not be downloaded from huggingface.co ({cause}). "
        f"Check the connection and try again, or {_SUPPLY}"
    )


def _fetch_rest(source: Source, path: Path, proxy: str | None, arrived: Callable[[], None]) -> None:
    import httpx
    from huggingface_hub import constants, hf_hub_url

    if constants.HF_HUB_OFFLINE:
        raise _not_downloaded("HF_HUB_OFFLINE is set")
    have = path.stat().st_size
    with httpx.stream(
        "GET",
        hf_hub_url(REPOSITORY, source.name, revision=REVISION),
        headers={"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {}),
        proxy=proxy,
        follow_redirects=True,
        timeout=httpx.Timeout(max(_PATIENCE_SECONDS, constants.HF_HUB_DOWNLOAD_TIMEOUT), connect=15),
    ) as response:
        response.raise_for_status()
        with path.open("ab" if response.status_code == httpx.codes.PARTIAL_CONTENT else "wb") as file:
            for number, chunk in enumerate(response.iter_bytes()):
                file.write(chunk)
                if number % _CHUNKS_A_REPORT == 0:
                    arrived()
                if file.tell() > source.size:
                    return
