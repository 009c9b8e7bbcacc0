from dataclasses import replace

import pytest

from profiles.matters.closeness import is_close
from profiles.matters.reading import read_question
from profiles.posts import Post
from tests.support.matters import ASTHMA, ORDINARY, YORK, clue_urls


def asked(words, embed):
    answers = dict.fromkeys((post.url for post in ORDINARY[:6]), False) | dict.fromkeys(
        clue_urls(words), True
    )
    return replace(read_question(words, embed), answers=answers)


@pytest.mark.parametrize(
    ("title", "matter"),
    [
        ("What triggers your asthma?", ASTHMA),
        ("Wheezing and short of breath after exercise", ASTHMA),
        ("Inhalator richtig anwenden bei Asthma", ASTHMA),
        ("Swimming pools in York: opening hours", YORK),
        ("How to use your oven with a pizza stone", None),
        ("Living with a border collie", None),
        ("Live coding music in Haskell", None),
        ("How to file for bankruptcy", None),
    ],
)
def test_a_save_is_close_only_to_its_own_matter(items, read, embed, title, matter):
    [new] = read(Post("https://new.example/page", title))
    close = [words for words in (ASTHMA, YORK) if is_close(new, asked(words, embed), items)]
    assert close == ([matter] if matter else [])


def test_the_owners_answer_stands(items, read, embed):
    [new] = read(Post(ORDINARY[0].url, "Asthma and cold weather"))
    assert not is_close(new, asked(ASTHMA, embed), items)
