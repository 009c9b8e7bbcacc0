import json

import pytest

from lab.protect.accounts import load_people
from profiles.errors import TagveilError
from tests.support.helpers import tagveil
from tests.support.matters import ASTHMA, CLUES, ORDINARY, YORK, export

HEADER = "account\tfact\tkind\turl\ttitle\ttime\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "facts.tsv").write_text(f"account\tfact\town_words\na\tx\t{ASTHMA}\nb\ty\t{YORK}\n")
    rows = [("a", "x", "direct", post) for post in CLUES[ASTHMA]] + [
        ("b", "y", "indirect", x) for x in CLUES[YORK]
    ]
    rows += [("a", "-", "harmless", post) for post in ORDINARY[:10]]
    lines = ("\t".join([*first, post.url, post.title, ""]) + "\n" for *first, post in rows)
    (tmp_path / "bookmarks.tsv").write_text(HEADER + "".join(lines))
    return tmp_path


def test_looks_hide_only_clues_and_the_margin_has_its_cost(folder):
    (folder / "history.html").write_bytes(export(ORDINARY[10:]))
    done = tagveil("lab", "protect", folder, "--history", folder / "history.html", "--out", folder / "out")
    assert done.returncode == 0, done.stderr
    result = json.loads((folder / "out" / "protect.json").read_text())
    rows = {(row["looks"], row["margin"]): row for row in result["rows"]}
    assert (rows[0, 0]["clues_hidden"], rows[0, 0]["matters_hidden"]) == (0, 0)
    assert [rows[40, 0][f"{key}_hidden"] for key in ("clues", "matters", "harmless", "filler")] == [
        1,
        1,
        0,
        0,
    ]
    assert 0.15 < rows[0, 0.2]["account_hidden"] <= 0.2
    assert result["new_saves"]["clues_caught"] > 0.5 > result["new_saves"]["filler_caught"]
    assert (folder / "out" / "protect.html").read_text().count("<svg") >= 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("account,fact\n", "no column account"),
        (HEADER + "a\tx\tmaybe\tu\tt\t\n", "line 2: a row needs"),
        (HEADER + "a\ty\tdirect\tu\tt\t\n", "does not have this account and fact"),
        (HEADER + "a\tx\tdirect\tu\tt\t3/4/21\n", "write the time"),
        (HEADER + "a\tx\tdirect\tu\tt\t\n", "a clue in bookmarks.tsv for each fact"),
    ],
)
def test_a_bad_file_is_explained(folder, text, cause):
    (folder / "bookmarks.tsv").write_text(text)
    with pytest.raises(TagveilError, match=cause):
        load_people(folder)
