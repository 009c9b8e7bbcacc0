from collections import Counter

from forgery.lists import category_of
from forgery.supply.directory import Feed
from forgery.supply.share import TURN_SECONDS, Leaning, leaning_of, share
from profiles.categories import CATEGORIES
from profiles.posts import Post

SUBJECTS = "art business linux games yoga food weather travel maps space fashion history tennis"
FEEDS = [
    Feed(f"https://{name}{number}.example.net/", name) for name in SUBJECTS.split() for number in range(100)
]


ENGLISH = Leaning()


def take(secret=b"a", leaning=ENGLISH, now=0, feeds=FEEDS, **options):
    return set(share(feeds, secret, leaning, now, **options))


def test_a_share_is_a_few_dozen_feeds_across_all_categories_and_the_secret_decides_which():
    assert 36 <= len(take()) <= 60
    assert {category_of(feed.subject) for feed in take()} == set(CATEGORIES)
    assert take() == take()
    assert len(take() & take(b"b")) < len(take()) / 7


def test_a_dead_feed_gives_way_to_one_of_its_category_and_the_rest_stay():
    dead = min(take(), key=str)
    (new,) = take(alive=lambda feed: feed != dead) - take()
    assert new.subject == dead.subject


def test_the_share_changes_little_in_a_day_and_mostly_in_a_month():
    assert len(take() & take(now=86400)) > 0.85 * len(take())
    assert len(take() & take(now=TURN_SECONDS)) < 0.3 * len(take())


def test_an_extra_turn_takes_as_many_other_feeds():
    assert len(take(extra_turns=1)) == len(take())
    assert len(take(extra_turns=1) & take()) < 0.3 * len(take())


def test_no_feed_on_a_shunned_host_is_taken():
    assert take(feeds=[Feed("https://old.reddit.com/r/art.rss", "art")]) == set()


def test_it_leans_to_hosts_that_the_user_has():
    leaning = leaning_of([Post(feed.url + "a", "A page") for feed in FEEDS[::5]])
    familiar = Counter(feed in FEEDS[::5] for feed in take(leaning=leaning))
    assert familiar[True] > 0.35 * familiar.total()


def test_feeds_in_another_language_go_only_to_those_who_bookmark_it():
    feeds = [*FEEDS, *(Feed(f"https://musique{number}.example.net/", "music", "fr") for number in range(100))]
    french = leaning_of(
        [Post("u", "Le retour des beaux jours sur la côte"), *[Post("u", "The return of the spring")] * 3] * 2
    )
    assert french.languages == {"en": 0.75, "fr": 0.25}
    assert any(feed.language == "fr" for feed in take(feeds=feeds, leaning=french))
    assert all(feed.language == "en" for feed in take(feeds=feeds))
