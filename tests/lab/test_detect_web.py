import gzip
import json
import random
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from forgery.account import host_of
from forgery.timing import DAY, HOUR
from lab.detect import workers
from lab.detect.histories import beyond_decoys, load_histories
from lab.simulation.cast import History
from lab.simulation.web import Web
from profiles.errors import TagveilError
from profiles.posts import Post
from tagveil.commands.lab_detect import app
from tests.lab.test_detect import START, load
from tests.support.feed_web import SUBJECTS, articles

HEADER = "url\ttitle\ttags\ttime\tnotes_length\n"


def iso(time):
    return datetime.fromtimestamp(time, UTC).isoformat()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three histories, one of them an export, and links of which those on `late` hosts come after them all."""
    folder, rng = tmp_path_factory.mktemp("histories"), random.Random(0)
    for name in ("a.tsv.gz", "b.tsv", "c.html"):
        rows = [
            (
                f"https://club{n}.example.org/races/{n}/full-results",
                f"Results of race {n} in full",
                tag,
                START + n * HOUR,
            )
            for n, tag in enumerate(rng.choices(["golf", "rugby", "cycling"], k=100))
        ]
        if name == "c.html":
            links = (
                f'<DT><A HREF="{u}" ADD_DATE="{time}" TAGS="{tag}">{title}</A>\n'
                for u, title, tag, time in rows
            )
            text = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL>\n" + "".join(links)
        else:
            text = HEADER + "".join(f"{u}\t{title}\t{tag}\t{iso(time)}\t0\n" for u, title, tag, time in rows)
        (folder / name).write_bytes(gzip.compress(text.encode()) if name.endswith("gz") else text.encode())
    links = [
        f"{iso(START + days * DAY)[:10]}\t{post.url}-{copy}\t{post.title}\n"
        for host, days in (("early", -99), ("late", 30))
        for subject in SUBJECTS
        for post in articles(subject, f"{host}.{subject}.net")
        for copy in range(3)
    ]
    (folder / "web").mkdir()
    (folder / "web" / "links.tsv").write_text("date\turl\ttitle\n" + "".join(links))
    (folder / "web" / "other.tsv").write_text("category\tfeed\nArt\tx\n")
    return folder


def test_a_link_is_no_decoy_before_its_date(folder):
    posts = load_histories([folder / "a.tsv.gz", folder / "b.tsv"]).posts["b.tsv"]
    stage = workers.Stage(load, (), 0.2, HOUR, 0)
    decoys = workers.replay_history(stage, "tagveil", History("b", posts, 25), Web(folder / "web"))
    assert len(decoys) == 25
    assert {host_of(decoy.url).partition(".")[0] for decoy in decoys} == {"early"}


def test_the_command_attacks_histories_and_exports(folder, monkeypatch):
    monkeypatch.setattr("tagveil.tagging.load_categoriser", load)
    files = [str(folder / name) for name in ("a.tsv.gz", "b.tsv", "c.html")]
    options = ["--web", str(folder / "web"), "--attackers", "page,page-feeds", "--out", str(folder / "out")]
    assert "nothing to find" in CliRunner().invoke(app, [*files, *options]).stdout
    result = json.loads((folder / "out" / "detect.json").read_text())
    rows = {(row["generator"], row["attacker"]): row for row in result["rows"]}
    assert set(rows["tagveil", "page"]["auc_by_account"]) == {"a.tsv.gz", "b.tsv", "c.html"}
    assert rows["tagveil-bundled", "page"]["auc"] > 0.9
    assert rows["tagveil", "page-feeds"]["auc"] == 1
    assert rows["hiding", "afterwards"]["auc"] is None
    assert "example.org" not in json.dumps(result)


def test_bookmarks_that_no_decoy_may_resemble_are_counted():
    plain = Post("https://example.org/a", "A title of five words")
    others = [
        replace(plain, url="https://example.org/a?page=2"),
        replace(plain, url="https://gist.github.com/a"),
        replace(plain, title="Home"),
        replace(plain, notes="x" * 500),
    ]
    assert beyond_decoys([plain, *others]) == 0.8


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("https://a.org/\tT\tgolf\tyesterday\t0\n", "line 2: a row needs"),
        ("https://a.org/\tT\n", "line 2: 2 cells"),
        ("https://a.org/\tT\tgolf\t2024-01-01\t0\n", "has 1 bookmarks"),
    ],
)
def test_a_bad_history_is_refused_with_its_cause(folder, tmp_path, rows, message):
    (tmp_path / "bad.tsv").write_text(HEADER + rows)
    with pytest.raises(TagveilError, match=message):
        load_histories([tmp_path / "bad.tsv", folder / "b.tsv"])


def test_what_is_missing_is_named(folder, tmp_path):
    with pytest.raises(TagveilError, match="different names"):
        load_histories([folder / "b.tsv", folder / "b.tsv"])
    with pytest.raises(TagveilError, match="date, url and title"):
        Web(tmp_path)


def test_one_history_is_enough_and_its_language_gives_english_decoys_away(tmp_path, monkeypatch):
    monkeypatch.setattr("tagveil.tagging.load_categoriser", load)
    title = "Les résultats complets de la course, étape par étape"
    rows = (f"https://example.org/{n}\t{title}\tgolf\t{iso(START + n * HOUR)}\t0\n" for n in range(200))
    (tmp_path / "french.tsv").write_text(HEADER + "".join(rows))
    run = CliRunner().invoke(app, [str(tmp_path / "french.tsv"), "--attackers", "language", "--json"])
    assert json.loads(run.stdout)["rows"][0]["auc"] > 0.9
    assert "Replaying and attacking: 100%" in run.stderr
