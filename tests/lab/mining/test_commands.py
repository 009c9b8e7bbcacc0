import csv
import json
import sys

import pytest

from lab.mining.spmf import SpmfFile
from tagveil.cli import main
from tests.lab.mining.cases import SURVEY, letters, mine, write_rows
from tests.support.helpers import tagveil

SEQUENCES = "1[4] 2[6] -1 3[10] -1 -2 SUtility:20\n1[2] -1 3[5] -1 -2 SUtility:7\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows(tmp_path / "data.txt", SURVEY)
    (tmp_path / "secret.txt").write_text("3 5 6\n2 3 5\n")
    (tmp_path / "sequences.txt").write_text(SEQUENCES)
    (tmp_path / "plain.txt").write_text("1 2\n1 2 3\n4\n" * 40)


@pytest.fixture
def lab(monkeypatch, capfd):
    """Runs in this process, which spares a start-up for each case. Returns (output, errors)."""

    def run(line, status=0):
        monkeypatch.setattr(sys, "argv", ["tagveil", "lab", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        captured = capfd.readouterr()
        assert stop.value.code == status, captured.err
        return captured

    return run


def test_mine_prints_only_spmf_lines():
    result = tagveil("lab", "mine", "data.txt", "--min-utility", "338")
    assert result.stdout == "2 5 6 #UTIL: 345\n3 5 6 #UTIL: 338\n5 6 #UTIL: 410\n"


def test_mine_recognises_sequences(lab):
    assert lab("mine sequences.txt --min-utility 20").out == "1 -1 3 -1 #UTIL: 21\n1 2 -1 3 -1 #UTIL: 20\n"


def test_mine_writes_json_and_a_file(lab, tmp_path):
    result = json.loads(lab("mine data.txt --min-utility 35% --max-size 1 --json --out found.txt").out)
    assert (result["min_utility"], result["rows"]) == (273, [{"items": [6], "utility": 296}])
    assert (tmp_path / "found.txt").read_text() == "6 #UTIL: 296\n"


def test_hide_writes_data_without_the_secrets(lab, tmp_path):
    data = tmp_path / "data.txt"
    data.write_text("@ITEM=1=tea\n" + data.read_text())
    result = json.loads(
        lab("hide data.txt --min-utility 234 --sensitive secret.txt --out new.txt --json").out
    )
    written = SpmfFile(tmp_path / "new.txt")
    after = mine(written.database().rows(), 234)
    assert not after.keys() & {letters("CEF"), letters("BCE")}
    assert (result["rows"][0]["method"], result["rows"][0]["mc_count"]) == ("ilp", 13 - len(after))
    assert written.header == ["@ITEM=1=tea"]


def test_hide_compares_methods_in_a_table_and_chart(lab, tmp_path):
    options = "--method HHUIF,msicf --method ga-insertion,ppumgat+ --generations 3 --html r.html --csv r.csv"
    printed = lab(f"hide data.txt --min-utility 234 --sensitive secret.txt {options}").out
    rows = list(csv.DictReader((tmp_path / "r.csv").read_text().splitlines()))
    assert [row["threshold"] for row in rows] == ["absolute", "absolute", "relative", "relative"]
    assert [row["mc_count"] for row in rows[:2]] == ["10", "7"]
    page = (tmp_path / "r.html").read_text()
    assert "<svg" in page
    assert all(row["method"] in page and row["method"] in printed for row in rows)


@pytest.mark.parametrize(
    ("options", "exposed"), [("30%", 0), ("234 --repeat", 0), ("234", 2), ("30% --threshold absolute", 2)]
)
def test_a_share_stays_hidden_at_the_same_share_of_the_new_total(lab, options, exposed):
    lab(f"hide data.txt --sensitive secret.txt --method hhuif --out new.txt --min-utility {options}")
    found = {line.split(" #")[0] for line in lab("mine new.txt --min-utility 30%").out.split("\n")}
    assert len(found & {"3 5 6", "2 3 5"}) == exposed


def test_hide_warns_when_a_secret_is_left_high(lab):
    command = "hide data.txt --min-utility 30% --sensitive secret.txt --method hhuif --threshold relative"
    assert "left 2 of the sensitive patterns high. Add --repeat" in lab(command).err


def test_hide_names_a_secret_that_is_not_high(lab):
    assert (
        "line 2: this pattern is below"
        in lab("hide data.txt --min-utility 300 --sensitive secret.txt --method msicf").err
    )


def test_one_refusal_leaves_the_rest_of_a_comparison(lab, tmp_path):
    write_rows(tmp_path / "data.txt", SURVEY[:1])
    result = json.loads(
        lab("hide data.txt --min-utility 70 --sensitive secret.txt --method ga-insertion,hhuif --json").out
    )
    assert [row["method"] for row in result["rows"]] == ["hhuif"]
    assert "ga-insertion gave no result" in result["warnings"][0]


def test_hide_takes_every_high_sequence_or_the_chosen_ones(lab, tmp_path):
    assert len(json.loads(lab("hide sequences.txt --min-utility 15 --json").out)["rows"]) == 6
    lab("hide sequences.txt --min-utility 15 --out new.txt")
    assert lab("mine new.txt --min-utility 15").out == ""
    (tmp_path / "secret.txt").write_text("2 -1 3\n")
    lab("hide sequences.txt --min-utility 16 --sensitive secret.txt --method hhusp --out new.txt")
    assert lab("mine new.txt --min-utility 16").out == "1 -1 3 -1 #UTIL: 16\n"


def test_noisy_reports_and_writes_the_noisy_rows(lab, tmp_path):
    command = "noisy plain.txt --items 60 --min-support 50% --noisy-out noisy.txt"
    result = json.loads(lab(f"{command} --seed 1 --json --out reports").out)
    assert (result["frequent"], result["missed"], result["false"], result["noisy_items"]) == (3, 0, 0, 240)
    assert "<svg" in (tmp_path / "reports" / "noisy.html").read_text()
    assert [len(row) for row in SpmfFile(tmp_path / "noisy.txt").transactions()[:3]] == [4, 6, 2]


def test_noise_is_unpredictable_unless_seeded(lab, tmp_path):
    def noise(option):
        assert (
            "weak privacy"
            in lab(f"noisy plain.txt --items 60 --min-support 999 --noisy-out n.txt {option}").out
        )
        return (tmp_path / "n.txt").read_text()

    assert noise("") != noise("")
    assert noise("--seed 3") == noise("--seed 3")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mine plain.txt --min-utility 5", "plain.txt, line 1"),
        ("mine absent.txt --min-utility 5", "absent.txt"),
        ("mine data.txt --min-utility 1 --max-patterns 10", "Raise the threshold"),
        ("mine data.txt --min-utility 5 --out data.txt", "would be overwritten"),
        ("hide data.txt --min-utility 5", "--sensitive"),
        ("hide data.txt --min-utility 5 --sensitive secret.txt --out data.txt", "would be overwritten"),
        ("hide data.txt --min-utility 5 --sensitive secret.txt --out secret.txt", "would be overwritten"),
        ("hide data.txt --min-utility 5 --sensitive secret.txt --out x --html x", "its own file"),
        ("hide data.txt --min-utility 5 --sensitive secret.txt --out x --method all", "one method"),
        ("hide data.txt --min-utility 5 --sensitive secret.txt --method hhusp", "not a method for itemsets"),
        ("hide data.txt --min-utility 5 --sensitive secret.txt --weights 1,nan,1", "--weights"),
        ("noisy plain.txt --noise nan", "--noise"),
        ("noisy plain.txt", "--items"),
        ("noisy plain.txt --noisy-out plain.txt", "would be overwritten"),
    ],
)
def test_mistakes_get_advice_and_change_no_file(lab, tmp_path, line, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in lab(line, status=1).err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
