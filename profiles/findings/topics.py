"""The sensitive topics, and what an onlooker might make of each."""

import re
from collections.abc import Iterable
from typing import Literal, get_args

from profiles.errors import TagveilError

type Topic = Literal[
    "health",
    "mental-health",
    "addiction",
    "pregnancy",
    "sexuality",
    "religion",
    "politics",
    "ethnicity",
    "money",
    "job-hunt",
    "legal",
    "abuse",
    "place",
    "people",
    "secrets",
    "watch-words",
]

TOPICS: tuple[Topic, ...] = get_args(Topic.__value__)
HEALTH: tuple[Topic, ...] = ("health", "mental-health", "addiction", "pregnancy")
ALL = "all"

_WORDING: dict[Topic, tuple[str, str]] = {
    "health": ("Health", "that you, or someone close to you, have a medical condition"),
    "mental-health": ("Mental health", "something about your mental health, or that of someone close to you"),
    "addiction": ("Addiction", "that you use drugs, drink or gamble, or are trying to stop"),
    "pregnancy": ("Pregnancy", "that you are expecting a child, or trying to have or not to have one"),
    "sexuality": ("Sexuality", "your sexual orientation, gender identity or sex life"),
    "religion": ("Religion", "what you believe, or do not believe"),
    "politics": ("Politics", "your political views, or that you belong to a party or a union"),
    "ethnicity": ("Ethnicity", "your ethnic origin, or your views on race"),
    "money": ("Money", "how you stand for money"),
    "job-hunt": ("Job hunting", "that you are looking for another job"),
    "legal": ("Legal matters", "that you face a legal problem, such as a divorce, a charge or a visa case"),
    "abuse": ("Abuse", "that you, or someone close to you, have suffered abuse or violence at home"),
    "place": ("Place", "where you live, work or often go"),
    "people": ("People", "whom you know"),
    "secrets": ("Secrets in addresses", "how to reach an account, a document or a machine of yours"),
    "watch-words": ("Watch-words", "something that you asked Tagveil to watch for"),
}


def topic_named(text: str) -> Topic:
    """The topic that the user means, whatever the case and however its words are joined."""
    letters = re.sub(r"[\s_-]", "", text.lower())
    for topic in TOPICS:
        if topic.replace("-", "") == letters:
            return topic
    raise TagveilError(f"There is no topic {text[:60]!r}. Choose from {', '.join(TOPICS)}.")


def covered(names: Iterable[str]) -> frozenset[Topic]:
    """The topics that a rule such as `keep_private` guards. Whoever says "health" means all of it."""
    topics: set[Topic] = set()
    for name in names:
        if name.strip().lower() == ALL:
            topics.update(TOPICS)
        else:
            topic = topic_named(name)
            topics.update(HEALTH if topic == "health" else [topic])
    return frozenset(topics)


def label(topic: Topic) -> str:
    return _WORDING[topic][0]


def inference(topic: Topic) -> str:
    return f"An onlooker might infer {_WORDING[topic][1]}."
