from dataclasses import replace
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from lab.sanitise.hiding import choose_removals
from lab.sanitise.history import BULK_DAY, History
from lab.sanitise.ranking import most_identifying
from profiles.rarity import rarity_bits
from tests.support.export_files import post

TAGS = ["design", "haskell", "jazz", "zqxjk"]


def tag_sets(least, most):
    return st.sets(st.sampled_from(TAGS), min_size=least, max_size=most).map(sorted).map(tuple)


def histories(most):
    drafts = st.lists(st.tuples(tag_sets(1, 3), st.integers(0, 2)), min_size=1, max_size=most)
    return drafts.map(lambda rows: [post(at, *tags, day=day) for at, (tags, day) in enumerate(rows)])


def day_scores(posts, combination):
    days = [
        [tag for p in posts if p.saved_at == day for tag in p.tags] for day in {p.saved_at for p in posts}
    ]
    return [
        sum(round(rarity_bits(tag)) for tag in day if tag in combination)
        for day in days
        if set(combination) <= set(day)
    ]


def without(posts, cells):
    return [replace(p, tags=tuple(t for t in p.tags if (at, t) not in cells)) for at, p in enumerate(posts)]


@settings(max_examples=60, deadline=None)
@given(histories(4), st.lists(tag_sets(1, 3), min_size=1, max_size=3), st.sampled_from([1, 1, 12, 25]))
def test_the_removals_hide_everything_and_no_smaller_set_does(posts, targets, threshold):
    def hides(cells):
        return all(sum(day_scores(without(posts, cells), target)) < threshold for target in targets)

    choice = choose_removals(History(posts, "day"), targets, threshold)
    removed = {(entry, tag) for entry, tags in choice.removals.items() for tag in tags}
    assert choice.fewest
    assert hides(removed)
    cells = [(at, tag) for at, p in enumerate(posts) for tag in p.tags]
    assert not removed or not any(map(hides, combinations(cells, len(removed) - 1)))


@settings(max_examples=60, deadline=None)
@given(histories(8), st.integers(1, 3), st.integers(1, 4))
def test_the_ranking_matches_brute_force(posts, size, count):
    scores = [day_scores(posts, tags) for tags in combinations(TAGS, size)]
    expected = sorted(((len(days) > 1, sum(days)) for days in scores if days), reverse=True)[:count]
    found = most_identifying(History(posts, "day"), count, size)
    assert [(finding.periods > 1, finding.score) for finding in found] == expected


def removals(posts, *targets, period="day"):
    return choose_removals(History(posts, period), targets).removals


def test_of_two_equal_choices_the_rarer_tag_goes():
    assert removals([post(1, "design", "haskell")], ("design", "haskell")) == {0: {"haskell"}}


def test_the_period_decides_what_counts_as_combined():
    posts = [post(1, "design"), post(2, "jazz")]
    assert removals(posts, ("design", "jazz")) == {}
    assert removals(posts, ("design", "jazz"), period="week") == {1: {"jazz"}}


def test_copies_of_a_url_cannot_add_up_to_the_combination():
    assert removals([post(1, "design"), post(1, "jazz", day=9)], ("design", "jazz")) == {1: {"jazz"}}


def test_one_tag_that_spells_out_the_combination_goes():
    assert removals([post(1, "jazz free piano", "free jazz")], ("jazz", "piano")) == {0: {"jazz free piano"}}


def test_undated_and_bulk_imported_bookmarks_stand_alone():
    for fields in ({"saved_at": None}, {"day": 0}):
        posts = [post(at, "jazz" if at % 2 else "design", **fields) for at in range(BULK_DAY + 1)]
        assert removals([post(999, "jazz", "design", **fields), *posts], ("design", "jazz")) == {0: {"jazz"}}
