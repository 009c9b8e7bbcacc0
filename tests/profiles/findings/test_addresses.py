import pytest
from hypothesis import given
from hypothesis import strategies as st

from profiles.findings.addresses import Address, without_secret
from profiles.posts import Post

SECRET = "s3cr3tT0ken99abc"


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        (f"https://me:{SECRET}@example.org/", "a login"),
        (f"ftp://me:{SECRET}@example.org/", "a login"),
        (f"https://example.org/in?user=me&password={SECRET}", "a password"),
        (f"https://example.org/feed?api_key={SECRET}", "a token"),
        (f"https://example.org/cb#access_token={SECRET}", "a token"),
        (f"https://example.org/a;jsessionid={SECRET}", "a token"),
        (f"https://b.s3.amazonaws.com/a?X-Amz-Expires=60&X-Amz-Signature={SECRET}", "a token"),
        (f"https://hooks.slack.com/services/T0/B0/{SECRET}", "a token"),
        (f"https://example.org/reset-password/{SECRET}", "a token"),
        (f"https://docs.google.com/document/d/{SECRET}/edit", "private document"),
        (f"https://www.dropbox.com/s/{SECRET}/tax.pdf", "private document"),
        (f"http://192.168.1.20:8123/{SECRET}", "home or office"),
        (f"http://[fd00::1]/{SECRET}", "home or office"),
        (f"https://NAS.local/{SECRET}", "home or office"),
        (f"http://printer/{SECRET}", "home or office"),
    ],
)
def test_a_secret_is_named_and_never_repeated(detector, url, kind):
    signs = detector.signs_in_words(Post(url, url))
    assert [(sign.topic, kind in sign.why) for sign in signs] == [("secrets", True)]
    assert SECRET.lower() not in (repr(signs) + without_secret(url)).lower()


@pytest.mark.parametrize(
    "url",
    [
        "https://example.org/docs/token?key=value&auth=false",
        "https://medium.com/@someone/a-story?email=a@b.org",
        f"https://example.org/?utm_token={SECRET}&pageToken={SECRET}",
        f"https://books.google.com/books?id=1&sig={SECRET}",
        f"https://docs.google.com/document/d/{SECRET}/pub",
        "http://localhost:8000/",
        "http://127.0.0.1:8000/",
        "http://8.8.8.8/",
        "http://nas.local/shaare/WDWyig",
        "chrome://settings",
        "javascript:go('?token=abcd1234efgh')",
    ],
)
def test_ordinary_addresses_hold_none(url):
    assert without_secret(url) == url


@given(st.sampled_from(["", "http://", "http://[", "https://a@"]), st.text())
def test_any_text_can_be_read_as_an_address(start, rest):
    address = Address.of(start + rest)
    assert all(isinstance(part, str) for part in address.segments())
    assert (without_secret(start + rest) == start + rest) or address.secret()
