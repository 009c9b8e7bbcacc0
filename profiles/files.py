"""Writes files that only their owner can read."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path


def write_private(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Replace a file in one step, so that a crash or a full disk leaves the old one whole."""
    path = path.resolve()  # a config that is a link into someone's dotfiles stays a link
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
