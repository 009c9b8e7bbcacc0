"""Works out every figure of a report."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import asdict, dataclass

from forgery import strategies
from forgery.account import Policy
from forgery.advice import wording
from forgery.advice.situation import Means, Mix, Reading, Situation
from forgery.forecast import Forecast
from forgery.strategies import STRATEGIES, Strategy
from profiles.categories import Vector, shares, to_mapping
from profiles.exports import Export
from profiles.findings.ranking import Finding
from profiles.population import bundled_profile
from profiles.posts import Audience
from profiles.rarity import share_of_users
from profiles.risk import ENOUGH_TAGS, leading_categories, risk_bits, risk_terms
from profiles.spelling import singulars, words_of
from profiles.user import count_categories
from tagveil.report.matters import Ranking

RATES = (0.05, 0.1, 0.2, 0.3, 0.5)
RARE_SHARE = 0.01  # of people who use the tag
RARE_TAGS_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Choices:
    rate: float
    strategy: Strategy
    exclude: tuple[str, ...]
    population: str
    audience: Audience
    threshold_bits: float

    def check(self) -> None:
        """Refuse bad choices before the slow work starts."""
        crowd = bundled_profile(self.population)
        strategies.plan(crowd, crowd, self.rate, self.strategy, self.exclude)


def _option(outcome: Forecast) -> dict[str, object]:
    names = ("strategy", "rate", "raises_risk", "recommendation_loss", "decoy_tags")
    return {"risk_bits": outcome.plan.risk_bits} | {name: getattr(outcome, name) for name in names}


class Analysis:
    def __init__(
        self,
        export: Export,
        tag_counts: Counter[str],
        categories: Mapping[str, str | None],
        findings: Sequence[Finding],
        dictionary: Container[str],
        choices: Choices,
        unread: int = 0,
        matters: Sequence[Ranking] = (),
    ) -> None:
        self.matters = matters
        self.unread = unread  # by the language model
        self.findings, self._dictionary = findings, dictionary
        self.export, self.tag_counts, self.categories, self.choices = export, tag_counts, categories, choices
        self.counts: Vector = count_categories(tag_counts, lambda _: categories)
        self.profile = shares(self.counts)
        self.population = bundled_profile(choices.population)
        self.real_tags = int(self.counts.sum())
        self.enough_tags = self.real_tags >= ENOUGH_TAGS
        self.uncategorised_share = 1 - self.real_tags / tag_counts.total() if tag_counts else 0.0
        self.risk_bits = risk_bits(self.counts, self.population)
        situation = self._situation()
        self.noun = situation.reading.noun
        self.verdict, self.advice = wording.verdict(situation), wording.advice(situation)
        self.coverage, self.more_unusual_than = wording.coverage(situation), situation.mix.more_unusual_than
        self.terms = risk_terms(self.counts, self.population)
        self.leading = leading_categories(self.counts, self.population)
        self.chosen = self.outcome(choices.strategy, choices.rate)
        self.rates = sorted({*RATES, choices.rate})
        self.curing_rate = strategies.curing_rate(
            self.counts, self.population, choices.threshold_bits, choices.strategy, choices.exclude
        )
        self.critical_rate = strategies.critical_rate(self.counts, self.population)

    def _situation(self) -> Situation:
        choices, export = self.choices, self.export
        policy = Policy(choices.rate, choices.audience, choices.strategy, choices.exclude)
        mix = Mix(self.counts, self.counts, self.population, choices.population, choices.threshold_bits)
        seen = sum(post.visible_to(choices.audience) for post in export.posts)
        reading = Reading(
            seen,
            unread=self.unread,
            out_of_sight=len(export.posts) - seen,
            skipped=export.skipped,
            unjudged=export.unjudged,
            posts=export.posting,
        )
        means = Means(hides="Mastodon" not in export.format, takes_decoys=not export.posting)
        return Situation(None, policy, mix, reading, self.findings, means)

    def outcome(self, strategy: Strategy, rate: float) -> Forecast:
        return Forecast(self.counts, self.population, rate, strategy, self.choices.exclude)

    def top_tags(self, category: str | None, limit: int) -> list[str]:
        tags = Counter(
            {tag: uses for tag, uses in self.tag_counts.items() if self.categories[tag] == category}
        )
        return [tag for tag, _ in tags.most_common(limit)]

    def rare_tags(self) -> list[tuple[str, int, float]]:
        """Recurring tags that few people use and that are no everyday words, with their uses and that share."""
        recurring = [(tag, uses, share_of_users(tag)) for tag, uses in self.tag_counts.items() if uses > 1]
        rare = [row for row in recurring if row[2] < RARE_SHARE and self._is_coined(row[0])]
        return sorted(rare, key=lambda row: (row[2], -row[1], row[0]))[:RARE_TAGS_SHOWN]

    def _is_coined(self, tag: str) -> bool:
        """The table of rarity is small and old, and takes "tennis" for a word that nobody else uses."""
        return any(
            len(word) > 3
            and word.isascii()
            and not any(form in self._dictionary for form in (word, *singulars(word)))
            for word in words_of(tag)
        )

    def as_json(self) -> dict[str, object]:
        return {
            "format": self.export.format,
            "bookmarks": len(self.export.posts),
            "unfinished": self.unread > 0,
            "skipped": self.export.skipped,
            "skip_reasons": self.export.skip_reasons,
            "merged": self.export.merged,
            "audience": self.choices.audience,
            "real_tags": self.real_tags,
            "enough_tags": self.enough_tags,
            "uncategorised_share": self.uncategorised_share,
            "profile": to_mapping(self.profile),
            "population_name": self.choices.population,
            "population": to_mapping(self.population),
            "risk_bits": self.risk_bits,
            "risk_terms": to_mapping(self.terms),
            "threshold_bits": self.choices.threshold_bits,
            "more_unusual_than": self.more_unusual_than,
            "curing_rate": self.curing_rate,
            "critical_rate": self.critical_rate,
            "plan": _option(self.chosen)
            | {
                "exclude": self.choices.exclude,
                "shares": to_mapping(self.chosen.plan.shares),
                "apparent": to_mapping(self.chosen.plan.apparent),
            },
            "options": [_option(self.outcome(name, rate)) for name in STRATEGIES for rate in self.rates],
            "rare_tags": [
                {"tag": tag, "uses": uses, "share_of_users": share} for tag, uses, share in self.rare_tags()
            ],
            "verdict": asdict(self.verdict),
            "coverage": self.coverage,
            "advice": list(map(asdict, self.advice)),
            "findings": [
                {
                    "topic": finding.topic,
                    "inference": finding.inference,
                    "bookmarks": [
                        {"url": post.url, "title": post.title, "why": why, "public": post.public}
                        for post, why, _ in finding.bookmarks
                    ],
                }
                for finding in self.findings
            ],
            "matters": [ranking.as_json() for ranking in self.matters],
            "tag_counts": dict(self.tag_counts.most_common()),
        }
