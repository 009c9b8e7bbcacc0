import pytest

from profiles.posts import Post, page_key


def test_a_tag_counts_once_however_it_is_typed():
    post = Post("https://example.org", tags=("Jazz", " jazz", "", " ", "caf\u00e9", "CAFE\u0301"))
    assert post.tag_keys == ("jazz", "caf\u00e9")


def test_only_the_operator_sees_a_private_post():
    private = Post("https://example.org", public=False)
    assert private.visible_to("operator")
    assert not private.visible_to("public")
    assert Post("https://example.org").visible_to("public")


@pytest.mark.parametrize(
    "url",
    [
        "http://example.org/Page?a=1&b=2",
        " HTTPS://WWW.Example.org/Page/?b=2&a=1#top ",
        "https://example.org/Page?utm_source=x&a=1&fbclid=y&b=2",
    ],
)
def test_spellings_of_a_page_share_a_key(url):
    assert page_key(url) == page_key("https://example.org/Page?a=1&b=2")


def test_different_pages_have_different_keys():
    urls = ["https://a.org/x", "https://a.org/y", "https://a.org/x?id=1", "https://b.org/x", "/shaare/abc"]
    assert len(set(map(page_key, urls))) == len(urls)
