"""A review of one matter, and the margin that follows it."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from profiles.matters import weights
from profiles.matters.account import Account, Values
from profiles.matters.evidence import Evidence, Question

ROUND = 10  # bookmarks
DEFAULT_MARGIN = 0.2
PATIENCE = 20  # answers in a row with no tick, after which more looking seldom pays
_ELSEWHERE = 1.5  # log-odds

# The evidence that can be put in a phrase, the most tangible first, and from what value it is worth saying.
_WHY = (
    ("has_words", 0.4, "it has some of your words"),
    ("like_ticked", 0.15, "it is like one that you ticked"),
    ("shares_terms", 0.3, "it shares a word or a site with one that you ticked"),
    ("like_matter", 0.3, "it is close in meaning"),
    ("same_sitting", 0.3, "you saved it in the same hour as one that you ticked"),
    ("flagged", 0.5, "it touches a sensitive topic"),
)


class Review:
    """The state of a review after some answers. The same answers always lead to the same state."""

    def __init__(self, account: Account, question: Question) -> None:
        self.account, self.question = account, question
        self._evidence = Evidence(account, question)

    @cached_property
    def scores(self) -> Values:
        if self.question.words:
            return self._evidence.weighed(weights.NAMED)
        return self._evidence.weighed(weights.UNNAMED)

    def likeliest(self, most: int = ROUND) -> list[str]:
        """The URLs of the public bookmarks that have no answer yet."""
        unanswered = self.account.public_urls - self.question.answers.keys()
        # A look pays most where it is the only chance. One that was passed over for another matter is kept out
        # of their joint margin, and one that was ticked there is seen to already.
        scores = self.scores.copy()
        for about, shift in ((False, _ELSEWHERE), (True, -_ELSEWHERE)):
            urls = [url for url, answer in self.question.elsewhere.items() if answer == about]
            scores[self.account.rows_at(urls)] += shift
        return _best(self.account, scores, unanswered, most)

    @cached_property
    def left(self) -> int:
        return len(self.account.public_urls) - len(self.account.public_urls & self.question.answers.keys())

    @property
    def worth_going_on(self) -> bool:
        latest = list(self.question.answers.values())[-PATIENCE:]
        return self.left > 0 and (len(latest) < PATIENCE or any(latest))

    def whys(self, urls: Sequence[str]) -> dict[str, str]:
        """A phrase for each, which is empty where nothing in particular speaks for it."""
        rows, whys = self.account.rows_at(urls), dict.fromkeys(urls, "")
        for name, least, phrase in reversed(_WHY):
            for row in rows[getattr(self._evidence, name)[rows] >= least].tolist():
                whys[self.account.urls[row]] = phrase
        return whys


class Margin:
    """The likeliest of the rest, for several matters together. One that has any answer is never in it.

    Those that are `held`, being private for these matters already, keep their places, so that hiding twice
    hides no more than hiding once.
    """

    def __init__(self, reviews: Sequence[Review], held: Collection[str] = ()) -> None:
        self._reviews, self._account = reviews, reviews[0].account
        answers = [each for review in reviews for each in review.question.answers.items()]
        about = dict.fromkeys(url for url, about in answers if about)
        pool = self._account.public_urls.union(held)
        self._open = pool.difference(url for url, _ in answers)
        self.ticked = [url for url in about if url in self._account.public_urls]
        self.rest = len(pool - about.keys())
        self.most = len(self._open)

    def urls(self, share: float) -> list[str]:
        """The likeliest first, so that a smaller share is the start of a larger one."""
        count = math.floor(share * self.rest + 1e-9)
        if not count:
            return []
        # Each matter's typical bookmark is put at 0, or a vague matter would crowd out a precise one.
        scores = [review.scores - np.median(review.scores) for review in self._reviews]
        return _best(self._account, np.max(scores, axis=0), self._open, count)

    def whys(self, urls: Sequence[str]) -> dict[str, str]:
        each = [review.whys(urls) for review in self._reviews]
        return {url: next((whys[url] for whys in each if whys[url]), "") for url in urls}


def apportion(reviews: Sequence[Review], hiding: Collection[str], held: Collection[str]) -> list[set[str]]:
    """For each matter, the URLs that must stay private for as long as it is hidden.

    They are its ticks, and what a margin of this size would take for it alone. That may be some that are
    `held` for another matter, which would otherwise be published when that one is undone.
    """
    account, private = reviews[0].account, {*hiding, *held}
    ticks = [{url for url, about in review.question.answers.items() if about} for review in reviews]
    ticked = set().union(*ticks)
    unread = set(hiding) - ticked
    shares = []
    for review, own in zip(reviews, ticks, strict=True):
        pool = (account.public_urls | private) - ticked - review.question.answers.keys()
        shares.append(private & own.union(_best(account, review.scores, pool, len(unread))))
    unclaimed = unread.difference(*shares)
    return [share | unclaimed for share in shares]


def _best(account: Account, scores: Values, among: Collection[str], most: int) -> list[str]:
    best: dict[str, None] = {}
    for row in np.argsort(-scores, kind="stable").tolist():
        if len(best) == most:
            break
        if account.urls[row] in among:
            best[account.urls[row]] = None
    return list(best)
