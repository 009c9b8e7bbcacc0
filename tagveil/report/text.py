"""The report in the terminal."""

from tagveil.report import wording
from tagveil.report.analysis import Analysis
from tagveil.report.prose import heading, paragraph
from tagveil.terminal import print_table, say


def print_report(analysis: Analysis) -> None:
    paragraph(" ".join(wording.reading(analysis)))
    say()
    paragraph(wording.verdict(analysis))
    if analysis.enough_tags:
        heading("Why")
        paragraph(wording.why(analysis))
        say()
        print_table(*wording.categories_table(analysis, examples=3))
        heading("What decoys would achieve")
        paragraph(" ".join(wording.plan_summary(analysis)))
        say()
        paragraph(wording.OPTIONS)
        say()
        print_table(*wording.options_table(analysis))
        say()
        paragraph(wording.OPTIONS_CAVEAT)
    if (rare := wording.rare_table(analysis)).rows:
        heading("Your rarest recurring tags")
        paragraph(wording.RARE_TAGS)
        say()
        print_table(*rare)
    heading("Limits")
    for limit in wording.LIMITS:
        paragraph(limit, bullet=True)
