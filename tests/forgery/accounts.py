"""Builds accounts, and lets a controller pay what they owe."""

import random

from forgery.account import Account, Policy, Rest
from forgery.plan import Draft
from profiles.population import bundled_profile
from profiles.posts import Post, page_key
from profiles.user import count_categories, count_tags

POPULATION = bundled_profile("delicious")
POLICY = Policy(0.2, "operator")
SPORTS = ["cycling", "tennis", "football", "marathon", "golf", "cricket", "rugby"]


def posts(tag_sets, **fields):
    return [
        Post(f"https://example.org/{number}", "A page that I want to keep", tuple(tags), **fields)
        for number, tags in enumerate(tag_sets)
    ]


def sporty(count=40, size=3, extra=(), **fields):
    rng = random.Random(0)
    return posts(([*rng.sample(SPORTS, size), *extra] for _ in range(count)), **fields)


def account(categorise, real, decoys=(), audience="operator", taken=(), **fields):
    counts = (count_categories(count_tags(own, audience), categorise) for own in (real, decoys))
    keys = {page_key(post.url) for post in (*real, *decoys)} | set(taken)
    return Account(*counts, POPULATION, real, decoys, keys, **fields)


def pay(controller, categorise, real, policy=POLICY, taken=(), draft=None):
    """The decoys that go out before the controller rests, and why it does."""
    draft, decoys = draft or Draft(), []
    while True:
        answer = controller.next_decoy(
            account(categorise, real, decoys, policy.audience, taken), policy, draft
        )
        if isinstance(answer, Rest):
            return decoys, answer
        decoys.append(answer.post)
