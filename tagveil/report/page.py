"""The report as one self-contained HTML page."""

from forgery.strategies import STRATEGIES
from lab.report import BarChart, LineChart, Page, Series
from profiles.categories import CATEGORIES
from profiles.findings.ranking import Finding
from tagveil.report import findings, matters, wording
from tagveil.report.analysis import Analysis


def report_page(analysis: Analysis, file_name: str) -> str:
    page = Page(f"What your {analysis.noun}s give away", file_name)
    page.heading(analysis.verdict.headline)
    (page.notice if analysis.verdict.level == "warning" else page.paragraph)(wording.verdict(analysis))
    page.paragraph(" ".join([*wording.reading(analysis), *analysis.export.remarks]))
    for ranking in analysis.matters:
        page.heading(ranking.title)
        page.paragraph(matters.CAVEAT)
        page.bullets(ranking.lines(analysis.noun))
    for finding in analysis.findings:
        _add_finding(page, finding, analysis.noun)
    if analysis.enough_tags:
        _add_reasons(page, analysis)
        _add_options(page, analysis)
    if (rare := wording.rare_table(analysis)).rows:
        page.heading("Tags that could identify you")
        page.paragraph(wording.RARE_TAGS)
        page.table(*rare)
    page.heading("Limits")
    page.bullets(wording.limits(analysis))
    page.heading("What to do")
    for step in analysis.advice:
        page.paragraph(step.text)
        if step.commands:
            page.bullets(step.commands)
    return page.html()


def _add_finding(page: Page, finding: Finding, noun: str) -> None:
    rows = [(findings.name(post, noun), why) for post, why, _ in finding.bookmarks]
    page.heading(findings.title(finding, noun))
    page.paragraph(findings.summary(finding))
    page.bullets(": ".join(row) for row in rows[: findings.SHOWN])
    if rest := rows[findings.SHOWN :]:
        page.table((noun.title(), "Why"), rest, f"{len(rest):,} more", folded=True)


def _headlines(analysis: Analysis) -> list[tuple[str, str]]:
    chosen = analysis.chosen
    figures = [
        (f"{analysis.risk_bits:.2f} bits", "your risk now"),
        (
            f"{chosen.plan.risk_bits:.2f} bits",
            f"with {wording.rate_text(chosen.rate)} {chosen.strategy} decoys",
        ),
        (wording.cost(chosen), "estimated change in recommendation quality"),
    ]
    if analysis.more_unusual_than is not None:
        figures.insert(1, (wording.rank(analysis.more_unusual_than), "of Delicious users are less unusual"))
    return figures


def _add_reasons(page: Page, analysis: Analysis) -> None:
    order = wording.category_order(analysis)
    names = [CATEGORIES[at] for at in order]
    page.heading("Your mix of interests")
    page.headlines(_headlines(analysis))
    page.paragraph(wording.why(analysis))
    page.charts(
        BarChart(
            "Your tags and the crowd's",
            names,
            [
                Series("You", analysis.profile[order].tolist()),
                Series("Crowd", analysis.population[order].tolist(), colour=7),
            ],
            value_label="Share of categorised tags",
            percent=True,
        ),
        BarChart(
            "Each category's part in the risk",
            names,
            [Series("Bits", analysis.terms[order].tolist(), colour=1)],
            value_label="Bits",
            caption="Categories that you use more than the crowd add to the risk. The parts sum to it.",
        ),
    )
    # Apart, each table fits a phone's screen.
    headings, rows = wording.categories_table(analysis, examples=6)
    page.table(headings[:-1], [row[:-1] for row in rows])
    page.table((headings[0], headings[-1]), [(row[0], row[-1]) for row in rows if row[-1]])


def _add_options(page: Page, analysis: Analysis) -> None:
    rates = [step / 20 for step in range(21)]
    curves = {name: [analysis.outcome(name, rate) for rate in rates] for name in STRATEGIES}
    page.heading("What decoys would achieve")
    if warning := wording.warning(analysis):
        page.notice(warning)
    page.paragraph(" ".join([wording.DECOYS, *wording.plan_summary(analysis)]))
    page.charts(
        LineChart(
            "Risk that remains",
            "Rate",
            "Bits",
            [
                Series(name, [each.plan.risk_bits for each in curve], x=rates)
                for name, curve in curves.items()
            ],
            x_percent=True,
            reference=(analysis.choices.threshold_bits, "threshold"),
        ),
        LineChart(
            "Estimated cost",
            "Rate",
            "Recommendation quality lost",
            [
                Series(name, [each.recommendation_loss for each in curve], x=rates)
                for name, curve in curves.items()
            ],
            x_percent=True,
            y_percent=True,
        ),
    )
    page.paragraph(wording.OPTIONS)
    page.table(*wording.options_table(analysis))
    page.paragraph(wording.OPTIONS_CAVEAT)
