"""The categoriser and the dismissals as the user has set them up, for commands that work on files."""

from profiles.categoriser.categoriser import Categoriser
from profiles.findings.ranking import Dismissed
from proxy.config.home import Home


def load_categoriser() -> Categoriser:
    home = Home()
    if not home.config.exists() and not home.database.exists():  # a first `report` leaves nothing behind
        return Categoriser()
    from proxy.config import file as config_file
    from proxy.live.services import user_categoriser
    from proxy.store.database import Database
    from proxy.store.tagging import stored_corrections

    corrections = stored_corrections(Database(home.database)) if home.database.exists() else {}
    return user_categoriser(home, config_file.load(home), corrections)


def load_dismissals() -> Dismissed:
    """Those of every site, since a file does not say which one it came from."""
    home = Home()
    if not home.database.exists():
        return Dismissed()
    from proxy.store.database import Database
    from proxy.store.records import of_every_site

    sites = of_every_site(Database(home.database), "dismissed")
    kinds = ("urls", "words", "topics")
    return Dismissed(*(frozenset(each for site in sites for each in site.get(kind, ())) for kind in kinds))
