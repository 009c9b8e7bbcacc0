"""The copies of the posts that Tagveil has taken down. Each may be the only one that there is.

They are plain files, `vault/ACCOUNT/KEY/HASH/`, so that they outlast the database and a site's change of name.
A copy is written under another name and then renamed, so it is either whole or absent.
"""

import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock

from profiles.errors import TagveilError
from profiles.files import write_private
from proxy.sites import content_ids

_RECORD, _RETURNING, _DRAFT = "record.json", "returning", ".draft"
_NAME = re.compile(r"[\w:%~-][\w:%~.-]{0,200}", re.ASCII)
# A delete that got no answer may still land, so the copy of a post that is still up is kept this long.
_DOUBT_SECONDS = 3600


class VaultError(TagveilError):
    """A copy could not be written."""


class DamagedCopyError(TagveilError):
    """A copy does not match its hashes."""


@dataclass(frozen=True, slots=True)
class Copy:
    key: str  # the last part of the post's address
    cid: str  # the hash of its record
    record: dict[str, Any]
    media: dict[str, bytes]  # by hash

    def is_whole(self) -> bool:
        return (
            bool(_NAME.fullmatch(self.key))
            and content_ids.of_record(self.record) == self.cid
            and self.media.keys() == content_ids.media_in(self.record).keys()
            and all(content_ids.of_media(data) == cid for cid, data in self.media.items())
        )


class Vault:
    """One account's copies."""

    def __init__(self, root: Path, account: str) -> None:
        if not _NAME.fullmatch(account):
            raise VaultError("The account's name cannot name a folder, so it can have no vault.")
        self.folder = root / account.replace(":", "_")

    def held(self, key: str | None = None) -> list[tuple[str, str]]:
        """The key and hash of each copy. Of several under one key, the newest comes last."""
        if key is not None and not _NAME.fullmatch(key):
            return []
        keys = _listed(self.folder) if key is None else [self.folder / key]
        return [
            (folder.name, copy.name)
            for folder in keys
            for copy in sorted(_listed(folder), key=lambda each: each.stat().st_mtime)
        ]

    def record(self, key: str, cid: str) -> dict[str, Any]:
        """Unchecked, and empty if it cannot be read. For showing the post, never for restoring it."""
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads((self.folder / key / cid / _RECORD).read_bytes()))
        return {}

    def load(self, key: str, cid: str) -> Copy:
        return _read(self.folder / key / cid, key, cid)

    def save(self, copy: Copy) -> None:
        """Once this returns, the copy is on the disk, has been read back, and matches its hashes."""
        if not copy.is_whole():
            raise DamagedCopyError("The post does not match its hashes.")
        place, draft = self.folder / copy.key / copy.cid, self.folder / _DRAFT
        with self._writing():
            if not self._has(copy):
                _write(draft, copy)
                _read(draft, copy.key, copy.cid)
                _make_folder(place.parent)
                if place.exists():  # damaged, and the draft is whole
                    shutil.rmtree(place)
                draft.rename(place)
            (place / _RETURNING).unlink(missing_ok=True)
            os.utime(place)
            for folder in (place, place.parent, self.folder, self.folder.parent, self.folder.parent.parent):
                _flush(folder)

    def _has(self, copy: Copy) -> bool:
        try:
            self.load(copy.key, copy.cid)
        except DamagedCopyError:
            return False
        return True

    def mark_returning(self, key: str, cid: str) -> None:
        """The post was seen to be down, so if it is up again, no delete of ours is still on its way."""
        with suppress(OSError):  # a full disk must not stop a restore; the copy is then kept for longer
            (self.folder / key / cid / _RETURNING).touch(mode=0o600)

    def can_spare(self, key: str, cid: str) -> bool:
        """Whether the copy may go, given that the site is showing this very post with all its media."""
        place = self.folder / key / cid
        return (place / _RETURNING).exists() or time.time() - place.stat().st_mtime > _DOUBT_SECONDS

    def discard(self, key: str, cid: str) -> None:
        with self._writing():
            (self.folder / key / cid).rename(self.folder / _DRAFT)
            with suppress(OSError):  # it holds another version
                (self.folder / key).rmdir()

    def erase(self, *, most: int) -> None:
        """Unless it has come to hold more copies than the user agreed to lose."""
        with self._writing():
            if len(self.held()) > most:
                raise VaultError(
                    f"More posts were taken down meanwhile, so the vault in {self.folder} was kept."
                )
            if self.folder.exists():
                shutil.rmtree(self.folder)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Under a lock, since `tagveil decoys import` writes here from its own process."""
        try:
            _make_folder(self.folder.parent)
            with filelock.FileLock(self.folder.parent / ".lock", mode=0o600):
                shutil.rmtree(self.folder / _DRAFT, ignore_errors=True)  # left by a crash
                try:
                    yield
                finally:
                    shutil.rmtree(self.folder / _DRAFT, ignore_errors=True)
        except OSError as error:
            raise VaultError(
                f"Tagveil could not write to its vault, {self.folder}: {error.strerror}. It takes no post down "
                "without a copy, so nothing is lost. Free some space there, or check the folder's permissions."
            ) from None


class KeepsVault:
    """A site whose hider takes posts down. Its history gives those in the vault as private."""

    vaults: Path  # set when the site starts

    def vault(self, account: str) -> Vault:
        return Vault(self.vaults, account)


def _listed(folder: Path) -> list[Path]:
    """Any failure but its absence is raised: an unreadable vault must not pass for an empty one."""
    try:
        return sorted(each for each in folder.iterdir() if not each.name.startswith(".") and each.is_dir())
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise VaultError(f"Tagveil cannot read its vault, {folder}: {error.strerror}.") from None


def _write(folder: Path, copy: Copy) -> None:
    _make_folder(folder)
    for name, data in {_RECORD: json.dumps(copy.record, indent=1).encode(), **copy.media}.items():
        write_private(folder / name, data)
    _flush(folder)


def _read(folder: Path, key: str, cid: str) -> Copy:
    with suppress(OSError, ValueError):
        record = json.loads((folder / _RECORD).read_bytes())
        if content_ids.of_record(record) == cid:
            media = {name: (folder / name).read_bytes() for name in content_ids.media_in(record)}
            copy = Copy(key, cid, record, media)
            if copy.is_whole():
                return copy
    raise DamagedCopyError(
        f"The copy in {folder} is damaged. If you have a ledger file from before, `tagveil decoys import` mends it."
    )


def _make_folder(folder: Path) -> None:
    if not folder.exists():
        _make_folder(folder.parent)  # `parents=True` would leave those open to everyone
        folder.mkdir(mode=0o700, exist_ok=True)


def _flush(folder: Path) -> None:
    """A file's name is safe from a power cut only once its folder has been synced. Windows cannot do that."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
