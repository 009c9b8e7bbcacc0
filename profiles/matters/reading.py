"""Reads bookmarks for a review where there is no store to keep them, as for an export."""

from collections.abc import Callable, Sequence
from itertools import batched

from profiles.findings.detector import Detector
from profiles.findings.gist import text_of
from profiles.matters.account import Item
from profiles.matters.evidence import Question
from profiles.matters.gists import packed
from profiles.matters.terms import terms_of
from profiles.meaning.layout import Embed
from profiles.posts import Post

_BATCH = 256


def read_items(
    posts: Sequence[Post],
    embed: Embed,
    detector: Detector,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> list[Item]:
    items: list[Item] = []
    for batch in batched(posts, _BATCH):
        for post, vector in zip(batch, embed(list(map(text_of, batch))), strict=True):
            signs = detector.signs(post, vector=vector)
            items.append(Item(post.url, post.public, post.saved_at, packed(vector, terms_of(post)), signs))
        progress(len(items), len(posts))
    return items


def read_question(words: str, embed: Embed) -> Question:
    return Question(words, packed(embed([words])[0], ()))
