import json
import math

import pytest
from typer.testing import CliRunner

from profiles.errors import TagveilError
from tagveil.commands.report import app
from tests.support.export_files import netscape, post, save
from tests.support.helpers import tagveil
from tests.support.proxy_harness import Harness
from tests.support.tool_exports import mastodon_outbox

# The lexicon or a rule settles each of these tags.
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


TOKEN = "s3cr3tT0ken99abc"
REVEALING = [
    *(post(at, title=f"Living with HIV, part {at} <b>") for at in range(7)),
    post(7, title="How to write a cover letter", public=False),
    post(8, url=f"https://example.org/feed?token={TOKEN}", title=f"example.org/feed?token={TOKEN}"),
    post(9, title="A sourdough loaf", notes="for after the divorce lawyer"),
]


def views(tmp_path, posts, *arguments):
    text = report(save(tmp_path, netscape(posts)), "--html", tmp_path / "page.html", *arguments).stdout
    return text, (tmp_path / "page.html").read_text()


def test_findings_follow_the_audience_and_the_watch_words(tmp_path, private_home):
    (private_home / "config.toml").write_text('[findings]\nwords = ["Sourdough"]\n')
    path = save(tmp_path, netscape(REVEALING))
    findings = {each["topic"]: each["bookmarks"] for each in figures(path)["findings"]}
    assert next(iter(findings)) == "health"
    counts = {"health": 7, "job-hunt": 1, "secrets": 1, "legal": 1, "watch-words": 1}
    assert {topic: len(bookmarks) for topic, bookmarks in findings.items()} == counts
    assert findings["legal"] == [
        {
            "url": "https://example.org/9",
            "title": "A sourdough loaf",
            "why": "its notes touch on legal matters",
            "public": True,
        }
    ]
    seen = {each["topic"] for each in figures(path, "--audience", "public")["findings"]}
    assert seen == set(counts) - {"job-hunt"}


def test_findings_lead_the_report_even_under_the_threshold(tmp_path, private_home):
    (private_home / "config.toml").write_text("[risk]\nthreshold_bits = 9\n")
    text, page = views(tmp_path, [*REVEALING, *(post(at, "football") for at in range(10, 70))])
    assert text.startswith("10 bookmarks may give you away.")
    for view in (text, page):
        assert "An onlooker might infer that you are looking for another job." in view
        assert "How to write a cover letter (example.org), private: its title has “cover letter”" in view
        ending = view.partition("What to do")[2]
        assert "tagveil hide NAME --topic health" in ending
        assert "can read even the 1 private bookmark" in ending
        assert TOKEN not in view
    assert (text.count("Living with HIV"), page.count("Living with HIV")) == (5, 7)
    assert "<b>" not in page


def test_the_ending_tells_a_low_risk_from_a_high_one(tmp_path, private_home):
    posts = [post(at, "football") for at in range(60)]
    text, page = views(tmp_path, posts, "--audience", "public", "--exclude", "Health")
    rate = figures(save(tmp_path, netscape(posts)), "--exclude", "Health")["curing_rate"]
    assert 'class="notice"' in page
    assert "A decoy is a bookmark" in text
    assert "tagveil hide NAME --to-threshold" in text
    assert f"at least {rate:.0%} of your tags" in text
    assert text.endswith("NAME --mode forge --audience public --rate auto --max-rate 0.95 --exclude Health\n")
    (private_home / "config.toml").write_text("[risk]\nthreshold_bits = 9\n")
    text, page = views(tmp_path, posts)
    assert 'class="notice"' not in page
    for view in (text, page):
        assert "usually missed" in view
        assert "tagveil review NAME" in view.partition("What to do")[2]


def test_everyday_words_are_not_listed_as_rare(tmp_path):
    path = save(tmp_path, netscape(post(at, "tennis", "favourite", "project-zorblat") for at in range(3)))
    assert [row["tag"] for row in figures(path)["rare_tags"]] == ["project-zorblat"]


@pytest.mark.parametrize(
    ("heading", "audience", "seen"),
    [
        ("Shaarli export of all bookmarks on Mon, 01 Jan 24 10:00:00 +0000", "public", False),
        ("Shaarli export of all bookmarks on Mon, 01 Jan 24 10:00:00 +0000", "operator", True),
        ("Bookmarks", "public", True),
    ],
)
def test_shaarli_keeps_dot_tags_from_visitors(tmp_path, heading, audience, seen):
    text = netscape([post(0, "python", ".hiv")]).replace("<H1>Bookmarks", f"<H1>{heading}")
    result = figures(save(tmp_path, text), "--audience", audience)
    assert (".hiv" in result["tag_counts"], bool(result["findings"])) == (seen, seen)


def test_an_archive_of_posts_is_judged_as_visitors_see_it_and_each_finding_links_to_its_post(tmp_path):
    posts = [post(0), post(1, public=False)]
    outbox = json.loads(mastodon_outbox(posts))
    words = [f"Chemotherapy today, diary at https://example.org/d?token={TOKEN}", "My antidepressants"]
    for item, content in zip(outbox["orderedItems"], words, strict=True):
        item["object"]["content"] = content
    text = report(save(tmp_path, json.dumps(outbox))).stdout
    assert text.startswith("1 post may give you away.")
    assert f"<{posts[0].url}>" in text
    assert "Delete there whatever you mind" in text
    for absent in (TOKEN, "antidepressants", "tagveil hide"):
        assert absent not in text


def test_without_the_model_words_give_a_report_that_is_marked_as_unfinished(tmp_path, private_home):
    Harness(private_home).configure("categoriser", model_dir="nowhere")
    rows = "url,title,tags\nhttps://example.org/1,Living with lupus,jazz astronomer\n"
    (tmp_path / "links.csv").write_text(rows)
    result = report(tmp_path / "links.csv", "--json")
    shown = json.loads(result.stdout)
    assert (shown["unfinished"], [each["topic"] for each in shown["findings"]]) == (True, ["health"])
    assert all(words in result.stderr for words in ("First findings", "model is missing", "unfinished"))
