import numpy as np
import pytest
from scipy.stats import entropy

from forgery.hiding import curve, number_for, to_threshold
from profiles.risk import ENOUGH_TAGS, risk_bits

NONE = np.zeros(13)
EVEN = np.full(13, 1 / 13)
ONE = np.eye(13)


def account(random, size, tags):
    """Bookmarks that each lean to a category or two, from a user whose taste is not the population's."""
    population = random.dirichlet(np.full(13, 4.0))
    taste = random.dirichlet(population * 8) + 1e-3
    rows = [random.multinomial(1 + random.poisson(tags), random.dirichlet(taste * 3)) for _ in range(size)]
    return np.array(rows, dtype=float), population


def every_subset(rows, fixed, population):
    """The size and the risk of each choice that leaves enough tags."""
    subsets = (np.arange(2 ** len(rows))[:, None] >> np.arange(len(rows))) & 1
    left = (1 - subsets) @ rows
    allowed = left.sum(axis=1) >= ENOUGH_TAGS
    return subsets[allowed].sum(axis=1), entropy(left[allowed] + fixed, population, base=2, axis=1)


def test_small_cases_are_within_one_bookmark_of_brute_force():
    random, excess = np.random.default_rng(14), []
    while len(excess) < 200:
        rows, population = account(random, 13, tags=random.integers(5, 12))
        fixed = random.multinomial(random.choice([0, 10]), population).astype(float)
        sizes, risks = every_subset(rows, fixed, population)
        threshold = risks[0] * random.uniform(0.4, 0.9)
        plan = to_threshold(rows, fixed, population, threshold)
        left = np.delete(rows, plan.hidden, axis=0).sum(axis=0)
        assert left.tolist() == plan.counts.tolist()
        assert left.sum() >= ENOUGH_TAGS
        assert plan.risk_bits == pytest.approx(risk_bits(left + fixed, population))
        if risks.min() <= threshold:
            cured = plan.risk_bits <= threshold
            excess.append(len(plan.hidden) - sizes[risks <= threshold].min() if cured else np.inf)
    assert min(excess) == 0
    assert np.mean(np.array(excess) <= 1) >= 0.95


def test_the_curve_never_rises_and_is_near_the_best_possible():
    random, gaps = np.random.default_rng(15), []
    for _ in range(50):
        rows, population = account(random, 12, tags=9)
        sizes, risks = every_subset(rows, NONE, population)
        points = curve(rows, NONE, population, range(13))
        found = [point.risk_bits for point in points]
        assert found == sorted(found, reverse=True)
        assert all(len(point.hidden) <= number for number, point in enumerate(points))
        gaps += [risk / risks[sizes <= number].min() - 1 for number, risk in enumerate(found)]
    assert min(gaps) > -1e-9
    assert np.mean(gaps) < 0.02


def test_a_large_account_loses_only_its_excess():
    rows = np.vstack([np.repeat(ONE, 200, axis=0), np.repeat(ONE[:1], 3000, axis=0), np.zeros((50, 13))])
    fewest = next(n for n in range(3000) if risk_bits(rows.sum(axis=0) - n * ONE[0], EVEN) <= 0.3)
    plan = to_threshold(rows, NONE, EVEN, 0.3)
    assert rows[plan.hidden].sum(axis=0).tolist() == (fewest * ONE[0]).tolist()
    assert len(plan.hidden) == fewest


def test_decoys_count_towards_the_risk_but_not_towards_enough_tags():
    rows = np.repeat(ONE[:1], 60, axis=0)
    plan = to_threshold(rows, 10 * (1 - ONE[0]), EVEN, 0.01)
    assert (len(plan.hidden), plan.held_back) == (10, True)
    assert plan.risk_bits == pytest.approx(risk_bits(10 + 40 * ONE[0], EVEN))


def test_a_cure_that_leaves_too_few_tags_is_given_only_on_request():
    rows = np.vstack([ONE, np.repeat(ONE[:1], 60, axis=0)])
    plan = to_threshold(rows, NONE, EVEN, 0.7)
    assert (plan.counts.sum(), plan.held_back) == (ENOUGH_TAGS, True)
    assert plan.risk_bits > 0.7
    assert to_threshold(rows, NONE, EVEN, 0.7, keep_tags=1).risk_bits <= 0.7


@pytest.mark.parametrize(
    "rows",
    [
        np.empty((0, 13)),
        np.zeros((3, 13)),
        ONE[:2],
        np.repeat(ONE, 9, axis=0),
        np.repeat(ONE[:1], 99, axis=0),
    ],
    ids=["empty", "no categories", "too few tags", "under the threshold", "all alike"],
)
def test_nothing_is_hidden_where_hiding_gains_nothing(rows):
    plan = to_threshold(rows, NONE, EVEN, 0.7)
    assert (plan.hidden, plan.held_back) == ([], False)
    assert [point.hidden for point in curve(rows, NONE, EVEN, [5, 0])] == [[], []]


def test_a_share_is_rounded_down_but_not_by_rounding_error():
    assert [number_for(0.29, 100), number_for(0.1, 19)] == [29, 1]
