import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from profiles.findings.addresses import Address, without_secret
from profiles.posts import Post
from tests.support.helpers import shared_data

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
        (f"https://files.example.org/s/{SECRET[:15]}", "private document"),
        (f"https://example.org/shared/album/{SECRET}", "private document"),
        (f"https://example.org/?1#{SECRET}X{SECRET}", "private document"),
        (f"webcal://example.org/2/{SECRET}", "private feed"),
        (f"https://example.org/en/invitations/{SECRET}", "a token"),
        (f"https://example.org/booking?ref={SECRET}", "an order"),
        (f"https://example.org/news?email={SECRET}%40example.org", "e-mail address"),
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
        "https://medium.com/@someone/a-story",
        "https://example.org/project/commit/0a1b2c3d4e5f60718293a4b5c6d7e8f90a1b2c3d",
        "https://example.org/how-to-reset-a-password-in-django-0a1b2c3d4e5f",
        "https://example.org/feeds/InternationalNews2024",
        "https://example.org/s/internationally",
        "https://www.youtube.com/feeds/videos.xml?channel_id=UCpbLMvl-azzO5gMEMCkvlYA",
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


def test_secrets_are_known_by_their_shape_on_any_host():
    with shared_data("exports/more/addresses.csv").open(encoding="utf-8") as file:
        expected = {row["url"]: row["secret"] != "-" for row in csv.DictReader(file)}
    assert {url: bool(Address.of(url).secret()) for url in expected} == expected
