import pytest

from profiles.spelling import singulars, unglue, words_of


@pytest.mark.parametrize(
    ("tag", "words"),
    [
        ("#Café_Culture", ["cafe", "culture"]),
        ("women's/health", ["womens", "health"]),
        ("learn_C++", ["learn", "c++"]),
        ("music#", ["music"]),
        ("Smørrebrød", ["smorrebrod"]),
        ("photo\u00adgraphy", ["photography"]),
        ("がん 한국어", ["がん", "한국어"]),
        ("?!", []),
    ],
)
def test_words_of(tag, words):
    assert words_of(tag) == words


def test_singulars():
    assert "pastry" in singulars("pastries")
    assert "sketch" in singulars("sketches")
    assert singulars("chess") == singulars("news") == []


def test_unglue_takes_the_cheapest_split_or_none():
    costs = {"pen": 1, "island": 1, "is": 1, "land": 1}
    assert unglue("islandpen", costs) == ["island", "pen"]
    assert unglue("islander", costs) == ["islander"]
