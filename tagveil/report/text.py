"""The report in the terminal."""

from tagveil.report import findings, matters, wording
from tagveil.report.analysis import Analysis
from tagveil.report.prose import heading, paragraph
from tagveil.terminal import print_table, say


def print_report(analysis: Analysis) -> None:
    say(f"{analysis.verdict.headline}.\n")
    paragraph(wording.verdict(analysis))
    say()
    paragraph(" ".join(wording.reading(analysis)))
    for ranking in analysis.matters:
        heading(ranking.title)
        paragraph(matters.CAVEAT)
        for line in ranking.lines(analysis.noun)[: matters.SHOWN]:
            paragraph(line, bullet=True)
    for finding in analysis.findings:
        heading(findings.title(finding, analysis.noun))
        paragraph(findings.summary(finding))
        for post, why, _ in finding.bookmarks[: findings.SHOWN]:
            paragraph(f"{findings.name(post, analysis.noun)}: {why}", bullet=True)
        if (rest := len(finding.bookmarks) - findings.SHOWN) > 0:
            paragraph(f"and {rest:,} more, which --html and --json list", bullet=True)
    if analysis.enough_tags:
        heading("Your mix of interests")
        paragraph(wording.why(analysis))
        say()
        print_table(*wording.categories_table(analysis, examples=3))
        heading("What decoys would achieve")
        paragraph(" ".join([wording.DECOYS, *wording.plan_summary(analysis)]))
        say()
        paragraph(wording.OPTIONS)
        say()
        print_table(*wording.options_table(analysis))
        say()
        paragraph(wording.OPTIONS_CAVEAT)
    if (rare := wording.rare_table(analysis)).rows:
        heading("Tags that could identify you")
        paragraph(wording.RARE_TAGS)
        say()
        print_table(*rare)
    heading("Limits")
    for limit in wording.limits(analysis):
        paragraph(limit, bullet=True)
    heading("What to do")
    for step in analysis.advice:
        paragraph(step.text, bullet=True)
        for command in step.commands:
            say(f"      {command}")
