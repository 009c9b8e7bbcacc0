"""The categoriser as the user has set it up, for commands that work on files."""

from profiles.categoriser.categoriser import Categoriser
from proxy.config.home import Home
from tagveil.terminal import warn


def load_categoriser() -> Categoriser:
    home = Home()
    if not home.config.exists() and not home.database.exists():  # a first `report` leaves nothing behind
        return Categoriser(notify=warn)
    from proxy.config import file as config_file
    from proxy.live.services import user_categoriser
    from proxy.store.database import Database
    from proxy.store.tagging import stored_corrections

    corrections = stored_corrections(Database(home.database)) if home.database.exists() else {}
    return user_categoriser(home, config_file.load(home), corrections)
