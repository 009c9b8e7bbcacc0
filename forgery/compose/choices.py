"""The tags that each page could carry in this account: the pool's words, and the account's own."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from forgery.compose.habits import Habits
from forgery.compose.pool import NO_CATEGORY, TOUCHY, Pool
from forgery.compose.vocabulary import FAMILIAR_FIT, FIT, shapes
from forgery.safety import tag_objection
from profiles.categories import INDEX, Vector

# So many of the most used words, of the user and of the decoys, are tried on every page.
USUAL_WORDS = 28
COVER_WORDS = 24
# A word that only the user has must be on this many posts, so that a slip is not copied.
HABIT = 2
# Until a word has shown how it is used, it needs this much more than the user's words usually have.
SLACK = 0.15
# A much used word with no category, such as `toread`, is a label, and needs this much less.
LABEL_SLACK = 0.45


class Choices:
    """`options` has a row of positions in `words` for each page, and `offered` says which may be used."""

    def __init__(self, pool: Pool, habits: Habits, model_words: Sequence[str], public: bool) -> None:
        shown = habits.shown(public)
        reusable = shown.keys() | (habits.decoy_uses.keys() & pool.index.keys())
        usual = [word for word, _ in habits.uses.most_common(USUAL_WORDS)]
        cover = [word for word, _ in habits.decoy_uses.most_common(COVER_WORDS)]
        lent = [word for word in dict.fromkeys([*model_words, *usual, *cover]) if word in reusable]
        # The pool's words have been through the safety filter, and the user's have not.
        extra = [word for word in lent if word not in pool.index and shown[word] >= HABIT and _harmless(word)]
        touchy = [INDEX[name] for name in TOUCHY]
        extra = [word for word, at in zip(extra, pool.categories(extra), strict=True) if at not in touchy]
        places = {word: pool.index[word] for word in lent if word in pool.index}
        places |= {word: position for position, word in enumerate(extra, start=len(pool.words))}

        self.words = [*pool.words, *extra]
        self.of_model = [places[word] for word in model_words if word in places]
        self.categories = np.append(pool.word_categories, pool.categories(extra))
        self.uses = np.append(pool.marked(habits.uses), [habits.uses[word] for word in extra])
        self.decoy_uses = np.append(
            pool.marked(habits.decoy_uses), [habits.decoy_uses[word] for word in extra]
        )
        self.popularity = np.append(pool.vocabulary.word_popularity, pool.vocabulary.popularity(extra))
        self.shapes = np.vstack([pool.word_shapes, shapes(extra)])

        needs = np.where(pool.marked(dict.fromkeys(reusable, 1)), FAMILIAR_FIT, FIT).astype(np.float32)
        needs[pool.marked(dict.fromkeys(places, 1)) > 0] = np.nan  # these have columns of their own
        fits = pool.vocabulary.fits(list(places))
        columns = np.broadcast_to(np.array(list(places.values()), dtype=np.intp), fits.shape)
        self.options = np.hstack([pool.options, columns])
        self.offered = np.hstack(
            [pool.fits >= needs[pool.options], fits >= _needs(list(places), pool, habits)]
        )
        self.fits = np.hstack([pool.fits, fits])


def _needs(words: Sequence[str], pool: Pool, habits: Habits) -> Vector:
    """A word need fit a page no better than it fits the user's own posts: some go on anything."""
    wanted = set(words)
    ties: dict[str, list[float]] = defaultdict(list)
    for own in habits.real_words:
        if len(own) > 1 and not wanted.isdisjoint(own):
            for word, tie in zip(own, pool.vocabulary.ties(tuple(own)), strict=True):
                ties[word].append(tie)
    every = [tie for own in ties.values() for tie in own]
    prior = min(FAMILIAR_FIT, SLACK + (sum(every) + 10 * FAMILIAR_FIT) / (len(every) + 10))
    usual = [(sum(ties[word]) + prior) / (len(ties[word]) + 1) for word in words]
    uses = np.array([len(ties[word]) for word in words])
    labels = LABEL_SLACK * (pool.categories(words) == NO_CATEGORY) * uses / (uses + 20)
    needs: Vector = (np.minimum(usual, FAMILIAR_FIT) - labels).astype(np.float32)
    return needs


@lru_cache(maxsize=4096)
def _harmless(word: str) -> bool:
    return tag_objection(word) is None
