"""What a rate, a strategy and exclusions would achieve once all the decoys are posted."""

from dataclasses import dataclass
from functools import cached_property

from forgery.strategies import Plan, Strategy, plan
from forgery.utility import recommendation_loss
from profiles.categories import Vector
from profiles.risk import risk_bits


@dataclass(frozen=True)
class Forecast:
    counts: Vector  # the user's own tags, by category
    population: Vector
    rate: float
    strategy: Strategy
    exclude: tuple[str, ...] = ()

    @cached_property
    def plan(self) -> Plan:
        return plan(self.counts, self.population, self.rate, self.strategy, self.exclude)

    @property
    def raises_risk(self) -> bool:
        return self.plan.risk_bits > risk_bits(self.counts, self.population) + 1e-9

    @property
    def exclusion_cost_bits(self) -> float:
        return self.plan.risk_bits - plan(self.counts, self.population, self.rate, self.strategy).risk_bits

    @property
    def recommendation_loss(self) -> float:
        return recommendation_loss(self.strategy, self.rate)

    @property
    def decoy_tags(self) -> int | None:
        """None at a rate of 1, which no number of decoys reaches."""
        return round(self.counts.sum() * self.rate / (1 - self.rate)) if self.rate < 1 else None

    @property
    def warning(self) -> str | None:
        if not self.raises_risk:
            return None
        if self.strategy == "optimised":
            excluded = " and ".join(filter(None, (", ".join(self.exclude[:-1]), self.exclude[-1])))
            cause, cure = f"excluding {excluded}", "Tagveil stops short of that. Exclude fewer to gain more"
        else:
            cause, cure = f"the {self.strategy} strategy", "The optimised strategy never does"
        return (
            f"At a rate of {self.rate * 100:g}%, {cause} would raise your risk from "
            f"{risk_bits(self.counts, self.population):.2f} to {self.plan.risk_bits:.2f} bits. {cure}."
        )
