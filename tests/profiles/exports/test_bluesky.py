"""Whole exports are tested against the real server, in tests/proxy/sites/bluesky."""

from profiles.exports.bluesky import read_post
from profiles.posts import Post


def test_every_word_link_and_hashtag_of_a_post_is_read():
    link = "https://clinic.example/appointments/oncology"
    record = {
        "text": "Café clinic.example/appointme... #Hope",
        "createdAt": "2024-01-31T00:00:00.000Z",
        "facets": [
            {"index": {"byteStart": 6, "byteEnd": 33}, "features": [{"uri": link}]},
            {"index": {"byteStart": 34, "byteEnd": 39}, "features": [{"tag": "Hope"}]},
        ],
        "tags": ["extra"],
        "labels": {"values": [{"val": "graphic-media"}]},
        "embed": {"record": {"record": {"uri": "at://x"}}, "media": {"images": [{"alt": "A drip"}]}},
    }
    assert read_post("did:plc:a", "3k", record) == Post(
        "https://bsky.app/profile/did:plc:a/post/3k",
        f"Café {link} #Hope\ngraphic-media\nA drip",
        ("Hope", "extra"),
        saved_at=1706659200,
    )


def test_a_links_card_and_a_videos_description_are_read():
    card = {"external": {"uri": "https://a.example/", "title": "Title", "description": "More"}}
    assert read_post("d", "k", {"embed": card}).title == "Title\nMore\nhttps://a.example/"
    assert read_post("d", "k", {"embed": {"video": {}, "alt": "A ward"}}).title == "A ward"


def test_fields_of_the_wrong_type_are_passed_over():
    record = {
        "text": "Hi",
        "facets": [7, {"index": [], "features": {}}],
        "embed": [],
        "tags": "x",
        "labels": 1,
    }
    assert read_post("d", "k", record) == Post("https://bsky.app/profile/d/post/k", "Hi")
