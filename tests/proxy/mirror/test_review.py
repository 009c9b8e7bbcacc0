import pytest

from proxy.mirror import review
from proxy.store import bookmarks, ledger
from tests.support.posts import MADE, entry_for, page, states

NOW = MADE + 600
BEFORE = {"a": "jazz rare odd", "b": "jazz", "mine": "jazz golf", "also": "golf"}


def site(**changes):
    return [page(name, **{"tags": tags, **changes.get(name, {})}) for name, tags in BEFORE.items()]


def edited(tags=None, at=NOW, **more):
    return {"modified": at, **more} | ({} if tags is None else {"tags": tags})


@pytest.fixture
def account(tx):
    for decoy in site()[:2]:
        ledger.save(tx, entry_for(decoy))
    bookmarks.add(tx, site()[2:])
    return tx


def everywhere(change):
    return {name: change(tags) for name, tags in BEFORE.items()}


@pytest.mark.parametrize(
    ("changes", "asked"),
    [
        (everywhere(lambda tags: edited(f"{tags} new")), ""),
        (everywhere(lambda tags: edited(tags.replace("jazz", "blues"))), ""),
        (everywhere(lambda tags: edited(tags.replace("jazz", ""))), ""),
        (everywhere(lambda _: edited(public=False)), ""),
        (everywhere(lambda _: edited()), ""),  # an import that changed nothing
        (everywhere(lambda tags: edited(tags.replace("jazz", "blues"))) | {"b": edited("blues new")}, "b"),
        ({"b": edited("jazz new"), "mine": edited("jazz golf new")}, "b"),
        ({"a": edited(public=False), "b": edited(public=False)}, "ab"),
        ({"a": edited("jazz renamed odd")}, "a"),  # a tag that it alone had
        ({"a": edited(), "b": edited(), "mine": edited()}, "ab"),
        ({"a": edited()}, "a"),
        ({"a": edited("rare odd"), "mine": edited("golf")}, "a"),  # another still has that tag
    ],
)
def test_only_a_change_to_the_whole_account_leaves_a_decoy_ours(account, changes, asked):
    review.settle(account, site(**changes), {})
    assert states(account) == {name: "changed" if name in asked else "posted" for name in "ab"}
    assert bool(account.alerts) == bool(asked)


def test_what_differs_is_kept_up_to_date_until_the_decoy_has_gone(account):
    review.settle(account, site(b=edited("new")), {})
    assert ledger.entries(account)[1].detail == "Since it was posted: tags added: new; tags removed: jazz."
    review.settle(account, site(b=edited(title="Mine", notes="Why", public=False)), {})
    expected = "Since it was posted: its title is now “Mine”; it is now private; its notes differ."
    assert (ledger.entries(account)[1].detail, len(account.alerts)) == (expected, 1)
    review.settle(account, site()[:1], {})
    assert states(account) == {"a": "posted", "b": "deleted"}


@pytest.mark.parametrize(
    ("decoy", "state"),
    [
        (edited("golf"), "posted"),
        (edited("new"), "changed"),  # a rename would have given that to the other too
        (edited("golf new"), "changed"),
    ],
)
def test_a_merge_is_a_sweep_though_only_the_decoy_gains_a_tag(tx, decoy, state):
    ledger.save(tx, entry_for(page("b", "jazz")))
    bookmarks.add(tx, [page("mine", "jazz golf")])
    review.settle(tx, [page("b", **decoy), page("mine", **edited("golf"))], {})
    assert states(tx) == {"b": state}


def test_without_a_listing_nothing_is_given_up_for_want_of_evidence(account):
    lookups = {entry.id: [page(entry.post.title, "other")] for entry in ledger.entries(account)[:1]}
    assert [verdict.kind for _, verdict in review.verdicts(account, None, lookups)] == ["unclear"]
    assert review.settle(account, None, lookups) == []


def test_a_save_that_follows_a_sweep_does_not_disprove_it(account):
    swept = site(**everywhere(lambda tags: edited(f"{tags} new")))
    review.settle(account, [*swept, page("later")], {})
    assert states(account) == {"a": "posted", "b": "posted"}
