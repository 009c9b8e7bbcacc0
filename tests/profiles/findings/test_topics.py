import pytest

from profiles.errors import TagveilError
from profiles.findings.topics import TOPICS, covered, inference, label, topic_named


@pytest.mark.parametrize("text", ["mental-health", "Mental Health", " mental_health "])
def test_a_topic_is_named_however_it_is_typed(text):
    assert topic_named(text) == "mental-health"


def test_an_unknown_topic_names_the_choices():
    with pytest.raises(TagveilError, match=r"'helth'.*health, mental-health.*watch-words"):
        topic_named("helth")


def test_every_topic_is_worded_as_an_inference():
    assert len({label(topic) for topic in TOPICS}) == 16
    assert all(inference(topic).startswith("An onlooker might infer ") for topic in TOPICS)


def test_a_rule_for_health_covers_all_of_it():
    assert covered(["Health"]) == {"health", "mental-health", "addiction", "pregnancy"}
    assert covered(["pregnancy", "job hunt"]) == {"pregnancy", "job-hunt"}
    assert covered(["money", "ALL"]) == set(TOPICS)
    assert covered([]) == set()
