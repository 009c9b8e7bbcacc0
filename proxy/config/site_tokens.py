"""Secrets that the user gives us on purpose. They live in the system keyring, or else in an owner-only file."""

import hashlib
import re
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from profiles.errors import TagveilError
from profiles.files import write_private
from proxy.background import on_own_thread
from proxy.config.home import Home

KEYRING_SECONDS = 20.0  # long enough to type a password, if it asks for one
_SERVICE = "tagveil"


class KeyringTroubleError(TagveilError):
    def __init__(self, *, locked: bool) -> None:
        super().__init__(f"The system keyring {'is locked or does not answer' if locked else 'is faulty'}")
        self.locked = locked


def variable_for(name: str) -> str:
    return "TAGVEIL_TOKEN_" + re.sub(r"[^A-Z0-9]", "_", name.upper())


def read_token_file(home: Home, path: Path) -> str:
    try:
        token = (home.config.parent / path).read_text(encoding="utf-8-sig").strip()
    except OSError as error:
        raise TagveilError(f"The token_file {path} cannot be read: {error.strerror}.") from None
    except UnicodeError:
        token = ""
    if not token or not token.isprintable():
        raise TagveilError(f"The token_file {path} must hold the API token alone, as one line of UTF-8.")
    return token


def _ask[T](call: Callable[[], T]) -> Future[T | None]:
    """A keyring may never answer. None if there is no keyring."""

    def run() -> T | None:
        from keyring import errors  # slow to load

        try:
            return call()
        except (errors.NoKeyringError, errors.PasswordDeleteError):
            return None
        except Exception as error:  # each back end fails in its own way
            raise KeyringTroubleError(
                locked=isinstance(error, errors.KeyringLocked | errors.InitError)
            ) from None

    return on_own_thread(run)


def wait_for[T](answer: Future[T]) -> T:
    try:
        return answer.result(KEYRING_SECONDS)
    except TimeoutError:
        raise KeyringTroubleError(locked=True) from None


@dataclass(frozen=True)
class Secret:
    home: Home
    entry: str  # names the URL, so that pointing a site elsewhere does not take its secret along

    @classmethod
    def token(cls, home: Home, name: str, url: str) -> Self:
        return cls(home, f"{name} {url}")

    @classmethod
    def front(cls, home: Home, url: str) -> Self:
        """NAME:PASSWORD, for a web server that asks for them in front of the site."""
        return cls(home, f"(web server) {url}")

    @property
    def _file(self) -> Path:
        return self.home.data / "site-tokens" / hashlib.sha256(self.entry.encode()).hexdigest()[:16]

    @property
    def was_given(self) -> bool:
        """Earlier releases left no sign of a token in the keyring."""
        return self._file.exists()

    def in_file(self) -> str | None:
        """It is newer than any in the keyring. The file is empty when the keyring has the secret."""
        return self._file.read_text(encoding="utf-8") if self._file.exists() else None

    def in_keyring(self) -> Future[str | None]:
        def get() -> str | None:
            import keyring.core
            import keyring.errors

            try:
                return keyring.get_password(_SERVICE, self.entry)
            except keyring.errors.NoKeyringError:
                if not self.was_given:
                    raise
            keyring.core.init_backend()  # at login it may start after us, so look for it again next time
            raise keyring.errors.InitError

        return _ask(get)

    def keep(self, secret: str) -> str:
        """Return where it is, as the end of a sentence."""

        def store() -> bool:
            import keyring

            keyring.set_password(_SERVICE, self.entry, secret)
            return keyring.get_password(_SERVICE, self.entry) == secret  # some back ends keep nothing

        kept, why = None, "There is no system keyring"
        try:
            kept = wait_for(_ask(store))
        except KeyringTroubleError as error:
            why = str(error)
        self.home.create()
        self._file.parent.mkdir(mode=0o700, exist_ok=True)
        write_private(self._file, b"" if kept else secret.encode())
        return "in your keyring." if kept else f"in {self._file}, a file that only you can read. {why}."

    def remove(self) -> None:
        def delete() -> None:
            import keyring

            keyring.delete_password(_SERVICE, self.entry)

        try:
            wait_for(_ask(delete))
        except KeyringTroubleError as error:
            if error.locked:  # a faulty one may never mend, and must not stop a site from being erased
                raise TagveilError(f"{error}. Unlock it and try again.") from None
        self._file.unlink(missing_ok=True)
