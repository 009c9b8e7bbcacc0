import pytest

from proxy.events import BulkEdited, Deleted, Marked, Saved, Stale, TagRenamed
from proxy.mirror.learning import learn
from proxy.store import bookmarks, ledger
from tests.support.posts import entry_for, page, real, states


@pytest.mark.parametrize(
    ("event", "state"),
    [
        (Saved(page("a")), "changed"),
        (Saved(page("a", id="dealt again")), "changed"),
        (Marked("a", "a pin"), "changed"),
        (Saved(page("b", id="a"), new=True), "deleted"),  # its id has been reused
        (Deleted("a"), "deleted"),
        (TagRenamed("jazz", "read later"), "posted"),
        (BulkEdited(("a",), public=False), "posted"),
    ],
)
def test_what_becomes_of_a_decoy(tx, event, state):
    ledger.save(tx, entry_for(page("a")))
    learn(tx, [event])
    assert states(tx) == {"a": state}
    assert (len(tx.alerts), len(real(tx))) == (1, 1) if state == "changed" else not tx.alerts


def test_the_ledger_follows_a_rename_and_remembers_what_was(tx):
    ledger.save(tx, entry_for(page("a")))
    learn(tx, [TagRenamed("jazz", "blues"), TagRenamed("piano", None)])
    [entry] = ledger.entries(tx)
    assert (entry.post.tags, entry.modified_at) == (("blues",), None)
    assert [tags for tags, _ in entry.earlier] == [("jazz", "piano"), ("blues", "piano")]


def test_an_edit_replaces_and_what_cannot_be_placed_asks_for_a_sync(tx):
    assert learn(tx, [Saved(page("a"), new=True), Saved(page("a", "golf"))])
    assert real(tx) == [("a", "golf")]
    assert not any(
        learn(tx, [event]) for event in (Deleted("x"), BulkEdited(("x",)), BulkEdited(None), Stale())
    )


def test_the_id_of_a_discarded_suggestion_is_never_given_again(tx):
    first = ledger.save(tx, entry_for(page("a"), "suggested"))
    ledger.discard(tx, first)
    assert ledger.save(tx, entry_for(page("b"), "suggested")).id > first.id


def test_the_ledger_follows_a_bulk_edit_only_if_it_names_every_bookmark(tx):
    ledger.save(tx, entry_for(page("a")))
    bookmarks.add(tx, [page("mine"), page("other")])
    assert not learn(tx, [BulkEdited(("a", "mine"), add=("some",))]), "a sync judges it"
    assert learn(tx, [BulkEdited(("a", "mine", "other"), add=("all",))])
    assert ledger.entries(tx)[0].post.tags == ("jazz", "piano", "all")


def test_a_changed_decoy_that_the_user_deletes_is_asked_about_no_more(tx):
    ledger.save(tx, entry_for(page("a")))
    learn(tx, [Saved(page("a", "mine")), Deleted("a")])
    assert states(tx) == {"a": "deleted"}
