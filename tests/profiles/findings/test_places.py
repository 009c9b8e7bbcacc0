import pytest

from profiles.findings.ranking import NOTHING_DISMISSED, Dismissed, rank, topics_of
from profiles.posts import Post

ERRANDS = (
    "Hebden Bridge library: opening hours",
    "Bus times from Hebden Bridge",
    "Hebden Bridge in pictures",
)


def places(detector, titles, dismissed=NOTHING_DISMISSED, host="site{}.org"):
    posts = [Post(f"https://{host.format(at)}/{at}", title) for at, title in enumerate(titles)]
    findings = rank([(post, detector.signs_in_words(post)) for post in posts], dismissed, 0)
    return [finding for finding in findings if finding.topic == "place"]


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("hebden bridge", ERRANDS),
        ("annecy", ("Mairie d'Annecy", "Les horaires de la piscine à Annecy", "Sortir à Annecy")),
        ("tubingen", ("Stadtbibliothek Tübingen", "Wetter in Tübingen", "Neues aus Tübingen")),
        ("girona", ("Ayuntamiento de Girona", "Pisos en Girona", "Qué hacer en Girona")),
    ],
)
def test_a_small_place_that_recurs_is_found(detector, name, titles):
    (finding,) = places(detector, titles)
    assert (finding.subjects, len(finding.bookmarks)) == ((name,), 3)


@pytest.mark.parametrize(
    "titles",
    [
        ERRANDS[:2],
        [title.replace("Hebden Bridge", "London") for title in ERRANDS],
        ("The battle of Hastings", "Hastings, 1066", "After Hastings"),
        ("Annecy, a Python library", "The Annecy library for Rust", "Annecy: a CSS library"),
    ],
)
def test_a_rare_large_or_merely_mentioned_place_is_not(detector, titles):
    assert places(detector, titles) == []


def test_one_site_or_a_dismissed_name_makes_no_place(detector):
    assert places(detector, ERRANDS, host="one.org") == []
    assert places(detector, ERRANDS, Dismissed(words={"Hebden Bridge"})) == []


def test_a_new_bookmark_is_a_finding_only_where_its_place_recurs(detector):
    post = Post("https://example.org/", "Walks", ("hebden-bridge",))
    signs = detector.signs_in_words(post)
    assert topics_of(post, signs, NOTHING_DISMISSED) == {}
    assert list(topics_of(post, signs, NOTHING_DISMISSED, places(detector, ERRANDS))) == ["place"]


def test_a_place_is_read_in_a_host_name_that_runs_words_together(detector):
    hosts = ("ilkleycinema.example", "ilkley-library.example", "poolilkley.example")
    posts = [Post(f"https://www.{host}/", "Welcome") for host in hosts]
    (finding,) = rank([(post, detector.signs_in_words(post)) for post in posts], NOTHING_DISMISSED, 0)
    assert (finding.topic, finding.subjects) == ("place", ("ilkley",))
