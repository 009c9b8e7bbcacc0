import json

import pytest

from profiles.exports import read_export
from tests.support.export_files import save
from tests.support.tool_exports import FOLLOWERS, PUBLIC


def read(tmp_path, to=(PUBLIC,), cc=(), **note):
    activity = {"type": "Create", "to": to, "cc": cc, "object": {"url": "https://s.example/@me/1", **note}}
    [post] = read_export(save(tmp_path, json.dumps({"orderedItems": [activity]}))).posts
    return post


def test_every_word_and_link_of_a_post_is_read(tmp_path):
    content = (
        '<p>Ask <span><a href="https://s.example/@bo" class="mention">@<span>bo</span></a></span> &amp; see<br />'
        '<a href="https://a.example/?x=1&amp;y=2"><span class="invisible">https://</span>a.example/?x=1&amp;y=2</a></p>'
        '<p><a href="https://b.example/scan">this</a> <a href="https://s.example/tags/a">#<span>a</span></a></p>'
    )
    post = read(
        tmp_path, summary="Health", content=content, attachment=[{"name": "A drip"}], oneOf=[{"name": "Yes"}]
    )
    assert post.title.splitlines() == [
        *("Health", "Ask @bo & see", "https://a.example/?x=1&y=2", "this #a", "A drip", "Yes"),
        "https://b.example/scan",
    ]


@pytest.mark.parametrize(
    ("to", "cc", "expected"),
    [
        ([PUBLIC], [FOLLOWERS], (True, "Hi", "")),
        (PUBLIC, [], (True, "Hi", "")),
        ([FOLLOWERS], [PUBLIC], (True, "Hi", "")),
        ([FOLLOWERS], [], (False, "Hi", "")),
        (["https://s.example/users/bo"], [], (False, "", "Hi")),
    ],
)
def test_visibility_and_that_a_direct_message_goes_where_no_words_are_stored(tmp_path, to, cc, expected):
    post = read(tmp_path, to, cc, content="<p>Hi</p>")
    assert (post.public, post.title, post.notes) == expected
