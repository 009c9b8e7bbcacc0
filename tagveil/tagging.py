"""The categoriser as the user has set it up, for commands that work on files."""

from profiles.categoriser import Categoriser


def load_categoriser() -> Categoriser:
    return Categoriser()
