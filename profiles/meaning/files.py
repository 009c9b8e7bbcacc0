"""The built model on disk: getting it ready once, and saying how far that has got."""

import json
import shutil
import subprocess
import sys
import threading
import zlib
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from profiles.files import write_private
from profiles.meaning import sources
from profiles.meaning.layout import GRAPH, MODEL_ID, TABLE, TOKENISER
from profiles.meaning.progress import showing
from profiles.meaning.sources import PIECES, SOURCES, TOTAL_BYTES, WEIGHTS, NoModelError, Source

_SUMS = "checksums.json"  # written last, so it also says that the folder is whole
_MEANWHILE = "Until it is there, results come from words and addresses alone, and are unfinished."


@dataclass(frozen=True, slots=True)
class ModelState:
    state: Literal["ready", "downloading", "missing", "failed"]
    done_bytes: int
    total_bytes: int
    text: str


class ModelFiles:
    """Cheap to make. Threads may share one, and processes share its folder.

    The published files come from `model_dir`, or else are downloaded, through `proxy` if there is one.
    """

    def __init__(self, model_dir: Path | None = None, *, proxy: str | None = None) -> None:
        self._model_dir = model_dir and model_dir.expanduser()
        self._proxy = proxy
        self._lock = threading.Lock()
        self._checked = False
        self._failure: str | None = None

    @cached_property
    def folder(self) -> Path:
        from huggingface_hub import constants

        return Path(constants.HF_ASSETS_CACHE) / "tagveil" / MODEL_ID

    def ready(self) -> bool:
        """Whether the model can be used with no download and no building. It checks the files once."""
        with suppress(NoModelError):
            if not self._checked and self._built():
                self._checked = self._whole()
                if not self._checked:
                    self._forget()
        return self._checked

    def check_setting(self) -> None:
        """Refuse a mistaken `model_dir`. One that was right before an upgrade must not stop the proxy."""
        if self._model_dir and not sources.holds_earlier_model(self._model_dir):
            sources.check_folder(self._model_dir)

    def prepare(self) -> Path:
        """The model's folder, once it is checked. The first time, this waits for the download."""
        with self._lock:
            try:
                if not self.ready():
                    self._make()
            except NoModelError as error:
                self._failure = str(error)
                raise
            self._checked, self._failure = True, None
            return self.folder

    def state(self) -> ModelState:
        """Reads no file's contents, and sees another process's download too."""
        try:
            built = self._checked or self._built()
        except NoModelError as error:
            return ModelState("failed", 0, TOTAL_BYTES, f"{error} {_MEANWHILE}")
        if built:
            return ModelState("ready", TOTAL_BYTES, TOTAL_BYTES, "The language model is ready.")
        done, size = self._downloaded(), f"{TOTAL_BYTES / 1e6:.0f} MB"
        if self._being_made():
            downloading = f"downloading: {done / 1e6:.0f} of {size}"
            doing = "being set up" if self._model_dir or done >= TOTAL_BYTES else downloading
            return ModelState(
                "downloading", done, TOTAL_BYTES, f"The language model is {doing}. {_MEANWHILE}"
            )
        if self._failure:
            return ModelState("failed", done, TOTAL_BYTES, f"{self._failure} {_MEANWHILE}")
        text = f"The language model ({size}) is not here yet: `tagveil run` fetches it. {_MEANWHILE}"
        return ModelState("missing", done, TOTAL_BYTES, text)

    def _built(self) -> bool:
        if self._model_dir:
            sources.check_folder(self._model_dir)
        return (self.folder / _SUMS).exists()

    def _forget(self) -> None:
        with suppress(OSError):
            (self.folder / _SUMS).unlink()

    def _whole(self) -> bool:
        try:
            return bool(json.loads((self.folder / _SUMS).read_bytes()) == self._sums())
        except (OSError, ValueError):
            return False

    def _sums(self) -> dict[str, int]:
        sums = dict.fromkeys((GRAPH, TABLE, TOKENISER), 0)
        for name in sums:
            with (self.folder / name).open("rb") as file:
                while block := file.read(1 << 20):
                    sums[name] = zlib.crc32(block, sums[name])
        return sums

    def _turn(self) -> FileLock:
        return FileLock(self.folder / "making.lock")

    def _being_made(self) -> bool:
        try:
            with self._turn().acquire(blocking=False) if self.folder.exists() else nullcontext():
                return False
        except Timeout:
            return True
        except OSError:
            return False

    def _part(self, source: Source) -> Path:
        return self.folder / f"{source.name}.part"

    def _downloaded(self) -> int:
        done = 0
        for source in SOURCES:
            with suppress(OSError):
                done += self._part(source).stat().st_size
        return done

    def _make(self) -> None:
        if self._model_dir:
            sources.check_folder(self._model_dir)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with showing("Downloading the language model (once)", TOTAL_BYTES) as show:
                self._make_in_turn(lambda: show(self._downloaded()))
        except OSError as error:
            raise NoModelError(
                f"The language model could not be stored in {self.folder} ({error.strerror}). "
                "It needs 600 MB there at first. Make room, or set HF_HOME to another folder."
            ) from error

    def _make_in_turn(self, show: Callable[[], None]) -> None:
        while True:
            try:
                with self._turn().acquire(timeout=0.25):
                    if not self._whole():  # another process may have just finished
                        self._build({source: self._published(source, show) for source in SOURCES})
                    return
            except Timeout:
                show()

    def _published(self, source: Source, show: Callable[[], None]) -> Path:
        if self._model_dir:
            return sources.from_folder(self._model_dir, source)
        return sources.from_hub_cache(source) or sources.download(
            source, self._part(source), self._proxy, show
        )

    def _build(self, published: dict[Source, Path]) -> None:
        shutil.copyfile(published[PIECES], self.folder / TOKENISER)
        # -P keeps the working folder off its path.
        command = [sys.executable, "-P", "-m", "profiles.meaning.building", published[WEIGHTS], self.folder]
        built = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
        if built.returncode:
            cause = built.stderr.strip().rpartition("\n")[2] or "it was stopped"
            raise NoModelError(
                f"The language model could not be set up in {self.folder} ({cause}). "
                "Check the free memory and disk space, and try again."
            )
        write_private(self.folder / _SUMS, json.dumps(self._sums()).encode())
        for source in SOURCES:
            self._part(source).unlink(missing_ok=True)
