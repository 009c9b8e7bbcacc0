"""One account, mixed into other bookmarks, and an owner who never ticks wrongly."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from profiles.matters.account import Account, Item
from profiles.matters.closeness import BACKGROUND
from profiles.matters.evidence import Question
from profiles.matters.review import DEFAULT_MARGIN, Margin, Review


@dataclass(frozen=True)
class Secret:
    question: Question
    clues: frozenset[str]  # URLs
    direct: frozenset[str]


@dataclass(frozen=True)
class Trial:
    name: str
    items: Sequence[Item]
    secrets: Sequence[Secret]
    harmless: frozenset[str]  # written in the same style as the clues
    filler: frozenset[str]  # from a real history

    @cached_property
    def account(self) -> Account:
        return Account(self.items)

    def rounds(self, question: Question, clues: Collection[str]) -> Iterator[Review]:
        """The review before any answer, and after each round. It stands still once nothing is left."""
        while True:
            review = Review(self.account, question)
            yield review
            answers = {url: url in clues for url in review.likeliest()}
            ticks_last = dict(sorted(answers.items(), key=lambda answer: answer[1]))
            question = replace(question, answers={**question.answers, **ticks_last})

    def in_turn(self, goes_on: Callable[[Review], bool]) -> list[Review]:
        """Review one matter after the other, each for as long as `goes_on` says."""
        finished: list[Review] = []
        for secret in self.secrets:
            earlier = {url: about for each in finished for url, about in each.question.answers.items()}
            rounds = self.rounds(replace(secret.question, elsewhere=earlier), secret.clues)
            finished.append(next(review for review in rounds if not (review.left and goes_on(review))))
        return finished

    def after(self, looks: int) -> list[Review]:
        return self.in_turn(lambda review: len(review.question.answers) < looks)

    def known_after(self, reviews: Sequence[Review]) -> list[list[Item]]:
        """For each matter, what the guard on new saves would read once they have been hidden."""
        gone = hidden_by(reviews, DEFAULT_MARGIN)
        public = [item for item in self.items if item.url not in gone]
        background = {item.url for item in public[:: max(1, len(public) // BACKGROUND)][:BACKGROUND]}
        return [
            [item for item in self.items if item.url in background or item.url in review.question.answers]
            for review in reviews
        ]


def hidden_by(reviews: Sequence[Review], share: float) -> set[str]:
    margin = Margin(reviews)
    return {*margin.ticked, *margin.urls(share)}


def as_new(url: str, question: Question) -> Question:
    """The question as it would stand if this bookmark had not been saved yet."""
    return replace(question, answers={each: about for each, about in question.answers.items() if each != url})
