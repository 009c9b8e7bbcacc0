"""Writes and reads the ledger file, with the vault's copies if the site has any.

The file is one JSON object. A vault may be larger than memory, so its copies come last, one to a line.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from profiles.errors import TagveilError
from profiles.files import write_private
from proxy.config.home import Home
from proxy.sites.vault import Copy, Vault

type Ledger = dict[str, Any]

_MOST_BYTES = 100 * 2**20  # apart from the vault
_LONGEST_COPY = 700 * 2**20
_VAULT_OPENS, _VAULT_CLOSES = b', "vault": [\n', b"]}"


def write(file: Path, ledger: Ledger) -> int:
    """Return how many of the vault's copies went into it."""
    vault = _vault(ledger)
    held = vault.held() if vault else []
    if file.exists() and file.stat().st_size:
        _check_replaceable(file, ledger, set(held))
    if vault and held:
        write_private(file, _lines(ledger, (vault.load(*each) for each in held)))
    else:
        write_private(file, json.dumps(ledger, indent=1).encode())
    return len(held)


def _vault(ledger: Ledger) -> Vault | None:
    """Other kinds of site name their accounts in other ways, and have no vault."""
    account = str(ledger.get("account"))
    return Vault(Home().vaults, account) if account.startswith("did:") else None


def _check_replaceable(file: Path, ledger: Ledger, held: set[tuple[str, str]]) -> None:
    """An older ledger is the only file that is safe to replace, and only if this one knows all that it does."""
    try:
        older = _urls(read(file))
        only_there = {copy.key for copy in copies(file) if (copy.key, copy.cid) not in held}
    except (TagveilError, KeyError, TypeError):
        raise TagveilError(f"{file} exists and is not a ledger. Choose another name.") from None
    back_up = {entry["remote_id"] for entry in ledger["hidden"] if entry["state"] == "restored"}
    if not older <= _urls(ledger) or only_there - back_up:
        raise TagveilError(f"{file} has entries that this site's ledger does not. Choose another name.")


def _urls(ledger: Ledger) -> set[str]:
    return {entry["post"]["url"] for entry in (*ledger["decoys"], *ledger.get("hidden", ()))}


def _lines(ledger: Ledger, held: Iterable[Copy]) -> Iterator[bytes]:
    yield json.dumps(ledger).encode().removesuffix(b"}") + _VAULT_OPENS
    for number, copy in enumerate(held):
        media = {cid: base64.b64encode(data).decode() for cid, data in copy.media.items()}
        fields = {"key": copy.key, "cid": copy.cid, "record": copy.record, "media": media}
        yield b",\n" * bool(number) + json.dumps(fields).encode()
    yield b"\n" + _VAULT_CLOSES + b"\n"


def read(file: Path) -> Ledger:
    """All but the vault."""
    ledger = _head(file)[0]
    ledger.pop("vault", None)
    return ledger


def _head(file: Path) -> tuple[Ledger, int | None]:
    """With the place at which the lines of copies start, if they stand as they were written."""
    with file.open("rb") as source:
        text, start = source.readline(_MOST_BYTES), None
        if text.replace(b"\r\n", b"\n").endswith(_VAULT_OPENS):
            text, start = text + _VAULT_CLOSES, len(text)
        elif file.stat().st_size > _MOST_BYTES:
            raise TagveilError(
                f"{file} is over 100 MB, and is not a ledger as Tagveil writes it. Check the name."
            )
        else:
            text += source.read()
    try:
        ledger = json.loads(text, parse_constant=int)
    except (ValueError, RecursionError):
        ledger = None
    if not isinstance(ledger, dict) or "tagveil_ledger" not in ledger:
        raise TagveilError(f"{file} is not a whole ledger. Make one with `tagveil decoys export`.")
    return ledger, start


def copies(file: Path) -> Iterator[Copy]:
    ledger, start = _head(file)
    try:
        for fields in ledger.get("vault", ()) if start is None else _copy_lines(file, start):
            media = {cid: base64.b64decode(text) for cid, text in fields["media"].items()}
            yield Copy(str(fields["key"]), str(fields["cid"]), dict(fields["record"]), media)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise TagveilError(
            f"The vault in {file} is damaged or cut short, so some of its posts could not be read. Keep the file, "
            "and look for a whole one."
        ) from None


def _copy_lines(file: Path, start: int) -> Iterator[Any]:
    with file.open("rb") as source:
        source.seek(start)
        while (line := source.readline(_LONGEST_COPY).strip()) != _VAULT_CLOSES:
            yield json.loads(line.removesuffix(b","))


def load_vault(file: Path) -> int:
    """Add the file's copies to the vault, and return how many. One that fails its hashes does not stop the rest."""
    vault, saved, damaged = _vault(read(file)), 0, 0
    for copy in copies(file):
        if vault and copy.is_whole():
            vault.save(copy)
            saved += 1
        else:
            damaged += 1
    if damaged:
        raise TagveilError(
            f"{damaged:,} of the posts in {file} do not match their hashes, and were left out. The other "
            f"{saved:,} are in the vault. Keep the file, and look for a whole one."
        )
    return saved
