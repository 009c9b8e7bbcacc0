import numpy as np
import pytest

from forgery.lists import DATA, subjects
from forgery.safety import objection, tag_objection
from forgery.supply.screen import Screen, seen_page
from forgery.supply.tagging import HEAD
from profiles.posts import Post
from tests.support.feed_web import articles

URL = "https://news.example.net/a"
TITLE = "Telescope finds new planets round a nearby star"


@pytest.fixture(scope="module")
def screen(meanings):
    return Screen(meanings)


def test_every_subjects_tags_are_harmless():
    assert [tag for each in subjects() for tag in each.tags if tag_objection(tag)] == []


def test_an_item_gets_tags_that_fit_and_not_the_publishers_labels(screen):
    page = screen.read(Post(URL, TITLE, ("Press Release", "Jane Doe", "Recipes")), "space")
    assert "astronomy" in page.post.tags
    assert set(page.post.tags) <= {"astronomy", "space", "science", "telescope", "planets", "star", "article"}
    assert "Science" in page.topics


@pytest.mark.parametrize(
    ("title", "subject", "wrong"),
    [
        ("Thunderbird 115 Supernova is here", "software", "astronomy"),
        ("Talking about pitching with a screenwriter", "movies", "baseball"),
        ("Raspberry Pi's founder on when it will be back in stock", "business", "stock"),
        ("As a tall guy, opening a prepackaged dressing change kit", "fitness", "clothing"),
        ("Tesla Defense: build towers and hold the line", "games", "cars"),
        ("No one sets out to be a smooth jazz musician | The Onion", "music", "onion"),
    ],
)
def test_one_misleading_word_gives_no_tag(screen, title, subject, wrong):
    page = screen.read(Post(URL, title), subject)
    assert isinstance(page, str) or wrong not in page.post.tags


@pytest.mark.parametrize(
    ("title", "subject", "right"),
    [
        ("Seared chipotle tofu with lime", "food", "recipes"),
        ("The Haskell compiler GHC reaches version 9.4", "software", "programming"),
        ("The band's new album is already finished", "art", "music"),
        ("How to make a quick tomato soup", "home", "howto"),
        ("Getting started with the Postgres database", "software", "tutorial"),
    ],
)
def test_a_title_gets_the_everyday_tag_of_its_subject(screen, title, subject, right):
    assert right in screen.read(Post(URL, title), subject).post.tags


def test_a_word_for_a_kind_of_page_is_a_tag_only_where_it_is_true(screen):
    tags = screen.read(Post(URL, f"Video review: {TITLE}, free of dust"), "space").post.tags
    assert {"review", "free", "article"} & set(tags) == {"review"}


def test_a_match_that_could_be_of_several_sports_is_tagged_with_none_of_them(screen):
    page = screen.read(Post(URL, "The team wins the final after a late goal in overtime"), "sports")
    assert "sports" in page.post.tags
    assert not {"hockey", "football", "basketball"} & set(page.post.tags)


def test_the_head_was_fitted_to_these_subjects():
    assert np.load(DATA / HEAD).shape[1] == len(subjects())


@pytest.mark.parametrize(
    "title",
    [
        "New software for people living with Marfan and Ehlers-Danlos",
        "Governor's plan splits the party as the economy slows",
        "We have decided to crowdfund our startup",
        "A new album of hymns for Evensong",
    ],
)
def test_what_the_blocklist_misses_is_refused(screen, title):
    assert objection(Post(URL, title)) is None
    assert screen.read(Post(URL, title)) == "on a doubtful subject"


def test_a_grim_summary_rules_out_a_bland_title(screen):
    assert screen.read(Post(URL, TITLE, notes="Two workers were killed.")) == "on a doubtful subject"


def test_the_users_watch_words_are_kept_off_decoys(screen, meanings):
    assert screen.objection(Post(URL, TITLE)) is None
    assert Screen(meanings, ["telescope"]).objection(Post(URL, TITLE))


@pytest.mark.parametrize(
    ("summary", "quoted"),
    [
        ("Three planets circle the star. More may follow.", "Three planets circle the star."),
        (
            "The survey led by Dr. Ann Lee took 3.5 years. It ends.",
            "The survey led by Dr. Ann Lee took 3.5 years.",
        ),
        ("Three planets circle the star, and the team now […]", ""),
        ("Three planets circle the star and more...", ""),
        ("Survey ends with three new worlds\nThe telescope watched for years.", ""),
        ("Three planets circle the star.\nmore below", "Three planets circle the star."),
        ("I have been watching this star for years.", ""),
        ("The post Planets appeared first on Sky News.", ""),
    ],
)
def test_only_a_whole_sentence_that_anyone_could_quote_is_kept(screen, summary, quoted):
    assert screen.read(Post(URL, TITLE, notes=summary), "space").post.notes == quoted


def test_a_directorys_feed_is_trusted_for_its_own_site_and_the_users_for_any(screen):
    items = [*articles("space"), Post("https://elsewhere.example.org/a?utm_source=rss#top", TITLE)]
    pages, refused = screen.feed_pages(items, "space", "https://example.net/")
    assert (len(pages), refused) == (6, {"on a site that nobody vouches for": 1})
    assert screen.feed_pages(items)[0][-1].post.url == "https://elsewhere.example.org/a"


@pytest.mark.parametrize("subject", ["space", ""])
@pytest.mark.parametrize(
    "host",
    [
        *("feedproxy.google.com", "click.example.net", "feeds.example.net", "bit.ly", "forum.example.org"),
        *("raw.githubusercontent.com", "pagesix.com", "tass.com", "blog.torproject.org"),
    ],
)
def test_a_redirect_or_an_unwelcome_source_is_no_page_however_many_items_have_it(screen, host, subject):
    items = articles("space", host)
    assert screen.feed_pages(items, subject, "https://example.net/")[0] == []
    assert screen.feed_pages(items, "space", f"https://{host}/")[0] == []


@pytest.mark.parametrize("query", ["rss=1", "rss", "src=rss&utm_medium=x", "mod=rss_science"])
def test_what_only_marks_a_link_as_a_feeds_is_dropped(screen, query):
    assert screen.feed_pages([Post(f"{URL}?{query}", TITLE)])[0][0].post.url == URL


def test_a_page_in_a_language_without_a_blocklist_is_refused(screen):
    title = "Il telescopio scopre dei nuovi pianeti intorno a una stella vicina"
    assert screen.read(Post(URL, title), "space") == "in a language that Tagveil cannot check"


def test_a_strangers_notes_and_personal_tags_are_dropped():
    page = seen_page(Post(URL, TITLE, ("Space", "via:someone", "toread", "janedoe"), "My cousin works here"))
    assert (page.post.tags, page.post.notes) == (("space",), "")


@pytest.mark.parametrize(
    "fields", [{"public": False}, {"tags": ("space", "weapons")}, {"tags": ("space", "rosacea")}]
)
def test_a_strangers_private_or_touchy_bookmark_is_no_page(fields):
    assert seen_page(Post(URL, TITLE, **{"tags": ("space",), **fields})) is None
