from proxy.events import Bookmark, Survey
from proxy.mirror import reconcile
from proxy.store import bookmarks, journal, ledger, records
from tests.support.posts import entry_for, page, real


def test_a_listing_replaces_our_copy_and_its_decoys_are_not_real(tx):
    bookmarks.add(tx, [page("same"), page("retagged"), page("retitled"), page("gone")])
    ledger.save(tx, entry_for(page("decoy")))
    listing = [
        page("same"),
        page("retagged", "golf"),
        page("retitled", title="new title"),
        page("added"),
        page("decoy"),
    ]
    changes = reconcile.adopt_listing(tx, listing)
    assert (changes.added, changes.changed, changes.removed, changes.unchanged, changes.decoys) == (
        1,
        1,
        1,
        2,
        1,
    )
    assert [each[0] for each in real(tx)] == ["added", "new title", "retagged", "same"]


def test_ids_that_a_listing_cannot_vouch_for_are_dropped(tx):
    bookmarks.add(tx, [page("a", id="7")])
    reconcile.adopt_listing(tx, [Bookmark(page("a").post)])
    assert (bookmarks.with_id(tx, "7"), len(real(tx))) == ([], 1)


def test_a_listing_that_was_overtaken_spares_what_is_newer(tx):
    bookmarks.add(tx, [page("just saved")])
    reconcile.adopt_listing(tx, [], spare_since=tx.now)
    assert real(tx) == [("just saved", "jazz", "piano")]


def test_an_export_removes_nothing_and_yields_to_what_is_newer(tx):
    bookmarks.add(tx, [page("a", "old"), page("b", "old"), page("c", "old")])
    posts = [page("a", "new").post, page("b", "new").post]
    reconcile.merge_export(tx, posts, tx.now - 1, reconcile.Changes())
    assert {tag for _, tag in real(tx)} == {"old"}
    reconcile.merge_export(tx, posts, tx.now, reconcile.Changes())
    assert real(tx) == [("a", "new"), ("b", "new"), ("c", "old")]


def test_a_save_that_only_a_sync_shows_is_the_last_one_noticed(tx):
    reconcile.adopt_listing(tx, [page("history")])
    assert records.fact(tx, "last_bookmark_at") is None
    reconcile.adopt_listing(tx, [page("history"), page("from the phone")])
    assert records.fact(tx, "last_bookmark_at") == tx.now


def test_a_survey_is_explained_only_by_the_same_count_and_tags(tx):
    bookmarks.add(tx, [page("a")])
    surveys = [Survey(1, [page("a")]), Survey(2), Survey(1, [page("a", "golf")])]
    assert [reconcile.explains(tx, survey) for survey in surveys] == [True, False, False]


def test_a_hide_of_ours_that_landed_after_a_crash_is_no_outside_change(tx):
    bookmarks.add(tx, [page("ours"), page("theirs")])
    journal.add(tx, [journal.Entry(page("ours").post, "hiding", "chosen", tx.now)])
    listing = [page("ours", public=False), page("theirs", public=False)]
    assert reconcile.adopt_listing(tx, listing).differences == 1
