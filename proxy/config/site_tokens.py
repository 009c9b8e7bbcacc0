"""API tokens that the user gives us on purpose. They live in the environment or the system keyring."""

import os
import re

from profiles.errors import TagveilError


def variable_for(name: str) -> str:
    return "TAGVEIL_TOKEN_" + re.sub(r"[^A-Z0-9]", "_", name.upper())


def _entry(name: str, url: str) -> tuple[str, str]:
    """With the URL, so that pointing a site elsewhere does not take its token along."""
    return "tagveil", f"{name} {url}"


def given_token(name: str, url: str, *, from_environment: bool = True) -> str | None:
    if from_environment and (token := os.environ.get(variable_for(name), "").strip()):
        return token
    import keyring.errors  # slow to load

    try:
        return keyring.get_password(*_entry(name, url))
    except keyring.errors.KeyringError:
        return None


def keep_token(name: str, url: str, token: str | None) -> None:
    """None removes it."""
    import keyring.errors

    try:
        if token is None:
            keyring.delete_password(*_entry(name, url))
        else:
            keyring.set_password(*_entry(name, url), token)
    except keyring.errors.KeyringLocked:
        raise TagveilError("The system keyring is locked. Unlock it and try again.") from None
    except keyring.errors.KeyringError:
        if token is not None:
            raise TagveilError(
                f"This system has no keyring that Tagveil can use. Set {variable_for(name)} in the environment "
                "of `tagveil run` instead."
            ) from None
