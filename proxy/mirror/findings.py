"""The findings of an account, from the signs in the store and what the user has dismissed."""

from dataclasses import asdict
from typing import NamedTuple

from profiles.findings.ranking import Dismissed, Finding, rank, topics_of
from profiles.findings.topics import Topic
from profiles.posts import Audience, Post
from proxy.store import records, signs
from proxy.store.database import Transaction


class Arrival(NamedTuple):
    post: Post
    topics: dict[Topic, str]  # that it is a finding under, each with why
    gist: bytes | None


def dismissed(tx: Transaction) -> Dismissed:
    return Dismissed(
        **{name: frozenset(each) for name, each in (records.fact(tx, "dismissed") or {}).items()}
    )


def dismiss(tx: Transaction, these: Dismissed, *, undo: bool = False) -> None:
    change = frozenset.difference if undo else frozenset.union
    now = {name: sorted(change(old, getattr(these, name))) for name, old in asdict(dismissed(tx)).items()}
    records.set_fact(tx, "dismissed", now)
    signs.note_change(tx)


def ranked(tx: Transaction, audience: Audience) -> list[Finding]:
    return rank(signs.seen_by(tx, audience), dismissed(tx), tx.now)


def take_arrivals(tx: Transaction) -> list[Arrival]:
    """The new public bookmarks that have been read. Each is given once."""
    arrived, ignored = signs.take_arrivals(tx), dismissed(tx)
    names_place = any(sign.topic == "place" for _, found, _ in arrived for sign in found)
    present = ranked(tx, "public") if names_place else []  # a place counts only if it recurs
    return [Arrival(post, topics_of(post, found, ignored, present), gist) for post, found, gist in arrived]
