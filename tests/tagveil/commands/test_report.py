import json
import math

import pytest
from typer.testing import CliRunner

from profiles.errors import TagveilError
from tagveil.commands.report import app
from tests.support.export_files import netscape, post, save
from tests.support.helpers import tagveil

# The lexicon or a rule settles each of these tags, so no model is needed.
HOSTILE = "via:<script>\x1b[2J[bold]"
POSTS = [
    *(post(at, "Football", "toread") for at in range(40)),
    *(post(at, "python", public=False) for at in range(40, 60)),
    *(post(at, HOSTILE) for at in range(60, 62)),
    post(62, url="place:sort=8"),
]


@pytest.fixture
def export(tmp_path):
    return save(tmp_path, netscape(POSTS))


def report(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def figures(*arguments):
    return json.loads(report(*arguments, "--json").stdout)


def test_the_json_carries_figures_that_agree_with_each_other(export):
    result = json.loads(tagveil("report", export, "--rate", "20%", "--json").stdout)
    assert (result["bookmarks"], result["skipped"], result["real_tags"]) == (62, 1, 60)
    assert result["tag_counts"] == {"football": 40, "toread": 40, "python": 20, HOSTILE.lower(): 2}
    assert result["uncategorised_share"] == pytest.approx(42 / 102)
    own, crowd, mix = result["profile"], result["population"], result["plan"]["shares"]
    assert own["Sports"] == pytest.approx(2 / 3)

    def bits(shares):
        return sum(share * math.log2(share / crowd[name]) for name, share in shares.items() if share)

    assert result["risk_bits"] == pytest.approx(bits(own))
    apparent = {name: 0.8 * own[name] + 0.2 * mix[name] for name in own}
    assert result["plan"]["risk_bits"] == pytest.approx(bits(apparent))
    assert result["plan"]["decoy_tags"] == 15
    assert len(result["options"]) == 15


def test_the_terminal_report_explains_itself(export):
    text = report(export).stdout
    for phrase in (
        "Skipped 1: a browser's saved search",
        "41% of the tags have no category",
        "above the warning threshold of 0.7",
        "stand out most in Sports",
        "of recommendation quality",
        "do not hide a single bookmark",
        "via:<script>\\x1b[2j[bold]",
    ):
        assert phrase in text
    assert "\x1b" not in text


def test_the_threshold_comes_from_the_config(export, private_home):
    (private_home / "config.toml").write_text("[risk]\nthreshold_bits = 9\n")
    assert "within the warning threshold of 9" in report(export).stdout


def test_too_few_tags_give_no_figure_except_in_json(export, tmp_path):
    text = report(export, "--audience", "public", "--html", tmp_path / "page.html").stdout
    for view in (text, (tmp_path / "page.html").read_text()):
        assert "too few tags" in view
        assert "bits" not in view
    result = figures(export, "--audience", "public")
    assert (result["real_tags"], result["enough_tags"], result["risk_bits"] > 0) == (40, False, True)


def test_an_untagged_export_suggests_its_folders(tmp_path):
    path = save(tmp_path, '<DT><H3>Python</H3><DL><DT><A HREF="http://a.org">a</A></DL>')
    assert "--folder-tags" in report(path).stdout
    assert figures(path)["risk_bits"] == 0
    assert figures(path, "--folder-tags")["tag_counts"] == {"python": 1}


def test_a_plan_that_would_raise_the_risk_is_called_out(tmp_path):
    tags = ["python"] * 30 + ["music"] * 20 + ["dictionary"] * 10
    path = save(tmp_path, netscape(post(at, tag) for at, tag in enumerate(tags)))
    assert report(path).stderr == ""
    result = report(path, "--strategy", "uniform", "--rate", "0.9")
    assert "the uniform strategy would raise your risk" in result.stderr
    assert "worse" in result.stdout
    exclusions = ("--exclude", "computers, arts", "--exclude", "Reference", "--rate", "0.9")
    assert "excluding Computers, Arts and Reference would raise" in report(path, *exclusions).stderr
    assert figures(path, *exclusions)["plan"]["shares"]["Arts"] == 0


def test_another_population_gives_no_rank(export):
    result = figures(export, "--population", "uniform", "--rate", "1")
    assert result["population"]["Arts"] == pytest.approx(1 / 13)
    assert (result["more_unusual_than"], result["plan"]["decoy_tags"]) == (None, None)


def test_the_page_stands_alone_and_keeps_tags_as_text(export, tmp_path):
    report(export, "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert page.count("<svg") == 4
    assert "via:&lt;script&gt;" in page
    assert not any(sign in page for sign in ("<script", "src=", "href=", "url("))


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--rate", "20", "from 0 to 1"),
        ("--rate", "nan", "from 0 to 1"),
        ("--rate", "lots", "one share"),
        ("--exclude", "Cats", "not a category"),
        ("--population", "mars", "not a bundled population"),
    ],
)
def test_bad_options_name_the_way_out(export, option, value, cause):
    with pytest.raises(TagveilError, match=cause):
        report(export, option, value)


def test_the_page_never_replaces_the_export(export):
    with pytest.raises(TagveilError, match="would be overwritten"):
        report(export, "--html", export)
    assert export.read_text() == netscape(POSTS)
