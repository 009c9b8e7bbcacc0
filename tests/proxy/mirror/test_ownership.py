import pytest

from proxy.mirror.ownership import judge
from tests.support.posts import MADE, entry_for, page

LATER = MADE + 600
DECOY = page("a", place="7")


@pytest.mark.parametrize(
    ("found", "kind"),
    [
        (page("a"), "ours"),
        (page("a", "Piano,JAZZ", title=" a "), "ours"),
        (page("a", id="new", place="8"), "ours"),  # a restored backup
        (page("a", made=None, modified=None), "ours"),
        (page("a", title="Mine"), "changed"),
        (page("a", notes="Read this"), "changed"),
        (page("a", marks=("a pin",)), "changed"),
        (page("a", place="8"), "changed"),
        (page("a", "jazz piano mine", made=9.0), "another"),  # an import over it
        (page("a", id="new", made=LATER), "another"),
        (page("a", modified=LATER), "unclear"),
        (page("a", "jazz", modified=LATER), "unclear"),
        (page("a", public=False), "unclear"),
    ],
)
def test_a_posted_decoy_by_itself(found, kind):
    assert judge(entry_for(DECOY), [found]).kind == kind


def test_an_exact_time_that_has_not_moved_shows_that_nobody_saved_it():
    entry = entry_for(page("a", modified=MADE + 0.25))
    assert judge(entry, [page("a", "renamed", modified=MADE + 0.25)]).kind == "ours"
    assert judge(entry, [page("a", "renamed", modified=MADE + 0.5)]).kind == "unclear"


def test_a_backup_may_have_earlier_tags_and_visibility():
    entry = entry_for(page("a", "renamed", public=False), earlier=((("jazz", "piano"), True),))
    assert judge(entry, [page("a", id="new")]).kind == "ours"
    assert judge(entry, [page("a", modified=LATER)]).kind == "unclear", "they may have changed it back"


@pytest.mark.parametrize(
    ("state", "found", "kind"),
    [
        ("sending", page("a", id="9", made=None), "ours"),
        ("sending", page("a", ""), "ours"),  # a 500 after half of the work
        ("unconfirmed", page("a", "", made=MADE + 86_400), "another"),  # an untagged save of the user's
        ("unconfirmed", page("a", "", public=False), "unclear"),
        ("deleted", page("a", id="9"), "ours"),
        ("deleted", page("a", id="9", made=LATER), "another"),
        ("deleted", page("a", "mine", id="9"), "another"),
        ("withdrawn", page("a", id="9", made=None), "another"),
    ],
)
def test_one_that_may_not_be_on_the_site(state, found, kind):
    assert judge(entry_for(DECOY, state), [found]).kind == kind


def test_of_two_on_a_page_ours_is_the_one_with_our_id():
    copies = [page("a", id="theirs"), page("a", title="Mine now")]
    assert judge(entry_for(DECOY), copies)[:2] == ("changed", copies[1])
    assert judge(entry_for(DECOY), []).kind == "absent"
