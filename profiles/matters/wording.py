"""What a review tells its user. The terminal and the dashboard both say this."""

from profiles.matters.review import PATIENCE, Review
from profiles.phrases import counted

MARGIN = (
    "A review usually misses some clues, so the margin also hides the likeliest of the rest, unread. Most of "
    "those are harmless, and visitors lose them too. It improves your odds, and guarantees nothing."
)
NO_MARGIN = "With no margin, the clues that the review missed stay public, and one is often enough."
GUARDED = "From now on, a new save here that is close to it is made private. That check misses some."
WARNED = "From now on, you are warned of a new post that is close to it. None is taken down unasked."


def still_reading(unread: int) -> str:
    return f"The language model has {counted(unread, 'bookmark')} still to read."


def advice(review: Review) -> str:
    answers = list(review.question.answers.values())
    if not review.left:
        if answers:
            return "You have looked at every public bookmark."
        return "Tagveil knows of no public bookmark here, so there is nothing to review yet."
    if not answers:
        return "These are the likeliest. Tick each one that would let a stranger guess, even indirectly."
    if review.worth_going_on:
        if any(answers[-PATIENCE:]):
            return "You are still finding some, so the next ten are worth a look."
        return "None so far, but the next ten are worth a look."
    return (
        f"None of the last {PATIENCE} was ticked, so more looking is unlikely to pay. "
        "Indirect clues may remain: the margin is for those."
    )
