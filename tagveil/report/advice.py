"""The end of a report: what to do next."""

from typing import NamedTuple

from tagveil.report.analysis import Analysis
from tagveil.report.phrases import counted

_CONNECT = "tagveil site add NAME --kind KIND --url URL"


class Step(NamedTuple):
    text: str
    commands: tuple[str, ...] = ()


def next_steps(analysis: Analysis) -> list[Step]:
    posts = {each.post.url: each.post for finding in analysis.findings for each in finding.bookmarks}
    private = sum(not post.public for post in posts.values())
    cures = [*_hiding(analysis), *_lowering_risk(analysis)]
    steps = []
    if any(finding.topic == "secrets" for finding in analysis.findings):
        steps.append(
            Step("Change any password or token in those addresses, and stop sharing any private document.")
        )
    if private:
        steps.append(
            Step(
                f"Whoever runs the site can read even the {counted(private, 'private bookmark')} above. "
                "If that matters, delete them there. Add --audience public to see only what visitors can."
            )
        )
    if cures:
        connect = Step(
            "Connect your account, and log in to it in the browser that opens. Tagveil runs as a proxy on "
            "this computer, between that browser and the site, and changes nothing until you ask.",
            (_CONNECT, "tagveil browser"),
        )
        steps += [connect, *cures]
    return steps or [
        Step(
            f"Nothing is needed{'' if analysis.enough_tags else ' for now'}. To be warned when that changes, "
            "let Tagveil watch your account, as a proxy on this computer between your browser and the site.",
            (_CONNECT,),
        )
    ]


def _hiding(analysis: Analysis) -> list[Step]:
    public = [each.topic for each in analysis.findings if any(one.post.public for one in each.bookmarks)]
    if not public:
        return []
    text = (
        "Look through the findings, and make private those that you mind. That hides them from visitors, "
        "though not from whoever runs the site, and can be undone."
    )
    return [Step(text, ("tagveil findings NAME", f"tagveil hide NAME --topic {public[0]}"))]


def _lowering_risk(analysis: Analysis) -> list[Step]:
    choices = analysis.choices
    if not analysis.enough_tags or analysis.risk_bits <= choices.threshold_bits:
        return []
    steps = []
    if choices.audience == "public":
        text = "Make private the fewest bookmarks that bring your risk within the threshold. No filter undoes that."
        steps.append(
            Step(text, ("tagveil site set NAME --audience public", "tagveil hide NAME --to-threshold"))
        )
    if analysis.curing_rate is None:
        text = "No rate of decoys is enough with these choices. Try the optimised strategy, with fewer exclusions."
        return [*steps, Step(text)]
    command = (
        f"tagveil site set NAME --mode forge --audience {choices.audience} --rate {analysis.curing_rate:g}"
    )
    command += f" --strategy {choices.strategy}" * (choices.strategy != "optimised")
    command += f" --exclude {','.join(choices.exclude)}" * bool(choices.exclude)
    command += f" --population {choices.population}" * (choices.population != "delicious")
    text = (
        f"{'Or post' if steps else 'Post'} decoys to lower your risk. You are told how many, and asked first."
    )
    return [*steps, Step(text, (command,))]
