"""Loads an export into the store. It runs in the command's own process, to keep the work away from the proxy."""

from collections.abc import Callable, Sequence
from itertools import batched

from profiles.errors import TagveilError
from profiles.posts import Post
from proxy.config.home import Home
from proxy.live.services import Services
from proxy.mirror import naming
from proxy.mirror.reconcile import Changes, merge_export
from proxy.sites import site_class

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
    with services.database.connect(write=True) as sql:
        naming.follow(tx := services.transaction(sql, name), services.settings)
    for message in tx.alerts:
        services.alert(message)
    for number, batch in enumerate(batched(posts, _BATCH)):
        # This fills the categoriser's cache, so that the database is not locked while the model runs.
        services.tagging({tag for post in batch for tag in post.tag_keys})
        with services.database.connect(write=True) as sql:
            merge_export(
                services.transaction(sql, name, hidden_prefix),
                batch,
                exported_at,
                changes,
            )
        progress(number * _BATCH + len(batch), len(posts))
    services.database.close()
    return changes
