"""What the demo's invented user saves."""

import random
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

_EVERYDAY = 80
_INTERESTS = {  # tags, by how often they come up
    ("cycling", "running", "marathon", "triathlon", "swimming", "football"): 3,
    ("recipes", "baking", "cooking", "bread", "gardening"): 2,
    ("linux", "python", "programming", "software", "css"): 3,
    ("jazz", "photography", "design", "music"): 2,
}
MATTER = "my diabetes"
# The invented user knows that these give it away. The last three never name it.
CLUES = {
    "Newly diagnosed with type 1 diabetes": "diabetes health",
    "Choosing an insulin pump": "diabetes insulin",
    "Training for a marathon with diabetes": "running diabetes",
    "Diabetes: what your blood sugar readings mean": "diabetes",
    "Changing a Dexcom sensor without the sting": "howto",
    "Counting the carbs in a sourdough loaf": "baking bread",
    "Keeping Lantus pens cool on a long ride": "cycling",
}
_REVEALING = CLUES | {
    "How to write a resignation letter": "career",
    "Job interview questions, and how to answer them": "career interview",
    "A cover letter that gets read": "jobsearch",
    "Salary negotiation after a job offer": "career jobsearch",
    "Getting out of credit card debt": "debt",
    "What to say to a debt collector": "debt",
}


def _link(title: str, tags: Sequence[str], number: int) -> dict[str, Any]:
    url = f"https://example.org/{tags[0]}/{number}"
    return {"url": url, "title": title, "description": "", "tags": tags, "private": False}


def history() -> Iterator[dict[str, Any]]:
    rng, now = random.Random(1), datetime.now(UTC)
    saves = [(title, tags.split()) for title, tags in _REVEALING.items()]
    for interest in rng.choices(list(_INTERESTS), list(_INTERESTS.values()), k=_EVERYDAY):
        tags = rng.sample(interest, rng.randint(2, 4))
        saves.append((f"Notes on {' and '.join(tags[:2])}", tags))
    rng.shuffle(saves)
    for number, (title, tags) in enumerate(saves):
        age = timedelta(hours=9 * (len(saves) - number), minutes=rng.randint(0, 200))
        yield _link(title, tags, number) | {"created": (now - age).isoformat()}


def one_more() -> dict[str, Any]:
    return _link("Travelling with insulin", ["diabetes", "travel"], _EVERYDAY + len(_REVEALING))
