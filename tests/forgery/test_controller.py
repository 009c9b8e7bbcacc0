import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from forgery.account import Page
from forgery.controller import Controller
from forgery.lists import starter_list, starter_posts
from forgery.plan import Draft
from forgery.safety import objection
from forgery.strategies import plan
from forgery.supply.screen import Screen
from profiles.categories import CATEGORIES, INDEX, shares
from profiles.population import news_profile
from profiles.posts import Post, page_key
from profiles.risk import risk_bits
from tests.forgery.accounts import POLICY, POPULATION, account, pay, posts, sporty
from tests.support.feed_web import SUBJECTS, SUMMARY, articles

STARTER_KEYS = {page_key(post.url) for post in starter_posts()}


@pytest.fixture
def fed(controller, meanings):
    controller.offer(Screen(meanings).feed_pages([post for name in SUBJECTS for post in articles(name)])[0])
    return controller


def mixed(seed):
    """A history with a few interests of unequal weight."""
    rng = random.Random(seed)
    pages = [page for name in rng.choices(CATEGORIES, k=4) for page in starter_list()[name][:12]]
    return posts(rng.sample(page.tags, rng.randint(1, 5)) for page in rng.choices(pages, k=40))


def tags_of(decoys):
    return Counter(tag for decoy in decoys for tag in decoy.tags)


@pytest.mark.parametrize("real", [sporty(), sporty(size=1), *map(mixed, range(4))])
def test_decoys_pay_the_rate_and_keep_most_of_the_promise(controller, categorise, real):
    decoys, rest = pay(controller, categorise, real)
    after = account(categorise, real, decoys)
    assert rest.reason == "paid"
    assert 0 <= after.real_counts.sum() / 4 - after.decoy_counts.sum() < max(len(post.tags) for post in real)
    rate = after.decoy_counts.sum() / (after.real_counts + after.decoy_counts).sum()
    before, best = (
        risk_bits(after.real_counts, POPULATION),
        plan(after.real_counts, POPULATION, rate).risk_bits,
    )
    assert before - risk_bits(after.real_counts + after.decoy_counts, POPULATION) >= 0.75 * (before - best)
    assert {objection(decoy) for decoy in decoys} == {None}
    assert len({decoy.url for decoy in decoys}) == len(decoys)


@pytest.mark.parametrize("exclude", [(), ("Computers", "Arts"), CATEGORIES[2:]])
def test_every_optimised_decoy_lowers_the_risk_and_keeps_out_of_exclusions(controller, categorise, exclude):
    real = mixed(5)[:20]
    decoys, _ = pay(controller, categorise, real, replace(POLICY, rate=0.6, exclude=exclude))
    steps = [account(categorise, real, decoys[:count]) for count in range(len(decoys) + 1)]
    assert len(decoys) >= 5
    assert (
        np.diff([risk_bits(step.real_counts + step.decoy_counts, POPULATION) for step in steps]) < 0
    ).all()
    assert not any(steps[-1].decoy_counts[INDEX[name]] for name in exclude)


@pytest.mark.parametrize(("strategy", "mix"), [("uniform", np.full(13, 1 / 13)), ("tmn", news_profile())])
def test_the_other_strategies_follow_their_own_mix(controller, categorise, strategy, mix):
    real = sporty(size=2)
    decoys, _ = pay(controller, categorise, real, replace(POLICY, rate=0.4, strategy=strategy))
    assert np.minimum(shares(account(categorise, real, decoys).decoy_counts), mix).sum() >= 0.75


def test_nothing_is_posted_where_nothing_would_help(controller, categorise):
    others = tuple(name for name in CATEGORIES if name != "Sports")
    decoys, rest = pay(controller, categorise, sporty(), replace(POLICY, exclude=others))
    assert (decoys, rest.reason) == ([], "no_gain")


@pytest.mark.parametrize(("real", "rate"), [([], 0.2), (posts([["toread"]] * 20), 0.2), (sporty(), 0)])
def test_nothing_is_posted_where_nothing_is_owed(controller, categorise, real, rate):
    decoys, rest = pay(controller, categorise, real, replace(POLICY, rate=rate))
    assert (decoys, rest.reason) == ([], "paid")


def test_it_pauses_when_out_of_pages_and_goes_on_when_offered_more(controller, categorise):
    decoys, rest = pay(controller, categorise, sporty(), taken=STARTER_KEYS)
    assert (decoys, rest.reason) == ([], "no_pages")
    assert "decoys.feeds" in rest.message
    page = Post("https://realpython.com/loops/", "Loops in Python", ("python", "programming", "code"))
    controller.offer([Page(page, "seen")])
    decoy = controller.next_decoy(account(categorise, sporty(), taken=STARTER_KEYS), POLICY, Draft())
    assert (decoy.post.url, decoy.post.title, decoy.source) == (page.url, page.title, "seen")


@pytest.mark.parametrize("name", ["subjects.txt", "blocked.txt", "starter.txt"])
def test_without_the_lists_nothing_is_posted(bundled_lists, categorise, meanings, name):
    (bundled_lists / name).unlink()
    controller = Controller(categorise=categorise, embed=meanings, secret=b"")
    decoys, rest = pay(controller, categorise, sporty())
    assert (decoys, rest.reason) == ([], "no_pages")
    assert "reinstall" in rest.message


def test_decoys_are_written_as_the_user_writes(controller, categorise):
    real = [replace(post, tags=tuple(map(str.title, post.tags))) for post in sporty(size=2)]
    decoys, _ = pay(controller, categorise, real)
    assert {len(decoy.tags) for decoy in decoys} == {2}
    assert all(tag[0].isupper() for tag in tags_of(decoys))


@pytest.mark.parametrize(("audience", "shown"), [("public", {True}), ("operator", {True, False})])
def test_visibility_follows_the_audience(controller, categorise, audience, shown):
    real = [*sporty(20), *sporty(20, public=False)]
    decoys, _ = pay(controller, categorise, real, replace(POLICY, audience=audience))
    assert {decoy.public for decoy in decoys} == shown


@pytest.mark.parametrize(
    "tag", ["toread", "favourite", "alice", "project-x", "for:alice", "rosacea", "emacs"]
)
def test_the_users_own_tags_stay_off_pages_that_they_do_not_fit(fed, categorise, tag):
    decoys, _ = pay(fed, categorise, sporty(10, size=2, extra=[tag]))
    assert decoys
    assert tag not in tags_of(decoys)


@pytest.mark.parametrize(("notes", "quoted"), [("", ""), ("x" * 80, SUMMARY)])
def test_notes_are_quoted_and_only_where_the_user_writes_them(fed, categorise, notes, quoted):
    assert {decoy.notes for decoy in pay(fed, categorise, sporty(10, notes=notes))[0]} == {quoted}


def test_an_excluded_topic_keeps_out_its_pages_whatever_their_tags(controller, categorise):
    real, policy = posts([["python"]] * 40), replace(POLICY, exclude=("Sports",))
    page = Page(Post("https://example.net/a", "Wimbledon in pictures", ("photography",)), "feed", ("Sports",))
    controller.offer([page])
    assert pay(controller, categorise, real)[0]
    assert not pay(controller, categorise, real, policy)[0]
    assert controller.objection(page.post, policy, [page]) == "You have excluded Sports."


def test_a_page_that_helps_little_is_a_last_resort_however_well_it_looks(controller, categorise):
    real = posts([["jazz"], ["python"], ["linux"], ["software"]] * 250 + [["physics"]] * 50)
    alike = Page(Post("https://example.net/1", "A telescope to keep at hand", ("astronomy",)), "feed")
    needed = Page(
        Post("https://example.com/2024/05/a-long-tour", "A dictionary tour", ("dictionary",)), "feed"
    )
    for pages, chosen in (([alike, needed], needed), ([alike], alike)):
        controller.offer(pages)
        decoy = controller.next_decoy(account(categorise, real), POLICY, Draft())
        assert decoy.post.url == chosen.post.url


def test_a_page_whose_further_tags_would_do_harm_goes_out_without_them(controller, categorise):
    real = posts([["python", "linux", "software", "jazz", "piano"]] * 40)
    tags = ("programming", "music", "guitar", "songs")
    controller.offer([Page(Post("https://example.net/a", "Writing a small chord finder", tags), "feed")])
    assert [decoy.tags for decoy in pay(controller, categorise, real)[0]] == [("programming",)]


def test_a_tag_and_its_plural_are_never_both_used(controller, categorise):
    tags = ("city", "cities", "map", "maps")
    controller.offer([Page(Post("https://example.net/a", "Old maps of five great cities", tags), "feed")])
    (decoy,), _ = pay(controller, categorise, sporty(size=4))
    assert sorted(decoy.tags) == ["cities", "maps"]


def test_decoys_take_after_the_shape_of_the_users_pages(controller, categorise):
    short = Post("https://example.net/jazz", "Jazz piano albums", ("music",))
    long = Post(
        "https://example.org/2024/05/ten-new-jazz-albums",
        "Ten new jazz albums for the piano",
        ("music",),
    )
    controller.offer([Page(short, "feed"), Page(long, "feed")])
    for like in (short, long):
        real = [Post(like.url.replace("example", "other"), like.title, ("golf",))] * 4
        assert [decoy.url for decoy in pay(controller, categorise, real)[0]] == [like.url]


def test_a_large_debt_keeps_to_the_accounts_own_number_of_tags(controller, categorise):
    real = [*sporty(210, size=1), *sporty(90, size=3)]
    decoys, rest = pay(controller, categorise, real, replace(POLICY, rate=0.4))
    assert rest.reason == "paid"
    assert np.mean([len(decoy.tags) for decoy in decoys[:100]]) == pytest.approx(1.6, abs=0.3)


def in_french(number, tags):
    title = f"Les plus belles étapes de la course, et ce que les coureurs en pensent ({number})"
    return Post(f"https://example.org/{number}", title, tags)


@pytest.fixture
def in_three_languages(controller):
    titles = {
        "en": "A new album for piano and orchestra",
        "fr": "Un nouvel album pour piano et orchestre",
        "de": "Ein neues Album für Klavier und Orchester",
    }
    controller.offer(
        Page(Post(f"https://example.net/{code}/{number}", title, ("music",)), "feed", language=code)
        for code, title in titles.items()
        for number in range(60)
    )
    return controller


@pytest.mark.parametrize("french", [0, 100, 200])
def test_decoys_are_in_the_accounts_languages_in_proportion(in_three_languages, categorise, french):
    real = [*(in_french(number, ("golf",)) for number in range(french)), *sporty(200 - french, size=1)]
    decoys, _ = pay(in_three_languages, categorise, real)
    languages = Counter(decoy.url.split("/")[3] for decoy in decoys)
    assert languages["fr"] / len(decoys) == pytest.approx(french / 200, abs=0.2 if french == 100 else 0)
    assert not languages["de"]


@pytest.mark.parametrize(("own", "given"), [(("football", "cyclisme"), "musique"), (("cycling",), "music")])
def test_tags_are_in_the_language_that_the_user_tags_in(in_three_languages, categorise, own, given):
    decoys, _ = pay(in_three_languages, categorise, [in_french(number, own) for number in range(20)])
    assert set(tags_of(decoys)) == {given}
