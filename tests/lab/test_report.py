import csv
import io
import json
import math
import subprocess
import sys

import numpy as np
import pytest
from selectolax.lexbor import LexborHTMLParser

from lab.report import BarChart, LineChart, Page, Series, csv_text, json_text
from profiles.errors import TagveilError
from tagveil import lab_output
from tagveil.lab_output import Output, parse_rates
from tagveil.terminal import read_rate

HOSTILE = '"><script src=//x.example></script>'
RESULT = {"rows": [{"name": "a", "share": 0.5}]}


def drawn(chart):
    page = Page("Test")
    page.charts(chart)
    return LexborHTMLParser(page.html())


def test_text_stays_text_everywhere():
    page = Page(HOSTILE, HOSTILE)
    for add in (page.heading, page.paragraph, page.notice):
        add(HOSTILE)
    page.bullets([HOSTILE])
    page.headlines([(HOSTILE, HOSTILE)])
    page.table([HOSTILE], [[HOSTILE]], HOSTILE)
    page.table([HOSTILE], [[HOSTILE]], HOSTILE, folded=True)
    series = [Series(HOSTILE, [1.0], x=[0.0])] * 2
    page.charts(
        LineChart(HOSTILE, HOSTILE, HOSTILE, series, caption=HOSTILE, reference=(1, HOSTILE)),
        BarChart(HOSTILE, [HOSTILE], series, value_label=HOSTILE, reference=(1, HOSTILE)),
    )
    tree = LexborHTMLParser(page.html())
    assert not tree.css("script, [src], [href]")
    assert tree.css_first("td").text() == tree.css_first("svg").attributes["aria-label"] == HOSTILE


def test_points_lie_on_their_ticks_and_gaps_are_left_out():
    series = Series(
        "a", [0, None, math.nan, 0.4], x=[0, 0.2, 0.5, 1], low=[0, 0, 0, 0.3], high=[0, 0, 0, 0.5]
    )
    tree = drawn(LineChart("t", "x", "y", [series], y_percent=True))
    ticks = {text.text(): text.attributes for text in tree.css("text")}
    assert [(dot.attributes["cx"], dot.attributes["cy"]) for dot in tree.css("circle")] == [
        (ticks["0"]["x"], ticks["0%"]["y"]),
        (ticks["1"]["x"], ticks["40%"]["y"]),
    ]
    assert f"{ticks['1']['x']},{ticks['50%']['y']}" in tree.css_first(".band").attributes["points"]


def test_bars_are_in_proportion_and_grow_from_zero():
    bars = drawn(BarChart("t", ["a", "b"], [Series("s", np.array([-1.0, 3.0]))])).css("rect")
    (left, short), (zero, long) = ([float(bar.attributes[key]) for key in ("x", "width")] for bar in bars)
    assert (left + short, long) == pytest.approx((zero, 3 * short), abs=0.5)


def test_charts_with_nothing_to_show_still_draw():
    assert drawn(LineChart("t", "x", "y", [Series("a", [])])).css("svg")
    assert drawn(BarChart("t", [], [])).css("svg")


def test_csv_disarms_formulas_and_keeps_numbers():
    rows = [{"=key": text, "n": -1.5} for text in ("=1+1", " @SUM(A1)", "-2+3", "\t+1", "a,\nb")]
    header, *cells = csv.reader(io.StringIO(csv_text(rows)))
    assert header == ["'=key", "n"]
    assert [row[0] for row in cells] == ["'=1+1", "' @SUM(A1)", "'-2+3", "'\t+1", "a,\nb"]
    assert cells[0][1] == "-1.5"


def test_json_takes_numpy_and_undefined_numbers():
    assert json.loads(json_text({"a": np.array([1, np.nan]), "b": np.int64(2)})) == {"a": [1, None], "b": 2}


def test_the_report_builder_needs_no_heavy_library():
    code = "import sys, lab.report; print({'numpy', 'scipy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_files_are_private_and_survive_a_closed_pipe(tmp_path):
    def summary():
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        Output("x", inputs=[], out=tmp_path / "new").deliver(RESULT, page=lambda: Page("T"), summary=summary)
    files = sorted((tmp_path / "new").iterdir())
    assert [file.name for file in files] == ["x.csv", "x.html", "x.json"]
    assert json.loads(files[2].read_text()) == RESULT
    assert {file.stat().st_mode & 0o077 for file in files} == {0}


def test_bad_destinations_are_refused_before_the_run(tmp_path):
    data = tmp_path / "x.csv"
    data.write_text("kept")
    (tmp_path / "link").symlink_to(data)
    (tmp_path / "tags.dat").touch()
    for options, message in [
        ({"out": tmp_path}, "is an input"),
        ({"html": tmp_path / "link"}, "is an input"),
        ({"csv": tmp_path / "tags.dat"}, "is an input"),
        ({"html": tmp_path}, "is a folder"),
        ({"out": data / "results"}, "is a file"),
        ({"html": tmp_path / "a", "csv": tmp_path / "a"}, "two different reports"),
    ]:
        with pytest.raises(TagveilError, match=message):
            Output("x", inputs=[data], **options)


def test_a_comma_is_a_decimal_point_in_one_rate_and_a_separator_in_a_list():
    assert read_rate("0,2") == read_rate("20 %") == 0.2
    assert parse_rates("0.2, 10%,0.1") == [0.1, 0.2]
    for text in ("", "20", "nan", "a", "-0.1", "0,1"):
        with pytest.raises(TagveilError, match="--rates"):
            parse_rates(text)


def test_a_missing_extra_is_explained(monkeypatch):
    monkeypatch.setattr(lab_output, "find_spec", lambda name: None)
    with pytest.raises(TagveilError, match="lab extra"):
        lab_output.require_lab_extra()
