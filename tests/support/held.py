"""What the users of every site report."""

from typing import NamedTuple


class Held(NamedTuple):
    """A bookmark, as the site's own API shows it."""

    id: object
    url: str
    title: str
    tags: list
    public: bool
