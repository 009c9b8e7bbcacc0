import csv
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from profiles.categoriser import categoriser as module
from profiles.categoriser import head, lexicon
from profiles.categoriser.categoriser import Categoriser
from profiles.errors import TagveilError
from profiles.meaning.embedder import Embedder
from profiles.meaning.files import ModelFiles
from profiles.spelling import words_of
from tests.support.helpers import ROOT, shared_data

UNLISTED = {
    "jazz-piano": "Arts",
    "shareholder meeting": "Business",
    "kernel_modules": "Computers",
    "ChessEndgames": "Games",
    "cardiovascular": "Health",
    "sourdoughbread": "Home",
    "hiking trails": "Recreation",
    "astronomer": "Science",
    "tennisracket": "Sports",
}


@pytest.fixture(scope="module")
def categoriser():
    return Categoriser()


@pytest.mark.parametrize(
    ("tags", "category"),
    [
        (["web_design", "WebDesign", "webdesign", "web-design", "Web Design", "web.design"], "Computers"),
        (["c++", "C#", ".NET", "node.js", "Web2.0", "sécurité"], "Computers"),
        (
            ["jazz", "#jazz", " JAZZ ", ".jazz", "\uff4a\uff41\uff5a\uff5a", "topic:jazz", "cinéma", "books"],
            "Arts",
        ),
        (["café", "cafe\u0301", "via-ferrata"], "Recreation"),
        (["cupboards", "crème_brûlée", "pastries"], "Home"),
        (["Fußball"], "Sports"),
    ],
)
def test_spellings_share_a_category(categoriser, tags, category):
    assert categoriser(tags) == dict.fromkeys(tags, category)


def test_filing_tags_have_no_category_and_need_no_model(tmp_path):
    tags = ["toread", "to_read", "ToRead!", "via:music", "via_bbc", "for:bob", "system:unfiled", "@jazzfan"]
    tags += ["2024", "2024-03-01", "March2024", "3rd-may", "https://example.org/jazz", "", "***"]
    assert Categoriser(Embedder(ModelFiles(tmp_path)))(tags) == dict.fromkeys(tags)


def test_unlisted_tags_go_to_the_model(categoriser, tmp_path):
    assert not any(lexicon.find_entry(words_of(tag)) for tag in UNLISTED)
    assert categoriser(UNLISTED) == UNLISTED
    with pytest.raises(TagveilError, match="model_dir"):
        Categoriser(Embedder(ModelFiles(tmp_path)))(UNLISTED)


def test_words_alone_give_what_the_lexicon_knows(tmp_path):
    categoriser = Categoriser(Embedder(ModelFiles(tmp_path)))
    assert categoriser.by_words(["jazz", "astronomer"]) == {"jazz": "Arts", "astronomer": None}


def test_tags_in_other_languages_and_scripts_have_categories(categoriser):
    tags = {
        "музыка": "Arts",
        "サッカー": "Sports",
        "编程": "Computers",
        "ogrodnictwo": "Home",
        "राजनीति": "Society",
    }
    assert categoriser(tags) == tags


def test_gibberish_has_no_category(categoriser):
    tags = ["xqzvk", "9f86d081884c7d65", "edte611"]
    assert categoriser(tags) == dict.fromkeys(tags)


def test_corrections_come_first():
    corrected = Categoriser(corrections={"python": "Science", "jazz": None, "toread": "Arts", "café": "Home"})
    assert corrected(["Python", "jazz", "toread", "CAFE\u0301", "linux"]) == {
        "Python": "Science",
        "jazz": None,
        "toread": "Arts",
        "CAFE\u0301": "Home",
        "linux": "Computers",
    }


@settings(max_examples=60, deadline=None)
@given(st.text(st.characters(exclude_categories=()), max_size=30))
def test_any_text_gets_the_category_of_its_key(categoriser, tag):
    assert categoriser([tag])[tag] == categoriser([f" {tag.lower()} "])[f" {tag.lower()} "]


def test_absurd_tags_are_read_only_at_the_start(categoriser):
    tags = [
        "guitar chords" + " " * 200 + "tennis " * 100_000,
        "1" * 1_000_000 + "x",
        "\ufdfa" * 10_000,
        "\0\udc80",
    ]
    assert list(categoriser(tags).values()) == ["Arts", None, "Society", None]  # the ligature is a blessing


def test_threads_can_share_one():
    shared = Categoriser()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shared, [UNLISTED] * 4)) == [UNLISTED] * 4


def test_the_cache_is_used_and_bounded(monkeypatch, categoriser):
    monkeypatch.setattr(module, "CACHED_TAGS", 2)
    small, read = Categoriser(), []
    monkeypatch.setattr(small, "embed", lambda texts: read.append(texts[0]) or categoriser.embed(texts))
    for tag in ["astronomer", "astronomer", "geologist", "physicist", "astronomer"]:
        small([tag])
    assert read == ["astronomer", "geologist", "physicist", "astronomer"]


def test_progress_counts_distinct_tags(categoriser):
    calls = []
    categoriser((str(number % 250) for number in range(500)), progress=lambda *call: calls.append(call))
    assert calls == [(200, 250), (250, 250)]


def test_the_fingerprint_follows_corrections_lexicon_and_head(tmp_path, monkeypatch):
    monkeypatch.setattr(lexicon, "FOLDER", shutil.copytree(lexicon.FOLDER, tmp_path / "lexicon"))
    monkeypatch.setattr(head, "FILE", shutil.copy(head.FILE, tmp_path / "head.npz"))
    seen = [Categoriser().fingerprint, Categoriser(corrections={"jazz": None}).fingerprint]
    assert Categoriser().fingerprint == seen[0]
    for path in (lexicon.lexicon_file("Arts"), head.FILE):
        path.write_bytes(path.read_bytes() + b" x")
        seen.append(Categoriser().fingerprint)
    assert len(set(seen)) == 4


def test_the_model_loads_only_when_needed_and_without_telemetry(tmp_path):
    code = """
import os, sys
from profiles.categoriser.categoriser import Categoriser

def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))

sys.addaudithook(watch)
categoriser = Categoriser()
categoriser(["jazz", "toread"])
assert not {"onnxruntime", "sentencepiece", "huggingface_hub"} & set(sys.modules)
categoriser.embedder.files.prepare()
assert not {"onnxruntime", "sentencepiece"} & set(sys.modules)
categoriser(["astronomer"])
"""
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    output = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=environment, text=True)
    assert output.split() == ["1"]


def test_most_plain_tags_land_where_expected(categoriser):
    with (ROOT / "scripts" / "plain_tags_test.tsv").open(encoding="utf-8") as file:
        labels = {row["tag"]: row["category"] for row in csv.DictReader(file, delimiter="\t")}
    assert np.mean([(found or "none") == labels[tag] for tag, found in categoriser(labels).items()]) >= 0.85


def test_directory_pages_score_at_least_055():
    data = shared_data("odp/dmoz_pages_test.tsv").parent.parent
    command = [sys.executable, "-m", "scripts.evaluate_categoriser", data, "--test"]
    output = subprocess.check_output(command, cwd=ROOT, encoding="utf-8")
    assert float(output.split("one vote a keyword")[1].split()[0]) >= 0.55
