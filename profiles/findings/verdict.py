"""The first thing that a user reads: both measures in one statement."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from profiles.findings.ranking import Finding

_TOPICS_NAMED = 3


@dataclass(frozen=True, slots=True)
class Verdict:
    level: Literal["warning", "unknown", "clear"]
    headline: str  # a few words, which name no topic
    text: str


def first_verdict(
    findings: Sequence[Finding], risk_bits: float | None, threshold_bits: float, *, scanned: bool = True
) -> Verdict:
    """`risk_bits` is None with too few tags, and `scanned` is false while some bookmarks are still unread."""
    count = len({flagged.post.url for finding in findings for flagged in finding.bookmarks})
    unusual = risk_bits is not None and risk_bits > threshold_bits
    text = f"{_found(findings, count, scanned)} {_risk(risk_bits, threshold_bits, bool(count))}"
    if count:
        headline = f"{_bookmarks(count)} may give you away"
        return Verdict("warning", headline + (", and your profile stands out" if unusual else ""), text)
    if unusual:
        return Verdict("warning", "Your profile stands out", text)
    if not scanned:
        return Verdict("unknown", "Not all bookmarks are checked yet", text)
    if risk_bits is None:
        return Verdict("unknown", "Nothing found so far", text)
    return Verdict("clear", "Nothing stands out", text)


def _bookmarks(count: int) -> str:
    return f"{count:,} bookmark{'s' * (count != 1)}"


def _found(findings: Sequence[Finding], count: int, scanned: bool) -> str:
    if not count:
        if scanned:
            return "No bookmark was found to point to anything sensitive, which is no guarantee."
        return "Some bookmarks have not been checked for sensitive subjects yet."
    names = [finding.label.lower() for finding in findings]
    if len(names) > _TOPICS_NAMED + 1:
        names[_TOPICS_NAMED:] = [f"{len(names) - _TOPICS_NAMED} more topics"]
    topics = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    text = f"{_bookmarks(count)} point{'s' * (count == 1)} to something sensitive: {topics}."
    return text if scanned else f"{text} Others have not been checked yet."


def _risk(risk_bits: float | None, threshold_bits: float, found: bool) -> str:
    if risk_bits is None:
        return "There are too few tags for a risk figure."
    above = risk_bits > threshold_bits
    side = "above" if above else "within"
    text = f"Your risk is {risk_bits:.2f} bits, {side} the warning threshold of {threshold_bits:g}"
    return f"{text}, but that measures only your mix of interests." if found and not above else f"{text}."
