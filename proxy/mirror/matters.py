"""Rules over the stored matters: what a review starts from, and what hiding and undoing one does to them."""

from collections.abc import Collection, Iterable

from profiles.matters.account import Item
from profiles.matters.closeness import BACKGROUND, is_close
from profiles.matters.evidence import Question
from proxy.store import gists, journal, matters
from proxy.store.database import Transaction

_PRIVATE: tuple[journal.State, ...] = ("hidden", *journal.TO_HIDE)


def question(tx: Transaction, id: int) -> Question:
    matter = matters.with_id(tx, id)
    others = [
        each
        for other in matters.named(tx)
        if other.id != id
        for each in matters.answers(tx, other.id).items()
    ]
    ticks_last = sorted(others, key=lambda answer: answer[1])
    return Question(matter.words, matter.gist, matters.answers(tx, id), dict(ticks_last))


class HiddenMatters:
    """Those of one site, ready to judge new bookmarks."""

    def __init__(self, tx: Transaction) -> None:
        asked = {id: question(tx, id) for id in matters.guarded(tx)}
        background = gists.newest_public(tx, BACKGROUND) if asked else []
        self._known: list[tuple[int, Question, list[Item]]] = []
        for id, each in asked.items():
            unanswered = [item for item in background if item.url not in each.answers]
            self._known.append((id, each, unanswered + gists.at(tx, each.answers)))

    def close_to(self, new: Item) -> list[int]:
        return [id for id, asked, known in self._known if is_close(new, asked, known)]


def held(tx: Transaction, ids: Iterable[int]) -> set[str]:
    """The URLs that were hidden for these matters, and that are still private by our doing."""
    recorded = matters.hidden_for(tx)
    urls = set().union(*(recorded[id] for id in ids))
    if not urls:
        return urls
    return urls & {each.post.url for each in journal.entries(tx, _PRIVATE)}


def needed_by_others(tx: Transaction, ids: Collection[int]) -> set[str]:
    """The URLs that the other hidden matters keep private."""
    others = [id for id in matters.guarded(tx) if id not in ids]
    ticked = {url for id in others for url, about in matters.answers(tx, id).items() if about}
    own = {url for id in ids for url, about in matters.answers(tx, id).items() if about}
    return (held(tx, others) - own) | ticked


def end_guards(tx: Transaction, ids: Collection[int], published: Collection[str]) -> list[int]:
    """After an undo. It ends for the matters named, and for those with nothing left of what the user hid."""
    chosen = [each for each in journal.entries(tx) if each.cause == "chosen"]
    undone = {each.post.url for each in chosen}.intersection(published)
    private = {each.post.url for each in chosen if each.state in _PRIVATE}
    recorded = matters.hidden_for(tx)
    ended = [
        id
        for id in matters.guarded(tx)
        if id in ids or (recorded[id] & undone and not recorded[id] & private)
    ]
    matters.note_unhidden(tx, ended)
    return ended
