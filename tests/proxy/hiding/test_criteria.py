from datetime import datetime

import pytest

from profiles.errors import TagveilError
from profiles.posts import Post
from proxy.hiding.criteria import Chooser, Criteria


def day(*parts):
    return datetime(*parts).astimezone().timestamp()


POSTS = {
    "forum": Post("https://forum.example.org/t/1", "Crème brûlée", ("Food",), saved_at=day(2020, 12, 31, 23)),
    "home": Post("https://www.example.org/", "Snakes", ("python",), saved_at=day(2021, 1, 1)),
    "alike": Post("https://notexample.org/", "Straße", ("python", "travel"), saved_at=day(2021, 3, 25, 12)),
    "books": Post("https://xn--bcher-kva.example/", "東京の本屋", saved_at=day(2022, 1, 1)),
}


def chosen(**criteria):
    chooser = Chooser(Criteria(**criteria), POSTS.values(), "links")
    return [name for name, post in POSTS.items() if chooser.why(post, {}) and not chooser.spares(post)]


@pytest.mark.parametrize(
    ("criteria", "names"),
    [
        ({"hosts": ["example.org"]}, ["forum", "home"]),
        ({"hosts": [" HTTPS://Forum.Example.org/t/9"]}, ["forum"]),
        ({"hosts": ["Bücher.example"]}, ["books"]),
        ({"searches": ["BRULEE creme"]}, ["forum"]),
        ({"searches": ["strasse", "本屋"]}, ["alike", "books"]),
        ({"searches": ["snakes travel"]}, []),
        ({"every": True, "before": "2021"}, ["forum"]),
        ({"every": True, "after": "2021"}, ["home", "alike", "books"]),
        ({"every": True, "after": "2021/3/25", "before": "2021-04"}, ["alike"]),
        ({"every": True, "except_tags": ["#Python"]}, ["forum", "books"]),
        ({"tags": ["python"], "hosts": ["forum.example.org"], "except_hosts": ["example.org"]}, ["alike"]),
    ],
)
def test_any_name_chooses_and_the_rest_narrow(criteria, names):
    assert chosen(**criteria) == names


@pytest.mark.parametrize(
    ("criteria", "message"),
    [
        ({"except_tags": ["pyhton"]}, "has the tag 'pyhton'"),
        ({"except_tags": ["python,travel"]}, "each tag by itself"),
        ({"except_hosts": ["ample.org"]}, "is on the host 'ample.org'"),
        ({"hosts": [""]}, "is on the host"),
        ({"searches": [" "]}, "needs a word"),
        ({"before": "01/02/2021"}, "Put the year first"),
        ({"before": "2021-02-30"}, "Put the year first"),
        ({"before": "2020", "after": "2021"}, "Swap"),
    ],
)
def test_a_slip_of_the_hand_is_refused_rather_than_choosing_everything(criteria, message):
    with pytest.raises(TagveilError, match=message):
        chosen(every=True, **criteria)
