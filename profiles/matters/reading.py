"""Has the model read bookmarks for a review."""

from collections.abc import Callable, Sequence
from itertools import batched

from profiles.findings.detector import Detector
from profiles.findings.gist import LONGEST_TEXT, text_of
from profiles.findings.meaning import sensitivity
from profiles.matters.account import Item, unit
from profiles.matters.evidence import Question
from profiles.matters.gists import packed
from profiles.matters.terms import terms_of
from profiles.meaning.layout import Embed, Vectors
from profiles.post_text import pieces
from profiles.posts import Post

_BATCH = 256
_CHATTY = 3  # sentences


def vectors_of(posts: Sequence[Post], embed: Embed) -> Vectors:
    """One telling sentence would drown in a chatty post, so the most sensitive one counts as much as the whole."""
    vectors = embed(list(map(text_of, posts))).copy()
    for row, post in enumerate(posts):
        sentences = pieces(post.title, LONGEST_TEXT)
        if len(sentences) >= _CHATTY:
            each = embed(sentences)
            vectors[row] = unit(vectors[row] + each[sensitivity(each).argmax()])
    return vectors


def read_items(
    posts: Sequence[Post],
    embed: Embed,
    detector: Detector,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> list[Item]:
    """For where there is no store to keep them, as with an export."""
    items: list[Item] = []
    for batch in batched(posts, _BATCH):
        for post, vector in zip(batch, vectors_of(batch, embed), strict=True):
            signs = detector.signs(post, vector=vector)
            items.append(Item(post.url, post.public, post.saved_at, packed(vector, terms_of(post)), signs))
        progress(len(items), len(posts))
    return items


def read_question(words: str, embed: Embed) -> Question:
    return Question(words, packed(embed([words])[0], ()))
