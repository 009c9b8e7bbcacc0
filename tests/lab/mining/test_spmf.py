from fractions import Fraction

import pytest

from lab.mining import spmf
from lab.mining.threshold import amount_of, parse_threshold
from profiles.errors import TagveilError


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "data.txt").write_bytes(text.encode(encoding))
        return spmf.SpmfFile(tmp_path / "data.txt")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "3 1:10:4 6\n2:0:0\n",
        "\ufeff3 1:10:4 6\r\n2:0:0",
        "3 1:10:4 6\r2:0:0\r",
        "# a note\n@ITEM=1=tea\n\n  3\t1 : 10 : 4  6 \n% more\n02:0:0\n\n",
    ],
)
def test_untidy_files_read_like_clean_ones(read, text):
    assert read(text).database().rows() == [{3: 4, 1: 6}, {2: 0}]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("1 2 3", "expected items:total:utilities"),
        ("1 x:3:1 2", "expected items:total:utilities"),
        ("1 2:1:-1 2", "whole numbers from 0"),
        ("1 2:3.5:1.5 2", "whole numbers"),
        ("1 2:3:3", "2 items have 1 utilities"),
        ("1 2:4:1 2", "the total is 4, but the utilities add up to 3"),
        ("7 2 7:3:1 1 1", "item 7 is listed twice"),
        (f"1:{10**30}:{10**30}", "passes 10,000,000,000,000"),
        (f"{10**30}:1:1", "passes 10,000,000,000,000"),
    ],
)
def test_a_malformed_row_is_reported_with_its_line(read, line, problem):
    with pytest.raises(TagveilError, match=f"data.txt, line 4: .*{problem}"):
        read(f"# note\n1:1:1\n\n{line}\n2:2:2\n").database()


def test_sequences_survive_a_round_trip(read):
    rows = read(" 2[4] 1[6] -1 2[1] -1 -2  SUtility:11\r\n5[1] -2").sequences()
    assert rows == [[{2: 4, 1: 6}, {2: 1}], [{5: 1}]]
    assert read(spmf.as_text(map(spmf.sequence_line, rows))).sequences() == rows


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("1[2] -1", "must end with -2"),
        ("1 -1 -2", "expected item"),
        ("1[2] 1[3] -1 -2", "listed twice"),
        ("1[2] -1 -2 SUtility:3", "the total is 3"),
        (f"1[{10**14}] -1 -2", "passes"),
    ],
)
def test_a_malformed_sequence_is_reported_with_its_line(read, line, problem):
    with pytest.raises(TagveilError, match=f"line 2: .*{problem}"):
        read(f"1[1] -1 -2\n{line}").sequences()


@pytest.mark.parametrize("text", ["3 1 3\n2", "3 -1 1 -1 -2\n2 -1 -2", "3 1:2:1 1\n2:1:1"])
def test_transactions_come_from_each_format(read, text):
    assert read(text).transactions() == [(1, 3), (2,)]


def test_mined_lines_serve_as_sensitive_patterns(read):
    assert read("\n5 1 #UTIL: 410\n9\n1 5").itemsets() == {(1, 5): 2, (9,): 3}
    assert read("1 5 -1 9 -1 #UTIL: 7").patterns() == {((1, 5), (9,)): 1}
    with pytest.raises(TagveilError, match="line 1: this is a sequence"):
        read("1 -1 2").itemsets()
    with pytest.raises(TagveilError, match="line 2: expected items with spaces"):
        read("1\n1,2").itemsets()


def test_empty_and_undecodable_files(read):
    with pytest.raises(TagveilError, match="has no rows"):
        read("# nothing\n")
    with pytest.raises(TagveilError, match="not UTF-8"):
        read("1:1:1", "utf-16")


@pytest.mark.parametrize(
    ("text", "amount"), [("2,500", 2500), ("1", 1), ("7%", 7), ("0.07", 7), ("0.5 %", 1)]
)
def test_thresholds_are_exact(text, amount):
    # In floats, 0.07 * 100 is above 7.
    assert amount_of(parse_threshold(text, "--x"), 100) == amount
    assert amount_of(Fraction(1, 2), 0) == 1


@pytest.mark.parametrize("text", ["0", "-5", "0%", "101%", "2.500", "0,350", "nan", "", "1e999"])
def test_bad_thresholds(text):
    with pytest.raises(TagveilError, match="--x takes"):
        parse_threshold(text, "--x")
