import gzip
import hashlib
import json
import re
from dataclasses import replace
from urllib.parse import unquote

import pytest

from forgery.lists import category_of
from forgery.supply.directory import Feed, Listing, listings, own_feeds
from profiles.categories import CATEGORIES
from profiles.errors import TagveilError
from tests.support.helpers import shared_data


def read(listing, data):
    return replace(listing, sha256=hashlib.sha256(data).hexdigest()).feeds(data)


def test_every_file_is_pinned_and_every_subject_is_known():
    for listing in listings():
        assert re.match(r"https://[^ ]+/[0-9a-f]{40}/", listing.url)
        with pytest.raises(TagveilError, match="checksum"):
            listing.feeds(b"{}")
        assert all(
            map(
                category_of,
                [listing.subject] if isinstance(listing.subject, str) else listing.subject.values(),
            )
        )


def test_our_own_feeds_cover_every_category():
    assert {category_of(feed.subject) for feed in own_feeds()} == set(CATEGORIES)
    assert all(feed.url.startswith("https://") for feed in own_feeds())


def test_opml_need_not_be_well_formed():
    data = b'<opml><outline text="A & B" xmlUrl="https://a.org/?a=1&amp;b=2"/><outline'
    assert read(Listing("", "", "art"), data) == [Feed("https://a.org/?a=1&b=2", "art")]


def test_only_the_named_sections_are_taken():
    sections = {
        name: {"source_language": "fr", "feeds": [f"https://{name}.org/", ""]} for name in ("music", "war")
    }
    assert read(Listing("", "", {"music": "music"}), json.dumps(sections).encode()) == [
        Feed("https://music.org/", "music", "fr")
    ]


def test_the_real_directories_give_over_a_thousand_feeds():
    sections = {}
    for line in (
        gzip.decompress(shared_data("pages/kagi_news_feeds.tsv.gz").read_bytes()).decode().splitlines()
    ):
        name, _, language, url = line.split("\t")
        sections.setdefault(name, {"source_language": language, "feeds": []})["feeds"].append(url)
    kagi, *plenary = listings()
    feeds = read(kagi, json.dumps(sections).encode())
    for listing in plenary:
        feeds += read(
            listing, shared_data("feeds/opml/" + unquote(listing.url.rpartition("/")[2])).read_bytes()
        )
    assert len({feed.url for feed in feeds if feed.language == "en"}) > 1000
