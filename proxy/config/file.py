"""Reads config.toml, and edits it without disturbing the user's comments."""

from collections.abc import Mapping, Sequence
from typing import Any

import filelock
import tomlkit
from pydantic import ValidationError
from tomlkit.exceptions import TOMLKitError

from profiles.errors import TagveilError
from profiles.files import write_private
from proxy.config.home import Home
from proxy.config.settings import Settings

FIRST_CONFIG = """\
# Tagveil's settings. A running proxy follows this file.
# Add a site with: tagveil site add NAME --url https://links.example.org

[proxy]
port = 8080

[dashboard]
port = 8081

[risk]
threshold_bits = 0.7
"""


def load(home: Home) -> Settings:
    return _validate(_read(home), f"{home.config} needs correcting")


def create(home: Home) -> None:
    home.create()
    if not home.config.exists():
        write_private(home.config, FIRST_CONFIG.encode())


def preview(home: Home, table: Sequence[str], values: Mapping[str, Any]) -> Settings:
    """The settings as `edit` would leave them."""
    return _validate(_changed(home, table, values), "Nothing was changed")


def edit(home: Home, table: Sequence[str], values: Mapping[str, Any]) -> Settings:
    """Set keys of one table, such as ("sites", "links"). None removes a key. A bad value changes nothing."""
    home.create()
    with filelock.FileLock(home.data / "config.lock", mode=0o600):
        document = _changed(home, table, values)
        settings = _validate(document, "Nothing was changed")
        write_private(home.config, document.as_string().encode())
    return settings


def _read(home: Home) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(home.config.read_bytes().decode("utf-8-sig"))
    except FileNotFoundError:
        return tomlkit.parse(FIRST_CONFIG)
    except UnicodeDecodeError:
        raise TagveilError(f"{home.config} is not UTF-8 text. Save it as UTF-8.") from None
    except TOMLKitError as error:
        raise TagveilError(f"{home.config} is not valid TOML: {error}. Correct it and try again.") from None


def _changed(home: Home, table: Sequence[str], values: Mapping[str, Any]) -> tomlkit.TOMLDocument:
    document = _read(home)
    section: Any = document
    for depth, key in enumerate(table, 1):
        if key not in section:
            section[key] = tomlkit.table(is_super_table=depth < len(table))
        section = section[key]
        if not isinstance(section, Mapping):
            raise TagveilError(f"{home.config} needs correcting: {key} must be a table, written [{key}].")
    target: Any = section
    for key, value in values.items():
        if value is None:
            target.pop(key, None)
        else:
            target[key] = value
    return document


def _validate(document: tomlkit.TOMLDocument, heading: str) -> Settings:
    try:
        return Settings.model_validate(document.unwrap())
    except ValidationError as error:
        raise TagveilError(f"{heading}: " + " ".join(map(_describe, error.errors()))) from None


def _describe(problem: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    message = {
        "extra_forbidden": "there is no such setting; check its spelling",
        "missing": "this setting is needed",
        "string_pattern_mismatch": "a site's name may hold only letters, digits, '_', '.' and '-'",
    }.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    return f"{key}{': ' if key else ''}{message.rstrip('.')}."
