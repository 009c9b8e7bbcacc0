"""The one rule for whether a new bookmark must be private, however it reached the site."""

from collections.abc import Iterable
from dataclasses import dataclass

from profiles.findings.topics import Topic, covered
from profiles.posts import Post, tag_key
from proxy.config.settings import SiteSettings


@dataclass(frozen=True, slots=True)
class Grounds:
    """Why a bookmark must be private. It is false if there are none."""

    topics: frozenset[Topic] = frozenset()  # of keep_private
    matters: frozenset[int] = frozenset()  # that are hidden on the site
    unlisted: bool = False  # it has no tag of only_public

    def __bool__(self) -> bool:
        return bool(self.topics or self.matters or self.unlisted)

    def __sub__(self, earlier: "Grounds") -> "Grounds":
        """What an edit has added."""
        unlisted = self.unlisted and not earlier.unlisted
        return Grounds(self.topics - earlier.topics, self.matters - earlier.matters, unlisted)


def grounds(
    site: SiteSettings, post: Post, topics: Iterable[Topic] = (), close_to: Iterable[int] = ()
) -> Grounds:
    """`topics` are those that it is a finding under, and `close_to` the hidden matters that it is close to."""
    unlisted = site.only_public is not None and _bare(site.only_public).isdisjoint(_bare(post.tags))
    kept = covered(site.keep_private).intersection(topics)
    return Grounds(kept, frozenset(close_to), unlisted)


def _bare(tags: Iterable[str]) -> set[str]:
    return {tag_key(tag).removeprefix("#") for tag in tags}
