"""Where Tagveil keeps its files, all of them readable by their owner alone."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import filelock
import platformdirs

from profiles.errors import TagveilError
from profiles.files import write_private
from proxy.config import command_line


@dataclass(frozen=True)
class Ports:
    proxy: int
    dashboard: int


class Home:
    def __init__(self, folder: Path | None = None) -> None:
        chosen = folder or os.environ.get("TAGVEIL_HOME")
        own = Path(chosen).expanduser().absolute() if chosen else None
        self._chosen = own
        self.data = own or platformdirs.user_data_path("tagveil", appauthor=False)
        self.config = (own or platformdirs.user_config_path("tagveil", appauthor=False)) / "config.toml"
        self.database = self.data / "tagveil.db"
        self.vaults = self.data / "vault"
        self.ca = self.data / "ca"
        self.ca_certificate = self.ca / "tagveil-ca.crt"
        self._ports = self.data / "running.json"

    @property
    def command(self) -> str:
        return command_line.program() + command_line.home_flag(self._chosen)

    def as_typed(self, text: str) -> str:
        return command_line.as_typed(text, self._chosen)

    def create(self) -> None:
        for folder in (self.data, self.config.parent, self.ca):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def token(self) -> str:
        """The secret that every call to the control API must carry."""
        path = self.data / "token"
        if not path.exists() or not path.read_bytes().strip():
            self.create()
            write_private(path, secrets.token_urlsafe(32).encode())
        return path.read_text().strip()

    def _lock(self, name: str) -> filelock.BaseFileLock:
        return filelock.FileLock(self.data / f"{name}.lock", mode=0o600)

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Be the only proxy on this home. Two would each post the same debt."""
        self.create()
        lock = self._lock("running")
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            raise TagveilError(
                f"Tagveil is already running on {self.data}. Use that one, stop it, or pass another --home."
            ) from None
        try:
            self._ports.unlink(missing_ok=True)
            yield
        finally:
            lock.release()

    @contextmanager
    def announce(self, ports: Ports) -> Iterator[None]:
        with self._lock("listening"):
            write_private(self._ports, json.dumps(asdict(ports)).encode())
            yield

    def running(self) -> Ports | None:
        """The running proxy's ports. After a crash some other program may have them, so ask the lock."""
        if not self._ports.exists():
            return None
        with suppress(filelock.Timeout), self._lock("listening").acquire(timeout=0):
            self._ports.unlink(missing_ok=True)
        try:
            return Ports(**json.loads(self._ports.read_bytes()))
        except FileNotFoundError:
            return None
