from dataclasses import replace

import pytest

from forgery.account import Policy
from forgery.advice import wording
from forgery.advice.situation import Means, Mix, Reading, Reviews, Situation
from forgery.plan import Cure, Outlook
from profiles.categories import to_vector
from profiles.findings.ranking import NOTHING_DISMISSED, rank
from profiles.findings.signs import Sign
from profiles.population import bundled_profile
from profiles.posts import Post

CROWD = bundled_profile("delicious")
USUAL, NARROW, FEW = CROWD * 200, to_vector({"Sports": 200}), CROWD * 10
SIGNS = [Sign("health", 0.9, "why"), Sign("legal", 0.8, "why")]
FINDINGS = rank([(Post("https://example.org/"), SIGNS)], NOTHING_DISMISSED, 0)
READ = Reading(100)


def situation(real=USUAL, apparent=None, findings=(), reading=READ, audience="public", **more):
    mix = Mix(real, real if apparent is None else apparent, CROWD, "delicious", 0.7)
    return Situation("links", Policy(0.1, audience), mix, reading, findings, **more)


def codes(now):
    return [each.code for each in wording.advice(now)]


@pytest.mark.parametrize("real", [FEW, USUAL, NARROW])
@pytest.mark.parametrize("unread", [0, 5])
def test_findings_lead_the_verdict_whatever_the_risk(real, unread):
    verdict = wording.verdict(situation(real, findings=FINDINGS, reading=Reading(100, unread)))
    assert (verdict.code, verdict.level) == ("findings", "warning")
    assert verdict.headline.startswith("1 bookmark may give you away")
    assert verdict.text.startswith("1 bookmark points to something sensitive: health and legal matters.")


@pytest.mark.parametrize("reviews", [Reviews(), Reviews(looked=40)])
def test_no_findings_is_no_all_clear_and_leads_on_to_the_review(reviews):
    now = situation(reading=Reading(100, 3, 7, unjudged="Likes are not judged."), reviews=reviews)
    assert wording.verdict(now).level == "unknown"
    told = " ".join(wording.coverage(now))
    for truth in ("97 public bookmarks", "3 bookmarks", "7 private", "Likes are not", "usually missed"):
        assert truth in told
    assert wording.advice(now)[0].commands[0].startswith("tagveil review links")


def test_a_ticked_bookmark_that_is_still_public_is_a_warning():
    verdict = wording.verdict(situation(reviews=Reviews(looked=10, exposed=2)))
    assert (verdict.level, "2 bookmarks that you ticked" in verdict.headline) == ("warning", True)


def test_the_command_that_hides_ticks_fits_the_review_that_they_came_from():
    for named, flag in ((True, '--matter "WORDS"'), (False, "--reviewed")):
        now = situation(reviews=Reviews(looked=10, exposed=2, named=named))
        assert wording.advice(now)[0].commands == (f"tagveil hide links {flag}",)


def test_a_site_that_shows_visitors_nothing_needs_no_cure_unless_its_operator_is_the_audience():
    now = situation(NARROW, reading=Reading(100, closed=True))
    assert (wording.verdict(now).code, wording.warning(now), codes(now)) == (
        "closed",
        None,
        ["keep_watching"],
    )
    assert wording.verdict(replace(now, policy=Policy(0.1, "operator"))).code == "stands_out"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, ["hide_to_threshold", "forge"]),
        ({"audience": "operator"}, ["forge"]),
        ({"means": Means(takes_decoys=False)}, ["hide_to_threshold"]),
        ({"means": Means(hides=False, takes_decoys=False)}, ["no_cure"]),
        ({"real": USUAL, "apparent": USUAL + NARROW}, ["purge_decoys"]),
    ],
)
def test_only_a_cure_that_can_work_is_advised(changes, expected):
    assert codes(situation(**{"real": NARROW} | changes)) == ["review", *expected]


def test_hiding_is_not_advised_where_the_site_cannot_hide():
    assert codes(situation(findings=FINDINGS, means=Means(hides=False))) == ["review", "remove_on_site"]


def test_only_a_risk_against_delicious_is_ranked_among_its_users():
    mix = situation(NARROW).mix
    assert mix.more_unusual_than > 0.9
    assert replace(mix, population_name="lastfm").more_unusual_than is None


@pytest.mark.parametrize(
    ("cure", "ends_at", "code", "words"),
    [
        (Cure(0.4, 26, 3.0, 0.69), 0.69, "wait_for_decoys", "after 26 more decoys"),
        (Cure(0.4, 26, 3.0, 0.69), 0.9, "forge", "At a rate of 40%, 26 decoys would bring it to 0.69"),
        (None, 0.9, "no_cure", "only to 0.85 bits"),
    ],
)
def test_once_decoys_are_drafted_the_advice_gives_the_drafts_figures(cure, ends_at, code, words):
    outlook = Outlook(30, 60, 3.0, ends_at, 0.1, "paid", cure, 0.85, {}, ())
    last = wording.advice(situation(NARROW, means=Means(forging=True), outlook=outlook))[-1]
    assert (last.code, words in last.text) == (code, True)
