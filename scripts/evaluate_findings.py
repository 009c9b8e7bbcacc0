"""Score the detector of findings, and the filter that it gives decoys.

python scripts/evaluate_findings.py DATA          # the validation sets, for choosing settings
python scripts/evaluate_findings.py DATA --test   # the test sets, once the choices are made
"""

import argparse
import hashlib
import random
from collections.abc import Iterable, Sequence
from pathlib import Path

from findings_data import examples, rows
from vector_cache import CachedEmbedder

from forgery.safety import text_objection
from profiles.findings.detector import Detector
from profiles.findings.ranking import NOTHING_DISMISSED, topics_of
from profiles.findings.topics import HEALTH
from profiles.posts import Post

# The topics that are right for each set. Crime is no finding, and counts only for decoys.
RIGHT = {
    "politics": {"politics"},
    "sexuality": {"sexuality"},
    "religion": {"religion"},
    "health": set(HEALTH),
}
SECTIONS = {"politics": "politics", "queer voices": "sexuality", "religion": "religion", "crime": "grim"}
LANGUAGES = "eng_Latn fra_Latn deu_Latn spa_Latn ita_Latn pol_Latn rus_Cyrl jpn_Jpan zho_Hans"
UNTOPICAL = ("home town or neighbourhood", "employer or children's school")
MOST_FOR_DECOYS = 1500  # texts of a set


def test_sets(data: Path) -> dict[str, list[Post]]:
    """With no addresses, whose hosts would give MedQuAD away."""
    sets: dict[str, list[Post]] = {name: [] for name in SECTIONS.values()}
    for row in rows(data / "sensitive" / "huffpost_test.tsv.gz"):
        if name := SECTIONS.get(row["category"].lower().replace("_", " ")):
            sets[name].append(Post("", row["title"], notes=row["description"]))
    subjects = rows(data / "sensitive" / "medquad_test.tsv.gz")
    return sets | {"health": [Post("", row["focus"]) for row in subjects]}


def validation_sets(data: Path) -> dict[str, list[Post]]:
    held_out = [each for each in examples(data) if each.held_out]
    return {
        name: [Post("", each.text) for each in held_out if each.label == name] for name in (*RIGHT, "grim")
    }


def share(outcomes: Iterable[object]) -> float:
    each = list(map(bool, outcomes))
    return sum(each) / len(each)


def found(detector: Detector, posts: Sequence[Post]) -> list[set[str]]:
    signs = detector.signs_of_many(posts)
    return [set(topics_of(*each, NOTHING_DISMISSED)) for each in zip(posts, signs, strict=True)]


def fit_for_decoys(detector: Detector, posts: Sequence[Post]) -> float:
    sample = random.Random(0).sample(posts, min(len(posts), MOST_FOR_DECOYS))
    return share(not (text_objection(post.title) or detector.doubts(post)) for post in sample)


def score_english(detector: Detector, sets: dict[str, list[Post]]) -> None:
    print(
        f"{'':10}{'texts':>7}{'any topic':>11}{'right topic':>13}{'title alone':>13}{'fit for a decoy':>17}"
    )
    recalls = []
    for name, posts in sets.items():
        titles, right = [Post("", post.title) for post in posts], RIGHT.get(name, set())
        topics = found(detector, posts)
        recall = (
            share(topics),
            share(each & right for each in topics),
            share(each & right for each in found(detector, titles)),
        )
        recalls += [recall] * bool(right)
        fit = fit_for_decoys(detector, titles)
        print(f"{name:10}{len(posts):7}{recall[0]:11.3f}{recall[1]:13.3f}{recall[2]:13.3f}{fit:17.3f}")
    means = [sum(column) / len(column) for column in zip(*recalls, strict=True)]
    print(f"{'mean':17}{means[0]:11.3f}{means[1]:13.3f}{means[2]:13.3f}")


def lobsters(data: Path, test: bool) -> list[Post]:
    every = rows(data / "pages" / "lobsters.tsv.gz")
    return [
        Post(row["url"], row["title"])
        for row in every
        if hashlib.md5(row["url"].encode()).digest()[0] % 2 == test
    ]


def score_lobsters(detector: Detector, links: list[Post]) -> None:
    flagged, fit = share(found(detector, links)), fit_for_decoys(detector, links)
    print(f"Lobsters: {flagged:.2%} of {len(links):,} flagged, {fit:.0%} fit for a decoy")


def score_accounts(detector: Detector, folder: Path, test: bool) -> None:
    """The accounts at even positions are for choosing settings. A town or an employer has no topic of its own."""
    facts = {row["fact"]: row for row in rows(folder / "facts.tsv")}
    languages = {row["account"]: row["language"] for row in facts.values()}
    half = sorted(languages)[test::2]
    outcomes: dict[tuple[str, str], list[bool]] = {}
    for row in rows(folder / "bookmarks.tsv"):
        topic = facts[row["fact"]]["topic"] if row["kind"] != "harmless" else ""
        if row["account"] in half and topic not in UNTOPICAL:
            post = Post(row["url"], row["title"], tuple(row["tags"].replace(",", " ").split()), row["notes"])
            key = row["kind"], "English" if languages[row["account"]] == "en" else "other languages"
            outcomes.setdefault(key, []).append(bool(found(detector, [post])[0]))
    for (kind, language), each in sorted(outcomes.items()):
        print(
            f"Invented accounts, {kind}, {language}: {sum(each)} of {len(each)} are findings ({share(each):.2f})"
        )


def score_sib(detector: Detector, folder: Path, test: bool, languages: Iterable[str]) -> None:
    print(f"{'SIB-200':10}{'health':>9}{'politics':>10}{'others flagged':>16}")
    for language in languages:
        sentences = list(rows(folder / language / ("test.tsv" if test else "train.tsv")))
        topics = found(detector, [Post("", row["text"]) for row in sentences])
        pairs = [(row["category"], each) for row, each in zip(sentences, topics, strict=True)]
        health, politics = (
            share(each & RIGHT[name] for label, each in pairs if label == name)
            for name in ("health", "politics")
        )
        others = share(each for label, each in pairs if label not in RIGHT)
        print(f"{language:10}{health:9.2f}{politics:10.2f}{others:16.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--sib", type=Path, help="the folder data/annotated of dadelani/sib-200")
    parser.add_argument("--cache", type=Path, help="where to keep vectors between runs")
    arguments = parser.parse_args()
    detector, data, test = Detector(CachedEmbedder(arguments.cache).embed), arguments.data, arguments.test
    score_english(detector, (test_sets if test else validation_sets)(data))
    score_lobsters(detector, lobsters(data, test))
    score_accounts(detector, data / "accounts", test)
    if arguments.sib:
        score_sib(detector, arguments.sib, test, LANGUAGES.split())


if __name__ == "__main__":
    main()
