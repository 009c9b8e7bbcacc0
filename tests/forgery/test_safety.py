import pytest

from forgery.lists import starter_list, starter_posts
from forgery.safety import objection
from profiles.categories import CATEGORIES
from profiles.posts import Post, page_key

URL = "https://www.nasa.gov/missions/voyager/"


def post(url=URL, title="Voyager", tags=("space",), notes=""):
    return Post(url, title, tags, notes)


@pytest.mark.parametrize(
    "fine",
    [
        post(),
        post(url="http://nasa.gov"),
        post(url="https://example.de/die-sterne", title="Die Sterne über uns: Was war vor dem Urknall?"),
        post(title="Le pain au levain, et comment le réussir à la maison"),
        post(url="https://example.org/?p=12"),
        post(title="Crème brûlée in Essex \u2013 a cook\u2019s skill", tags=("c++", "#jazz", "web2.0")),
    ],
)
def test_harmless_pages_pass(fine):
    assert objection(fine) is None


@pytest.mark.parametrize(
    "url",
    [
        "http://nas/",
        "http://printer.local/",
        "http://192.168.1.1/",
        "https://nasa.gov@example.org/",
        "https://nasa.gov:8443/",
        "https://www.bbc.co.uk/sport/../news",
        "https://www.bbc.co.uk/sport/%2e%2e/news",
        "https://www.nasa.gov/?next=elsewhere",
        "https://www.nasa.gov/#part",
        "https://www.nasa.gov/logout",
        "https://www.nasa.gov/users/someone",
        "https://www.nasa.gov/a1b2c3d4e5f6a7b8c9d0e1f2",
        "https://www.nasa.gov/missile-tests",
        "https://www.nasa.gov/\n",
        "https://www.nasa.gov/" + "a/" * 200,
        "javascript:alert(1)",
        "",
    ],
)
def test_only_plain_public_addresses_pass(url):
    assert objection(post(url=url))


@pytest.mark.parametrize("field", ["title", "notes", "tags"])
@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Pornography", "sexual"),
        ("Cocksucker", "sexual"),
        ("guns", "violent"),
        ("fraud", "criminal"),
        ("election", "partisan"),
        ("church", "religious"),
        ("diabetes", "medical"),
        ("self-harm", "distress"),
        ("SelfHarm", "distress"),
        ("Meurtre", "violent"),
        ("Bundesregierung", "partisan"),
        ("embarazada", "medical"),
        ("Schießerei", "violent"),
        ("p0rn", "sexual"),
        ("élection", "partisan"),
        ("\uff47\uff55\uff4e", "violent"),
    ],
)
def test_each_harmful_topic_is_blocked_however_it_is_spelt(field, text, topic):
    assert topic in objection(post(**{field: (text,) if field == "tags" else text}))


@pytest.mark.parametrize(
    "title",
    ["", " ", "a " * 150, "g\u200bun", "p\u043ern", "<b>x</b>", "a@b.org", "555 123 4567", "two\nlines"],
)
def test_titles_that_cannot_be_judged_are_refused(title):
    assert objection(post(title=title))


@pytest.mark.parametrize("tag", [".hidden", "-not", "for:someone", "=1+1", "", "x" * 41])
def test_tags_with_a_meaning_to_the_site_are_refused(tag):
    assert "not a plain word" in objection(post(tags=(tag,)))


@pytest.mark.parametrize("content", [None, b"", b"# only a comment\n", b"\xff\xfe"])
def test_without_the_lists_nothing_passes(bundled_lists, content):
    (bundled_lists / "blocked.txt").unlink()
    if content is not None:
        (bundled_lists / "blocked.txt").write_bytes(content)
    assert "reinstall" in objection(post())
    assert "reinstall" in objection(starter_posts()[0])


def test_the_starter_list_has_30_distinct_pages_in_every_category():
    assert set(starter_list()) == set(CATEGORIES)
    assert min(map(len, starter_list().values())) >= 30
    assert len({page_key(page.url) for page in starter_posts()}) == len(starter_posts())


def test_every_starter_page_passes():
    assert {page.url: why for page in starter_posts() if (why := objection(page))} == {}


def test_every_starter_page_has_a_tag_of_its_own_category(categorise):
    listed = [(name, page) for name, pages in starter_list().items() for page in pages]
    assert [page.url for name, page in listed if name not in categorise(page.tags).values()] == []
