"""Takes on the new public bookmarks that reached the site without passing through us."""

from profiles.matters.account import Item
from proxy.hiding import asking, choosing
from proxy.live.site import LiveSite
from proxy.mirror.guarding import grounds
from proxy.mirror.matters import HiddenMatters
from proxy.store import matters, signs
from proxy.store.database import Transaction


def take_on(tx: Transaction, live: LiveSite) -> int:
    """Return how many the user should be warned of.

    Those to be kept private go into the journal in the same step, so that a crash loses none.
    """
    arrivals, hidden_matters = signs.arrivals(tx), HiddenMatters(tx)
    published = choosing.published(tx, [each.post.url for each in arrivals])
    hides = live.hider is not None and not live.takes_down
    kept, settled, news = {}, [], 0
    for arrival in arrivals:
        post = arrival.post
        if not post.public or post.url in published:
            settled.append(arrival.key)
            continue
        topics, close_to = live.findings.topics(tx, post, arrival.signs), []
        if arrival.gist:
            close_to = hidden_matters.close_to(Item(post.url, True, None, arrival.gist, arrival.signs))
        found = grounds(live.settings, post, topics, close_to)
        if found and hides:
            kept[post.url] = topics
            for id in found.matters:
                matters.note_hidden(tx, id, [post.url])
        elif not arrival.gist and (live.guard.needs_model or not topics):
            continue  # it is judged again when the model has come
        elif topics or found.matters:
            news += 1
        settled.append(arrival.key)
    signs.settle_arrivals(tx, settled)
    asking.to_hide(tx, kept, kept, "arrived")
    return news
