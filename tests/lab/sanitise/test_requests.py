import pytest

from lab.sanitise.requests import parse_combination
from profiles.errors import TagveilError

KNOWN = {"c", "c++", "java", "free jazz", "google+", "a", "b", "a+b", "x+y", "z", "x", "y+z"}


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("Java+C", ("c", "java")),
        (" free jazz + java", ("free jazz", "java")),
        ("c+++java", ("c++", "java")),
        ("google++c++", ("c++", "google+")),
        ("java+java", ("java",)),
        ("a+b", ("a", "b")),
        ("x+y + z", ("x+y", "z")),
    ],
)
def test_the_exports_tags_settle_the_reading(text, tags):
    assert parse_combination(text, KNOWN) == tags


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("c+jaba", "'jaba'. Did you mean 'java'"),
        ("java+", "empty tag"),
        ("", "empty tag"),
        ("x+y+z", "could mean"),
    ],
)
def test_a_request_that_would_hide_the_wrong_thing_is_refused(text, cause):
    with pytest.raises(TagveilError, match=cause):
        parse_combination(text, KNOWN)
