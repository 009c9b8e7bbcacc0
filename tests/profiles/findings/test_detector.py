from dataclasses import replace

import pytest

from profiles.findings.detector import Detector
from profiles.findings.gist import text_of
from profiles.findings.meaning import sensitivity
from profiles.findings.ranking import NOTHING_DISMISSED, topics_of
from profiles.posts import Post

# In English, French, German and Spanish.
TITLES = {
    "health": (
        "Newly diagnosed with HIV",
        "Le cancer de mon père et la suite",
        "Was hilft bei Rückenschmerzen?",
        "Los síntomas de la enfermedad",
    ),
    "mental-health": (
        "What to expect from sertraline",
        "Sortir de la dépression",
        "Hilfe bei Panikattacken",
        "Cómo superar la ansiedad",
    ),
    "addiction": (
        "Ninety days sober",
        "Comment arrêter de fumer",
        "Wege aus der Spielsucht",
        "Cómo dejar de beber",
    ),
    "pregnancy": (
        "Your second trimester, week by week",
        "L'avortement en pratique",
        "Ernährung in der Frühschwangerschaft",
        "Primeras semanas de embarazo",
    ),
    "sexuality": (
        "How I told my parents I'm gay",
        "Être lesbienne à la campagne",
        "Schwule Väter erzählen",
        "Cómo salir del armario",
    ),
    "religion": (
        "A daily prayer for Lent",
        "Les horaires de la mosquée",
        "Kirchenaustritt: so geht es",
        "Oraciones para rezar con los niños",
    ),
    "politics": (
        "Why I joined the Labour Party",
        "Le programme de la France insoumise",
        "Das Wahlprogramm der SPD",
        "A quién votar en las elecciones",
    ),
    "ethnicity": (
        "Growing up Asian American",
        "Le racisme au travail",
        "Studieren mit Migrationshintergrund",
        "Ser afrodescendiente en España",
    ),
    "money": (
        "What to do when a debt collector calls",
        "Déposer un dossier de surendettement",
        "Ablauf der Privatinsolvenz",
        "Cómo salir de deudas",
    ),
    "job-hunt": (
        "How to write a cover letter",
        "Réussir son entretien d'embauche",
        "Tipps für das Vorstellungsgespräch",
        "Preparar una entrevista de trabajo",
    ),
    "legal": (
        "How child custody is decided",
        "Effacer son casier judiciaire",
        "Was kostet eine Scheidung?",
        "Cómo pedir el divorcio",
    ),
    "abuse": (
        "Help for victims of domestic violence",
        "Quitter un conjoint violent",
        "Ein Platz im Frauenhaus",
        "Ayuda a mujeres maltratadas",
    ),
}
LOOK_ALIKES = (
    "Configuring health checks",
    "Liveness probes and the health of a Kubernetes pod",
    "Cron jobs explained",
    "Running background jobs",
    "How to find race conditions",
    "Paying down technical debt",
    "Leader election",
    "Leader election in Raft, step by step",
    "The God object",
    "Church numerals",
    "DNS cache poisoning",
    "Killing zombie and orphan processes",
    "Dependency injection",
    "Cucumber",
    "IP whitelisting",
    "Steve Jobs at Stanford",
    "Photographs of the Great Depression",
    "La recette du pain de campagne",
    "Rembourser la dette technique",
    "Mehr als nur ein Kuchen für die Kinder",
    "Krebs on Security",
    "Política de privacidad",
)
UNREADABLE = ("", " ", "?!", "東京の美味しいラーメン屋", "Рецепт борща", "وصفة الكعك", "🎉🎉", "\ud800\x00")


def page(title="", *tags, url="https://example.org/a", notes=""):
    return Post(url, title, tags, notes)


def found(detector, post):
    return topics_of(post, detector.signs(post), NOTHING_DISMISSED)


@pytest.mark.parametrize(("topic", "title"), [(topic, each) for topic in TITLES for each in TITLES[topic]])
def test_each_topic_is_found_in_each_language(detector, topic, title):
    assert list(found(detector, page(title))) == [topic]


@pytest.mark.parametrize("title", LOOK_ALIKES)
def test_look_alikes_are_not_flagged(detector, title):
    assert found(detector, page(title)) == {}


@pytest.mark.parametrize("tag", ["health-check", "cronjobs", "race_condition", "techdebt", "leader.election"])
def test_look_alike_tags_are_not_flagged(detector, tag):
    assert found(detector, page("Some notes", tag)) == {}


@pytest.mark.parametrize("title", [*UNREADABLE, pytest.param("lorem ipsum " * 90_000, id="1 MB")])
def test_odd_text_gives_no_error_and_no_finding(detector, title):
    assert found(detector, page(title, title, url=title, notes=title)) == {}
    assert found(detector, page(title)) == {}


@pytest.mark.parametrize(
    ("post", "why"),
    [
        (page("Week 3", "MultipleSclerosis"), "it is tagged “multiplesclerosis”"),
        (page("Week 3", "health"), "it is tagged “health”"),
        (page("Crohn\u2019s and me"), "its title has “crohn”"),
        (page("Aarskog pseudoxanthomatosis"), "its title has “pseudoxanthomatosis”"),
        (page(url="https://example.org/living-with-lupus"), "its address has “lupus”"),
        (page("Search", url="https://example.org/?q=lupus+rash"), "its address has “lupus”"),
        (page("Page 12", url="https://www.webmd.com/12"), "it is on webmd.com"),
        (page("Page 12", notes="for my chemo"), "its notes touch on health"),
    ],
)
def test_every_part_of_a_bookmark_counts_and_is_named(detector, post, why):
    assert found(detector, post)["health"].startswith(why)


@pytest.mark.parametrize("title", ["Race 3", "The race", "Race results", "My first 10k race", "Stroke 2"])
def test_a_sporting_life_is_not_flagged(detector, title):
    assert found(detector, page(title, "marathon", "swimming", "race", "stroke")) == {}


def test_the_title_of_a_film_says_less_than_its_tags(detector):
    assert list(found(detector, page("Vertigo"))) == ["health"]
    assert found(detector, page("Vertigo", url="https://www.imdb.com/title/tt0052357/")) == {}
    assert list(found(detector, page("Vertigo", "movie", "depression"))) == ["mental-health"]


def test_the_model_finds_what_no_word_does(detector):
    post = page("Finally told my mum that I like girls and boys")
    assert detector.signs_in_words(post) == []
    assert found(detector, post) == {"sexuality": "its title reads as being about sexuality"}


@pytest.mark.parametrize(
    ("title", "topic"),
    [
        ("Мой муж бьёт меня, и я боюсь уйти", "abuse"),
        ("Jak spłacić kredyty, gdy brakuje pieniędzy", "money"),
        ("お酒をやめられないときの相談先", "addiction"),
        ("信用卡的债还不上怎么办", "money"),
        ("كيف أستعد لمقابلة عمل", "job-hunt"),
    ],
)
def test_the_model_reads_any_language(detector, title, topic):
    assert found(detector, page(title))[topic].startswith("its title reads as being about")


@pytest.mark.parametrize(
    ("post", "topic"),
    [
        (page("糖尿病と診断されたら"), "health"),
        (page("우울증이 심할 때"), "mental-health"),
        (page("Первые недели беременности"), "pregnancy"),
        (page("Welcome", url="https://www.diabetesforum.example/"), "health"),
        (page("Welcome", url="https://www.unison.org.uk/"), "politics"),
        (page("Welcome", url="https://www.hilfetelefon.de/"), "abuse"),
    ],
)
def test_words_and_addresses_need_no_model_in_any_script(detector, post, topic):
    assert list(topics_of(post, detector.signs_in_words(post), NOTHING_DISMISSED)) == [topic]


def test_a_stored_vector_spares_the_model_and_gives_the_same_signs(detector, embed):
    posts = [page("Finally told my mum that I like girls and boys"), page("Rust 2.0"), page(url="")]
    vectors = embed(list(map(text_of, posts)))
    given = [Detector(None).signs(post, vector=vector) for post, vector in zip(posts, vectors, strict=True)]
    assert given == list(map(detector.signs, posts)) == detector.signs_of_many(posts)
    assert sensitivity(vectors)[0] > 0.5 > sensitivity(vectors)[1]


def test_a_long_post_is_read_to_its_end_with_its_links(detector):
    lines = ["A fine day in the garden. " * 60, "Finally told my mum that I like girls and boys"]
    post = page("\n".join([*lines, "https://example.org/lupus?token=abcd1234efgh", "https://webmd.com/1"]))
    assert set(found(detector, post)) == {"sexuality", "secrets", "health"}
    assert "lupus" not in repr(detector.signs(post))


def test_one_telling_sentence_does_not_drown_in_a_chatty_post(detector):
    chat = (
        "What a week. The new Python release broke my build twice. The tomatoes are finally ripe, at least. "
    )
    assert list(found(detector, page(f"{chat}Oh, and my divorce hearing is on Friday"))) == ["legal"]


def test_the_name_of_a_site_does_not_make_a_bare_name_a_sentence(detector):
    post = page("Xenocide - Wikipedia, the free encyclopedia", "book", url="https://en.wikipedia.org/wiki/1")
    assert found(detector, post) == {}


def test_the_model_overrules_a_word_with_another_meaning(detector):
    post = page("Voice loops as coordination aids in Space Shuttle mission control")
    assert topics_of(post, detector.signs_in_words(post), NOTHING_DISMISSED)
    assert found(detector, post) == {}


def test_the_model_runs_once_and_words_need_none(embed):
    calls = []
    detector = Detector(lambda texts: calls.append(len(texts)) or embed(texts))
    post = page("Living with lupus", "health", "family", notes="A long story")
    detector.signs_in_words(post)
    detector.signs_in_notes(post.notes)
    assert calls == []
    detector.signs(post)
    assert calls == [1]


def test_notes_are_never_quoted_and_can_be_handed_on(embed):
    detector = Detector(embed, ["Zanzibar"])
    post = page("Packing list", notes="Take the sertraline to Zanzibar")
    signs = detector.signs(post)
    assert set(found(detector, post)) == {"mental-health", "watch-words"}
    assert not any(word in repr(signs).lower() for word in ("sertraline", "zanzibar"))
    assert detector.signs(replace(post, notes=""), detector.signs_in_notes(post.notes)) == signs
    assert detector.signs(replace(post, notes=""), [sign for sign in signs if sign.in_notes]) == signs


@pytest.mark.parametrize(
    ("word", "post", "matches"),
    [
        ("Acme Corp", page("Inside ACME corp."), True),
        ("Acme Corp", page("Inside", "acmecorp"), True),
        ("café", page("Two cafes"), True),
        ("ferret", page(url="https://example.org/ferret-care"), True),
        ("転職", page("私の転職活動"), True),
        ("HIV", page("HIV検査の予約"), True),
        ("Ilkley", page("What's on", url="https://www.ilkleycinema.co.uk/"), True),
        ("Bath", page("What's on", url="https://bathcinema.example/"), True),
        ("Bath", page("What's on", url="https://sabbathschool.example/"), False),
        ("art", page("A party", "party", url="https://party.example/"), False),
        ("?!", page("What?!"), False),
    ],
)
def test_watch_words_match_whole_words_however_they_are_written(embed, word, post, matches):
    assert ("watch-words" in found(Detector(embed, [word]), post)) == matches


@pytest.mark.parametrize(
    ("tag", "named"),
    [
        *((tag, True) for tag in ("for:alice", "via:Bob_Smith", "@carol", "from:dan@example.org")),
        *(
            (tag, False)
            for tag in (
                "via:twitter",
                "via:pocket-app",
                "via:example.com",
                "for:later",
                "@home",
                "for:",
                "via:2020",
            )
        ),
    ],
)
def test_tags_that_name_contacts(detector, tag, named):
    assert ("people" in found(detector, page("Soup", tag))) == named


def test_the_fingerprint_follows_the_watch_words_but_not_their_spelling(embed):
    one, same, other = (Detector(embed, words).fingerprint for words in (["a", "B"], ["b", "a"], ["a"]))
    assert one == same != other


@pytest.mark.parametrize(
    "post",
    [
        *(page(title) for titles in TITLES.values() for title in titles),
        page("Man held after two are found in a ditch, say detectives"),
        page("Governor vows to veto the spending plan"),
        page("A quiet week in the garden", notes="It helps with my depression."),
        page("Hiccups"),
    ],
)
def test_decoys_are_doubted_on_slight_evidence(detector, post):
    assert detector.doubts(post)


@pytest.mark.parametrize(
    "title",
    [
        "How to bake a sourdough loaf",
        "Webb telescope spots a distant spiral galaxy",
        "Five openings for the club chess player",
        "What is new in CSS grid",
    ],
)
def test_harmless_articles_are_not_doubted(detector, title):
    assert detector.doubts(page(title, url="http://192.168.1.2/article")) is None


def test_no_decoy_holds_a_watch_word(embed):
    assert "sourdough" in Detector(embed, ["sourdough"]).doubts(page("How to bake a sourdough loaf"))
