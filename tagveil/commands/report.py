"""`tagveil report`: the findings and risk of an export, with no proxy and no account."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from tagveil.lab_output import check_destination
from tagveil.terminal import JsonFlag, print_json, progress_bar, read_rate, warn

app = typer.Typer()


@app.command()
def report(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Bookmarks exported from a site or a browser.")
    ],
    rate: Annotated[
        str, typer.Option(metavar="SHARE", help="The share of decoys among all tags, as 0.2 or 20%.")
    ] = "0.1",
    strategy: Annotated[
        Literal["optimised", "tmn", "uniform"],
        typer.Option(case_sensitive=False, help="How decoys are spread over the categories."),
    ] = "optimised",
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="CATEGORY", help="A category to get no decoys. Repeat it, or use commas."),
    ] = None,
    population: Annotated[
        str, typer.Option(metavar="NAME", help="The crowd: delicious, bibsonomy, lastfm or uniform.")
    ] = "delicious",
    audience: Annotated[
        Literal["operator", "public"] | None,
        typer.Option(
            case_sensitive=False,
            help="Count everything (operator, the default for bookmarks), or only what visitors see "
            "(public, the default for posts).",
        ),
    ] = None,
    matters: Annotated[
        list[str] | None,
        typer.Option(
            "--matter",
            metavar="WORDS",
            help="Also rank the bookmarks by this private matter. May be repeated.",
        ),
    ] = None,
    folder_tags: Annotated[bool, typer.Option("--folder-tags", help="Count folder names as tags.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page with charts.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show what an export gives away, how unusual its tags are, and what to do."""
    from profiles.categories import category_named
    from profiles.categoriser.categoriser import word_costs
    from profiles.exports import read_export
    from profiles.findings.detector import Detector
    from profiles.matters.words import checked_words
    from profiles.meaning.sources import NoModelError
    from profiles.user import count_tags
    from tagveil.report import wording
    from tagveil.report.analysis import Analysis, Choices
    from tagveil.report.findings import LONG_WAIT, as_seen, find, find_by_words, first_findings
    from tagveil.report.matters import rank, remembering
    from tagveil.report.text import print_report
    from tagveil.tagging import load_categoriser, load_dismissals

    excluded = tuple(dict.fromkeys(map(category_named, " ".join(exclude or ()).replace(",", " ").split())))
    threshold, watch_words = _settings()
    choices = Choices(read_rate(rate), strategy, excluded, population.strip().lower(), "operator", threshold)
    choices.check()
    asked = list(map(checked_words, matters or ()))
    if html:
        check_destination(html, [file])
    with progress_bar("Reading") as progress:
        export = read_export(file, progress=progress, folder_tags=folder_tags)
    audience = audience or ("public" if export.posting else "operator")
    choices = replace(choices, audience=audience)
    tag_counts = count_tags(export.posts, audience, export.hidden_prefix)
    categoriser, dismissed = load_categoriser(), load_dismissals()
    embed = remembering(categoriser.embed) if asked else categoriser.embed
    detector, files = Detector(embed, watch_words), categoriser.embedder.files
    seen = as_seen(export.posts, audience, export.hidden_prefix)
    if len(seen) >= LONG_WAIT or not files.ready():
        for line in first_findings(seen, detector, dismissed, "post" if export.posting else "bookmark"):
            warn(line)
    unread = 0
    try:
        files.prepare()
        with progress_bar("Categorising tags") as progress:
            categories = categoriser(tag_counts, progress=progress)
        with progress_bar("Checking bookmarks") as progress:
            findings = find(seen, detector, dismissed, progress)
    except NoModelError as error:
        if asked:
            raise
        warn(f"{error} This report comes from words and addresses alone, and is unfinished.")
        categories, unread = categoriser.by_words(tag_counts), len(seen)
        findings = find_by_words(seen, detector, dismissed)
    with progress_bar("Ranking by your words") as progress:
        rankings = rank(asked, seen, embed, progress)
    analysis = Analysis(export, tag_counts, categories, findings, word_costs(), choices, unread, rankings)

    if as_json:
        print_json(analysis.as_json())
        if not analysis.enough_tags:
            warn(wording.too_few_tags(analysis))
    else:
        print_report(analysis)
    for line in filter(None, [*export.remarks, wording.warning(analysis)]):
        warn(line)
    if dismissed.urls or dismissed.words or dismissed.topics:
        warn("What you have dismissed on your sites is left out. `tagveil findings SITE --all` lists it.")
    if html:
        from lab.report import write_text
        from tagveil.report.page import report_page

        write_text(html, report_page(analysis, file.name))
        warn(f"Wrote {html}")


def _settings() -> tuple[float, tuple[str, ...]]:
    """The warning threshold and the watch-words."""
    from profiles.risk import DEFAULT_THRESHOLD_BITS
    from proxy.config.home import Home

    if not Home().config.exists():  # a first report need not wait for the settings' libraries to load
        return DEFAULT_THRESHOLD_BITS, ()
    from proxy.config import file as config_file

    settings = config_file.load(Home())
    return settings.risk.threshold_bits, settings.findings.words
