"""Loads an export into the store. It runs in the command's own process, to keep the work away from the proxy."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched

from profiles.errors import TagveilError
from profiles.posts import Post
from proxy.config.home import Home
from proxy.live.services import Services
from proxy.mirror import naming
from proxy.mirror.reconcile import Changes, merge_export
from proxy.sites import site_class
from proxy.store.database import Transaction

_BATCH = 1000  # small enough that a running proxy never waits long for the database


def import_posts(
    home: Home, name: str, posts: Sequence[Post], exported_at: float, progress: Callable[[int, int], None]
) -> Changes:
    services, changes = Services(home), Changes()
    site = services.settings.site(name)
    if not site.own:
        raise TagveilError(f"{name} has own = false, so it holds no history of yours. Name your own site.")
    services.tagging.follow_upgrade()
    hidden_prefix = site_class(site.kind).hidden_prefix

    def follow(tx: Transaction) -> Transaction:
        naming.follow(tx, services.settings)
        return tx

    for message in services.run(follow, name, write=True).alerts:
        services.alert(message)
    for number, batch in enumerate(batched(posts, _BATCH)):
        # This fills the categoriser's cache, so that the database is not locked while the model runs.
        services.tagging({tag for post in batch for tag in post.tag_keys})
        merge = partial(merge_export, posts=batch, exported_at=exported_at, changes=changes)
        services.run(merge, name, hidden_prefix, write=True)
        progress(number * _BATCH + len(batch), len(posts))
    services.database.close()
    return changes
