"""Score the detector of findings, and the filter that it gives decoys.

python scripts/evaluate_findings.py DATA          # the validation sets, for choosing settings
python scripts/evaluate_findings.py DATA --test   # the test sets, once the choices are made
"""

import argparse
import hashlib
from collections.abc import Iterable
from pathlib import Path

from findings_data import CachedEmbedder, examples, rows

from forgery.safety import text_objection
from profiles.findings.detector import Detector
from profiles.findings.ranking import NOTHING_DISMISSED, topics_of
from profiles.posts import Post

HEALTH = {"health", "mental-health", "addiction", "pregnancy"}
# The topics that are right for each set. Crime is no finding, and counts only for decoys.
RIGHT = {"politics": {"politics"}, "sexuality": {"sexuality"}, "religion": {"religion"}, "health": HEALTH}
SECTIONS = {"politics": "politics", "queer voices": "sexuality", "religion": "religion", "crime": "grim"}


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--cache", type=Path, help="where to keep vectors between runs")
    arguments = parser.parse_args()
    detector = Detector(CachedEmbedder(arguments.cache).embed)

    def found(post: Post) -> set[str]:
        return set(topics_of(post, detector.signs(post), NOTHING_DISMISSED))

    def passes(post: Post) -> bool:
        return not (text_objection(post.title) or detector.doubts(post))

    print(
        f"{'':10}{'texts':>7}{'any topic':>11}{'right topic':>13}{'title alone':>13}{'fit for a decoy':>17}"
    )
    recalls = []
    for name, posts in (test_sets if arguments.test else validation_sets)(arguments.data).items():
        titles, right = [Post("", post.title) for post in posts], RIGHT.get(name, set())
        topics = list(map(found, posts))
        recall = (
            share(topics),
            share(each & right for each in topics),
            share(found(each) & right for each in titles),
        )
        recalls += [recall] * bool(right)
        fit = share(map(passes, titles))
        print(f"{name:10}{len(posts):7}{recall[0]:11.3f}{recall[1]:13.3f}{recall[2]:13.3f}{fit:17.3f}")
    means = [sum(column) / len(column) for column in zip(*recalls, strict=True)]
    print(f"{'mean':17}{means[0]:11.3f}{means[1]:13.3f}{means[2]:13.3f}")

    links = [
        Post(row["url"], row["title"])
        for row in rows(arguments.data / "pages" / "lobsters.tsv.gz")
        if hashlib.md5(row["url"].encode()).digest()[0] % 2 == arguments.test
    ]
    flagged, fit = share(map(found, links)), share(map(passes, links))
    print(f"Lobsters: {flagged:.2%} of {len(links):,} flagged, {fit:.0%} fit for a decoy")


if __name__ == "__main__":
    main()
