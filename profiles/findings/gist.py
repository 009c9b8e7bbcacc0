"""The one text of a bookmark that the model reads, so that one stored vector serves findings and matters."""

from profiles.findings.addresses import Address
from profiles.meaning.layout import MODEL_ID
from profiles.post_text import LONGEST, without_links
from profiles.posts import Post

VECTOR_VERSION = f"{MODEL_ID}/1"  # raise it with any change to `text_of`, so that bookmarks are read again
LONGEST_TEXT = 300  # characters


def text_of(post: Post) -> str:
    """The title or, for want of one, the wordiest part of the address. It may be empty.

    Tags and notes stay out: audiences see different tags, and notes are not stored.
    """
    title = " ".join(without_links(post.title[:LONGEST]).split())
    if title and title != post.url.strip():
        return title[:LONGEST_TEXT]
    address = Address.of(post.url)
    parts = [address.host.rpartition(".")[0], *([] if address.secret() else address.segments())]
    wordiest = max(map(_plain_words, parts), key=len)
    return " ".join(wordiest)[:LONGEST_TEXT]


def _plain_words(part: str) -> list[str]:
    words = "".join(letter if letter.isalnum() else " " for letter in part).split()
    return [word for word in words if word.isalpha() and word not in ("html", "htm", "php", "aspx", "index")]
