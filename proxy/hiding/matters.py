"""Hiding a whole matter: its ticks and its margin, and the guard on new saves that goes with them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from profiles.matters import wording
from profiles.matters.review import Margin, Review, apportion
from profiles.phrases import counted
from proxy.hiding import choosing
from proxy.hiding.choosing import Skip
from proxy.hiding.criteria import Criteria
from proxy.live.site import LiveSite
from proxy.mirror.matters import end_guards, held, needed_by_others
from proxy.store import matters
from proxy.store.database import Transaction
from proxy.store.journal import Entry


@dataclass
class Picked:
    why: dict[str, str] = field(default_factory=dict)  # by URL: the ticks, and then the margin in its order
    ticked: Collection[str] = ()
    others: int = 0  # public, and not ticked
    cautions: Sequence[str] = ()

    def notices(self, chosen: set[str]) -> list[str]:
        """`chosen` is what is left once the user's exceptions have been taken out."""
        margin = len(chosen.difference(self.ticked))
        cost = f"The margin takes {margin:,} of the {counted(self.others, 'public bookmark')} that you did not tick."
        return [cost, *self.cautions] if margin else list(self.cautions)


async def pick(live: LiveSite, ids: Sequence[int], share: float) -> Picked:
    def gather(tx: Transaction, reviews: list[Review]) -> Picked:
        margin, public = Margin(reviews, held(tx, ids)), reviews[0].account.public_urls
        unread = [url for url in margin.urls(share) if url in public]
        why = dict.fromkeys(margin.ticked, "you ticked it")
        for url, phrase in margin.whys(unread).items():
            why[url] = f"margin: {phrase}" if phrase else "margin"
        afterwards = wording.WARNED if live.takes_down else wording.GUARDED
        notices = [wording.MARGIN if share else wording.NO_MARGIN, afterwards]
        if not all(review.question.answers for review in reviews):
            notices.append("With no review, this goes by your words alone and misses more. Review it first.")
        return Picked(why, margin.ticked, len(public) - len(margin.ticked), notices)

    return await live.reviews.read(ids, gather)


def to_restore(
    tx: Transaction, ids: Collection[int], criteria: Criteria, hide: int | None
) -> tuple[list[Entry], list[Skip]]:
    """As `choosing.to_restore`, and also what was hidden for these matters."""
    if not ids:
        return choosing.to_restore(tx, criteria, hide)
    picked = dict.fromkeys(held(tx, [matters.with_id(tx, id).id for id in ids]), "")
    return choosing.to_restore(tx, replace(criteria, picked=picked), hide, needed_by_others(tx, ids))


async def note_hiding(live: LiveSite, ids: Sequence[int], urls: Collection[str]) -> None:
    """Before the hiding itself, so that a crash in the middle leaves the matter guarded."""

    def share_out(tx: Transaction, reviews: list[Review]) -> list[set[str]]:
        others = [id for id in matters.guarded(tx) if id not in ids]
        return apportion(reviews, urls, held(tx, others))

    shares = await live.reviews.read(ids, share_out)

    def write(tx: Transaction) -> None:
        for id, share in zip(ids, shares, strict=True):
            matters.note_hidden(tx, matters.with_id(tx, id).id, share)

    await live.store.write(write)
    await live.guard.load()


async def note_undoing(live: LiveSite, ids: Collection[int], urls: Collection[str]) -> list[int]:
    """Return the matters that are no longer guarded."""
    if not live.guard.hidden_matters:
        return []
    ended = await live.store.write(partial(end_guards, ids=ids, published=urls))
    await live.guard.load()
    return ended
