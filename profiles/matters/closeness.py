"""Whether a new bookmark is close enough to a matter to be kept private unasked."""

from collections.abc import Sequence

from profiles.matters import weights
from profiles.matters.account import Account, Item
from profiles.matters.evidence import Evidence, Question

BACKGROUND = 300  # of the newest public bookmarks, which show what is ordinary in this account


def evidence_for(new: Item, question: Question, known: Sequence[Item]) -> Evidence:
    """The new bookmark is the last row. `known` holds the background, and those that have an answer."""
    return Evidence(Account([*(item for item in known if item.url != new.url), new]), question)


def is_close(new: Item, question: Question, known: Sequence[Item]) -> bool:
    if new.url in question.answers:
        return question.answers[new.url]
    return bool(evidence_for(new, question, known).weighed(weights.CLOSE)[-1] >= weights.CLOSE_FROM)
