import pytest

from forgery.account import Page
from forgery.compose import pool as pool_module
from forgery.compose.pool import Pool
from profiles.posts import Post


def seen(name, tags=("space", "astronomy"), source="seen", title="A probe", **fields):
    return Page(Post(f"https://www.nasa.gov/{name}", title, tags, **fields), source)


@pytest.fixture(scope="module")
def pool(categorise, meanings):
    offered = [
        seen("plain", ("Space", "Deep-Sky", "via:someone"), notes="My cousin works here"),
        seen("plain/"),
        seen("private", public=False),
        seen("blocked", ("space", "weapons")),
        seen("unlisted", ("space", "rosacea", "health_problems")),
        seen("untagged", ()),
        Page(Post("https://example.org/", "Elsewhere", ("space",)), "seen"),
        seen("story", ("Press Release",), "feed", "Telescope finds new planets", notes="A summary."),
    ]
    return Pool(offered, categorise, meanings)


def test_only_safe_public_pages_are_kept_once_each(pool):
    kept = [
        (page.post.url.rpartition("/")[2], page.source) for page in pool.pages if page.source != "starter"
    ]
    assert kept == [("plain", "seen"), ("story", "feed")]


def test_a_strangers_notes_and_odd_tags_are_dropped(pool):
    assert (pool.pages[0].post.tags, pool.pages[0].post.notes) == (("space", "deep_sky"), "")


def test_a_feed_item_gets_everyday_tags_and_keeps_its_summary(pool):
    story = pool.pages[1].post
    assert "astronomy" in story.tags
    assert "press_release" not in story.tags
    assert story.notes == "A summary."


def test_words_fit_the_pages_that_they_are_about(pool):
    own, near, far = pool.vocabulary.fits(["space", "astronomy", "baking"])[0]
    assert own == float("inf")
    assert near > 0.42 > far


def test_passing_traffic_is_capped(categorise, meanings, monkeypatch):
    monkeypatch.setattr(pool_module, "MOST_SEEN", 3)
    pages = Pool([seen(f"page{number}") for number in range(5)], categorise, meanings).pages
    assert sum(page.source == "seen" for page in pages) == 3
