import pytest

from profiles.findings.ranking import NOTHING_DISMISSED, Dismissed, rank, topics_of
from profiles.findings.signs import Sign
from profiles.posts import Post

DAY = 86_400
NOW = 1000 * DAY


def row(number, topic, word, *more, strength=0.9, age=500):
    post = Post(f"https://example.org/{number}", saved_at=NOW - age * DAY)
    return post, [Sign(topic, strength, f"has {word}", word), *more]


def order(rows, dismissed=NOTHING_DISMISSED):
    return [finding.topic for finding in rank(rows, dismissed, NOW)]


def test_one_narrow_subject_outranks_as_many_scattered_ones():
    scattered = [row(at, "health", word) for at, word in enumerate(("flu", "gout", "acne"))]
    narrow = [row(at + 10, "legal", "divorce") for at in range(3)]
    first, second = rank(scattered + narrow, NOTHING_DISMISSED, NOW)
    assert (first.topic, first.pattern, second.pattern) == ("legal", "What recurs: “divorce”.", "")


def test_a_recent_run_outranks_an_old_one():
    old = [row(at, "health", "flu") for at in range(3)]
    recent = [row(at + 10, "job-hunt", "resume", age=5) for at in range(3)]
    first, _ = rank(old + recent, NOTHING_DISMISSED, NOW)
    assert first.topic == "job-hunt"
    assert first.pattern.endswith("3 were saved in the last 90 days.")


def test_a_few_on_a_diagnosis_outrank_more_news():
    news = [row(at, "politics", f"name {at}") for at in range(12)]
    assert order([*news, row(20, "health", "hiv"), row(21, "health", "hiv")]) == ["health", "politics"]


def test_within_a_topic_the_recurring_subject_comes_first():
    rows = [row(0, "health", "flu"), row(1, "health", "hiv"), row(2, "health", "hiv")]
    (finding,) = rank(rows, NOTHING_DISMISSED, NOW)
    assert [each.word for each in finding.bookmarks] == ["hiv", "hiv", "flu"]


def test_weak_signs_count_only_together_and_within_a_topic():
    support = Sign("health", 0.35, "reads so")
    assert order([row(0, "health", "pain", strength=0.25)]) == []
    assert order([row(0, "money", "rent", support, strength=0.25)]) == []
    post, signs = row(0, "health", "pain", support, strength=0.25)
    assert topics_of(post, signs, NOTHING_DISMISSED) == {"health": "has pain, and reads so"}


@pytest.mark.parametrize(
    "dismissed",
    [
        Dismissed(urls={"https://example.org/0"}),
        Dismissed(words={"Heart-Attack"}),
        Dismissed(topics={"health"}),
    ],
)
def test_a_dismissal_covers_what_it_names_and_no_more(dismissed):
    post, signs = row(0, "health", "heart attack", Sign("health", 0.55, "reads so"))
    assert order([(post, signs), row(1, "legal", "divorce")], dismissed) == ["legal"]
    assert topics_of(post, signs, dismissed) == {}


def test_another_word_outlives_a_dismissed_one():
    post, signs = row(0, "health", "flu", Sign("health", 0.9, "has hiv", "hiv"))
    assert topics_of(post, signs, Dismissed(words={"flu"})) == {"health": "has hiv"}


def test_a_source_on_hundreds_of_bookmarks_is_an_app_and_no_person():
    by_app = [row(at, "people", "via:quux") for at in range(200)]
    (finding,) = rank([*by_app, row(200, "people", "via:alice")], NOTHING_DISMISSED, NOW)
    assert [each.word for each in finding.bookmarks] == ["via:alice"]
    assert order(by_app) == []
    assert order([row(at, "people", "for:alice") for at in range(200)]) == ["people"]
