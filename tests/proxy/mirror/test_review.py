import pytest

from proxy.events import BulkEdited
from proxy.mirror import review
from proxy.mirror.learning import learn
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


@pytest.mark.parametrize(
    ("changes", "kept"),
    [
        ({"b": edited("jazz new"), "mine": edited("jazz golf new")}, ""),
        ({"a": edited(public=False), "b": edited(public=False)}, ""),
        ({"a": edited("jazz renamed odd")}, ""),  # a tag that it alone had
        ({"a": edited("jazz odd")}, ""),
        ({"a": edited(), "b": edited(), "mine": edited()}, ""),  # an import that changed nothing
        ({"a": edited()}, "a"),
        ({"a": edited(), "b": edited()}, "ab"),
        ({"a": edited(at=NOW + 0.25), "b": edited(at=NOW + 0.25)}, ""),  # one statement dated both
        ({"a": edited(at=NOW + 0.25), "b": edited(at=NOW + 0.250001)}, "ab"),
        ({"a": edited("jazz rare odd new")}, "a"),
        ({"a": edited("rare odd")}, "a"),  # the others still have that tag
        ({"a": edited("jazz new")}, "a"),
        ({"b": edited("new")}, "b"),
        ({"b": edited(public=False)}, "b"),
        ({"b": edited("jazz new"), "mine": edited("jazz golf new", NOW - 60)}, "b"),  # one after the other
    ],
)
def test_a_sweep_is_told_from_an_act_on_one_decoy(account, changes, kept):
    review.settle(account, site(**changes), {})
    assert states(account) == {name: "adopted" if name in kept else "posted" for name in "ab"}
    assert bool(account.alerts) == bool(kept)


@pytest.mark.parametrize(
    ("decoy", "state"),
    [
        (edited("golf"), "posted"),
        (edited("golf", NOW + 60), "adopted"),  # the tag was deleted, and this one added later
        (edited("new"), "adopted"),  # a rename would have given that to the other too
        (edited("golf new"), "adopted"),
    ],
)
def test_a_merge_is_a_sweep_though_only_the_decoy_gains_a_tag(tx, decoy, state):
    ledger.save(tx, entry_for(page("b", "jazz")))
    bookmarks.add(tx, [page("mine", "jazz golf")])
    review.settle(tx, [page("b", **decoy), page("mine", **edited("golf"))], {})
    assert states(tx) == {"b": state}


def test_a_bulk_edit_that_we_saw_explains_a_change_to_one_decoy_once(account):
    learn(account, [BulkEdited(None, add=("New",))])
    review.settle(account, site(a=edited("jazz rare odd new")), {})
    review.settle(account, site(a=edited("jazz rare odd new"), b=edited("jazz new", NOW + 60)), {})
    assert states(account) == {"a": "posted", "b": "adopted"}


def test_without_a_listing_nothing_is_given_up_for_want_of_evidence(account):
    lookups = {entry.id: [page(entry.post.title, "other")] for entry in ledger.entries(account)[:1]}
    assert [verdict.kind for _, verdict in review.verdicts(account, None, lookups)] == ["unclear"]
    assert review.settle(account, None, lookups) == []
