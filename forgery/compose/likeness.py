"""How unlike one of the user's posts a decoy's tags would look.

Each tag stands in for one of the model post's: it should be as often used in the account, as popular
and as long, and as closely tied to the post's other tags. The figures were set on `lab detect`'s
tuning users.
"""

from itertools import compress

import numpy as np
from numpy.typing import NDArray

from forgery.budget import Table
from forgery.compose.choices import Choices
from forgery.compose.habits import Habits
from forgery.compose.vocabulary import Vocabulary, shapes
from profiles.categories import Vector

type Positions = NDArray[np.intp]

# For a difference from the model: in a tag's uses, popularity, length, parts and digits, and in a
# pair's closeness in meaning, kinship (how often people pair them) and uses in the account.
TAG_WEIGHTS = np.array([4.5, 2, 3, 1.5, 1.5])
PAIR_WEIGHTS = np.array([5, 6, 2.5], dtype=np.float32)
SPREAD_COST = 2.0  # for the least, mean and greatest of each, over the post
# Using a decoy's word again keeps a cover interest alive; using the user's makes real posts stand out.
COVER_BONUS = 0.7

# The nearest match tends to the average, and a decoy's tags go on to recur less than real ones do.
TAG_STRETCH = np.array([0.1, 0, 0.3, 0, 0])
TAG_OFFSETS = np.array([0.35, -0.15, 0, 0, 0])
PAIR_STRETCH = np.array([1.2, 1.25, 1.3])
PAIR_OFFSETS = np.array([-0.08, 0, 0])
# Passing traffic shows few of the pairs that people make. One that the user has made is likely among
# them, and the more so the closer it is than two unrelated words.
OWN_KINSHIP = 0.15
UNSEEN_KINSHIP = 1.1
UNRELATED = 0.15


class Likeness:
    """`slots` are the model's words. `unlike` has a row for each, and a column for each of the choices."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        habits: Habits,
        choices: Choices,
        slots: list[str],
        rng: np.random.Generator,
    ) -> None:
        self._vocabulary = vocabulary
        self._habits = habits
        self._choices = choices
        # A decoy's use of a word is about to be counted, and the model's already is.
        self._tags = (
            np.column_stack([np.log1p(choices.uses), choices.popularity, choices.shapes]) * TAG_WEIGHTS
        )
        self._wanted = self._targets(slots)
        self.wanted_pairs = self._pair_targets(slots, rng)
        self.most_used_first = np.argsort(-self._wanted[:, 0])
        self.unlike = np.array([distance(self._tags, wanted) for wanted in self._wanted], dtype=np.float32)
        self.unlike -= COVER_BONUS * choices.decoy_uses / np.maximum(choices.uses, 1)
        tie = np.mean(vocabulary.ties(tuple(slots))) if len(slots) > 1 else 0.25
        self.focus = float(np.clip(0.2 + 4 * tie, 0, 2))  # about 1 if the model's tags hang together as usual

    def pairs(self, options: Positions) -> Table:
        """The traits of every pair in each row of options."""
        distinct, places = np.unique(options, return_inverse=True)
        words = [self._choices.words[word] for word in distinct]
        used = self._choices.uses[distinct] > 0
        # Most words are new to the account, and share the last row and column, which are empty.
        tables = self._habits.pair_uses([*compress(words, used), ""])
        at = np.where(used, used.cumsum() - 1, -1)[places]
        real, decoy = tables[:, at[:, :, None], at[:, None, :]]
        closeness, kinship = self._vocabulary.pairs(words, places)
        traits = [closeness, kinship + OWN_KINSHIP * np.sign(real), np.log1p(real + decoy)]
        weighted: Table = np.stack(traits, axis=-1) * PAIR_WEIGHTS
        return weighted

    def overall(self, words: Positions, pairs: Table) -> Vector:
        """The cost of each whole draft, given as a row of words and a row of its pairs' traits."""
        cost = distance(_spread(self._tags[words]), _spread(self._wanted[None]))
        if pairs.size:
            first, second = np.triu_indices(len(self._wanted), 1)
            cost += distance(_spread(pairs), _spread(self.wanted_pairs[None, first, second]))
        return SPREAD_COST * cost

    def _traits(self, words: list[str]) -> Table:
        uses = np.log([max(1, self._habits.uses[word]) for word in words])
        return np.column_stack([uses, self._vocabulary.popularity(words), shapes(words)]) * TAG_WEIGHTS

    def _targets(self, slots: list[str]) -> Table:
        """The model's traits, overstated, and moved to undo what earlier decoys fell short by."""
        model = self._traits(slots)
        words = list(self._habits.uses)
        if not words:
            return model
        traits = self._traits(words)
        decoy = np.array([self._habits.decoy_uses[word] for word in words])
        real = np.array([self._habits.uses[word] for word in words]) - decoy
        usual = real @ traits / max(real.sum(), 1)
        drift = decoy @ (usual - traits) / (decoy.sum() + 5)
        targets: Table = model + TAG_STRETCH * (model - usual) + drift + TAG_OFFSETS * TAG_WEIGHTS
        return targets

    def _pair_targets(self, slots: list[str], rng: np.random.Generator) -> Table:
        closeness, kinship = self._vocabulary.pairs(slots, np.arange(len(slots))[None])[:, 0]
        uses = np.log(self._habits.pair_uses(slots).sum(axis=0).clip(1))
        targets: Table = np.dstack([closeness, kinship, uses]) * PAIR_STRETCH + PAIR_OFFSETS
        targets[..., 1] += OWN_KINSHIP + UNSEEN_KINSHIP * rng.exponential() * (closeness - UNRELATED).clip(0)
        return targets * PAIR_WEIGHTS


def distance(traits: Table, wanted: Table) -> Table:
    total: Table = np.abs(traits - wanted) @ np.ones(traits.shape[-1])
    return total


def _spread(traits: Table) -> Table:
    return np.hstack([traits.min(axis=1), traits.mean(axis=1), traits.max(axis=1)])
