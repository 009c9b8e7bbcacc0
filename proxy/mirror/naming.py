"""Keeps stored data with its site when config.toml gives that another name or address."""

from dataclasses import replace

from proxy.config.settings import Settings
from proxy.store import ledger, records
from proxy.store.database import Transaction


def follow(tx: Transaction, settings: Settings) -> str | None:
    """Return the name that the site had, if it has been renamed."""
    site, known = settings.site(tx.site), records.addresses(tx)
    address, old_name = [site.kind, site.url], None
    if known.get(tx.site) not in (None, address):
        records.erase_history(tx)
        if left := len(ledger.pages_on_site(tx)):
            tx.alerts.append(
                f"{tx.site} has a new address, and {left} decoys were posted at the old one. If that is another "
                "account, change the address back and purge them."
            )
    elif tx.site not in known:
        old_name = next(
            (name for name, was in known.items() if was == address and name not in settings.sites), None
        )
        if old_name:
            records.take_over(tx, old_name)
    records.set_fact(tx, "address", address)
    return old_name


def stranded(tx: Transaction, settings: Settings) -> dict[str, int]:
    """How many decoys are on each site that the settings no longer name."""
    orphans = (name for name in records.addresses(tx) if name not in settings.sites)
    found = {name: len(ledger.entries(replace(tx, site=name), ["posted", "sending"])) for name in orphans}
    return {name: count for name, count in found.items() if count}
