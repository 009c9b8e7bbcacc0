"""What speaks for each bookmark being about one matter, given the owner's words and answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from profiles.findings.lexicon import lexicon, words_in
from profiles.findings.meaning import LABELS, SUBJECTS, chances_of
from profiles.findings.topics import TOPICS
from profiles.matters import gists
from profiles.matters.account import Account, Rows, Values, unit
from profiles.matters.kinds import kinds
from profiles.matters.terms import ORIGINS, names_in, origins_of, terms_in

_MOST_EXAMPLES = 60  # of each answer, the newest, that every bookmark is compared with one by one
_ALIKE = 0.3  # a likeness that chance seldom reaches
_GUESSES = 5
_SITTING_SECONDS = 3600
_LEAST_SIZE = 300  # in a smaller account, every word would seem common


@dataclass(frozen=True)
class Question:
    """A matter, as far as its owner has explained it. With no words, it is whatever they find personal."""

    words: str = ""
    gist: bytes | None = None  # of the words
    answers: Mapping[str, bool] = field(default_factory=dict)  # whether each URL is about it, oldest first
    elsewhere: Mapping[str, bool] = field(default_factory=dict)  # the answers for the owner's other matters


class Evidence:
    """Each public property is a value for every bookmark, and is worked out only if it is asked for."""

    def __init__(self, account: Account, question: Question) -> None:
        self._account, self._words = account, question.words
        self.ticked = account.rows_at([url for url, about in question.answers.items() if about])
        self.passed = account.rows_at([url for url, about in question.answers.items() if not about])
        self._said = gists.vectors_in([question.gist] if question.gist else [])  # one row, or none

    def weighed(self, weights: Mapping[str, float]) -> Values:
        total = np.zeros(len(self._account), np.float32)
        for name, weight in weights.items():
            total += weight * getattr(self, name)
        return total

    @cached_property
    def _likenesses(self) -> Values:
        """To the matter as a whole, to the nearest tick and to the nearest one passed over, in one pass."""
        account = self._account
        said, ticked = account.centred(self._said), account.vectors(self.ticked)
        whole = unit(said.sum(axis=0) + ticked.sum(axis=0))[None]
        groups = [whole, ticked[-_MOST_EXAMPLES:], account.vectors(self.passed[-_MOST_EXAMPLES:])]
        return account.nearest(groups)

    @property
    def like_matter(self) -> Values:
        return self._likenesses[:, 0]

    @cached_property
    def like_ticked(self) -> Values:
        return np.maximum(self._likenesses[:, 1] - _ALIKE, 0)

    @property
    def like_passed(self) -> Values:
        return np.maximum(self._likenesses[:, 2] - _ALIKE, 0)

    @property
    def like_guesses(self) -> Values:
        """One clue that has not been shown yet leads to the next."""
        account = self._account
        guess = self.like_matter + 0.5 * self.same_kind + 0.3 * self.has_words
        guess[self.ticked], guess[self.passed] = -np.inf, -np.inf
        best = np.argsort(-guess, kind="stable")[:_GUESSES]
        best = best[np.isfinite(guess[best])]
        likeness = account.likeness(account.vectors(best))
        likeness[best, np.arange(len(best))] = 0
        total: Values = likeness.sum(axis=1) / _GUESSES
        return total

    @cached_property
    def _subjects(self) -> Values:
        """The chance of each sensitive subject, for the matter."""
        known = np.vstack([chances_of(self._said), self._account.chances[self.ticked]])
        return _mean(known[:, : len(SUBJECTS)])

    @property
    def same_subject(self) -> Values:
        shared: Values = self._account.chances[:, : len(SUBJECTS)] @ self._subjects
        return np.sqrt(shared)

    @property
    def same_signs(self) -> Values:
        """The signs of findings, which also come from the lexicon, known hosts and the notes."""
        signs = self._account.signs
        topics = signs[self.ticked].sum(axis=0)
        topics[: len(SUBJECTS)] += self._subjects
        for topic in {entry.topic for _, entry in lexicon().matches(words_in(self._words))} - {None}:
            topics[TOPICS.index(topic)] += 0.5
        topics /= len(self.ticked) + 2
        found: Values = signs @ np.minimum(1.5 * topics, 1) ** 2  # so that one stray tick adds no topic
        return found

    @cached_property
    def same_kind(self) -> Values:
        by_kind, centre = self._account.kinds, np.vstack([kind.names for kind in kinds()]).mean(axis=0)
        fit = by_kind[self.ticked].sum(axis=0)
        for said in unit(self._said - centre):
            fit += [(unit(kind.names - centre) @ said).max() for kind in kinds()]
        odds = np.exp(10 * (fit - fit.max()) / np.sqrt(len(self.ticked) + 1, dtype=np.float32))
        found: Values = by_kind @ (odds / odds.sum())
        return found

    @cached_property
    def _term_answers(self) -> tuple[Values, Values]:
        return self._account.uses_among(self.ticked), self._account.uses_among(self.passed)

    def _rarity(self, uses: Values) -> Values:
        size = max(len(self._account), _LEAST_SIZE) / 8
        rarity: Values = np.clip(np.log(size / uses) / np.log(size / 3, dtype=np.float32), 0, 1) ** 2
        return rarity

    @cached_property
    def has_words(self) -> Values:
        """The owner's own words, by how rare each is and how it has fared in the answers."""
        account, (ticked, passed) = self._account, self._term_answers
        own = np.isin(account.vocabulary, list(terms_in(self._words)))
        unticked = np.maximum(account.uses - ticked, 1)
        found = account.total(own * self._rarity(unticked) * (1 + ticked) / (1 + ticked + passed))
        for name in names_in(self._words):
            inside = np.array([name in address for address in account.addresses], bool)
            yes, no = int(inside[self.ticked].sum()), int(inside[self.passed].sum())
            rarity = self._rarity(np.array(max(inside.sum() - yes, 1), np.float32))
            found = np.maximum(found, inside * rarity * (1 + yes) / (1 + yes + no))
        return np.minimum(found, 1.5)

    @cached_property
    def shares_terms(self) -> Values:
        """A word, a tag or a host of which the ticked bookmarks hold a large share."""
        ticked, passed = self._term_answers
        share = ticked / (self._account.uses + 2 * passed + 1) * (self._account.vocabulary >= ORIGINS)
        return np.sqrt(self._account.total(share**2))

    @property
    def same_origin(self) -> Values:
        """Someone who reads much in English still runs their life in their own language and country.

        It counts only as far as that language or country is rare in the account.
        """
        account, own = self._account, np.isin(self._account.vocabulary, list(origins_of(self._words)))
        share = (self._term_answers[0] + own) / (len(self.ticked) + 1)
        lift = np.log(np.maximum(share * len(account) / (account.uses + 10), 1))
        return np.sqrt(account.total(lift * (account.vocabulary < ORIGINS))) / 2

    @cached_property
    def same_sitting(self) -> Values:
        """The more that were saved in that hour, as in an import, the less it says."""
        times, found = self._account.saved_at, np.zeros(len(self._account), np.float32)
        for moment in times[self.ticked[-_MOST_EXAMPLES:]]:
            near: Rows = np.flatnonzero(np.abs(times - moment) < _SITTING_SECONDS)
            found[near] = np.maximum(found[near], (len(near) + 1) ** -0.5)
        return found

    @property
    def sensitive(self) -> Values:
        chance: Values = self._account.chances[:, : len(SUBJECTS)].sum(axis=1)
        return chance

    @property
    def flagged(self) -> Values:
        strongest: Values = self._account.signs.max(axis=1)
        return strongest

    @property
    def personal(self) -> Values:
        nearest: Values = self._account.kinds.max(axis=1)
        return nearest

    @property
    def jargon(self) -> Values:
        """The head calls technical whatever it does not know, the name of a drug or a rite included."""
        return self._account.chances[:, LABELS.index("technical")]

    @property
    def everyday(self) -> Values:
        return self._account.company

    @property
    def everyday_and_far(self) -> Values:
        """A large matter is good company to its own bookmarks, which must not count against them."""
        return self.everyday * (1 - np.clip(2 * self.like_matter, 0, 1))


def _mean(rows: Values) -> Values:
    mean: Values = rows.sum(axis=0, dtype=np.float32) / max(len(rows), 1)
    return mean
