import pytest

from profiles.findings.ranking import NOTHING_DISMISSED, rank
from profiles.findings.signs import Sign
from profiles.findings.verdict import first_verdict
from profiles.posts import Post

SIGNS = [Sign("health", 0.9, "why"), Sign("legal", 0.8, "why")]
FINDINGS = rank([(Post("https://example.org/"), SIGNS)], NOTHING_DISMISSED, 0)


@pytest.mark.parametrize("risk", [None, 0.07, 4.41])
@pytest.mark.parametrize("scanned", [True, False])
def test_all_is_never_well_while_findings_are_open(risk, scanned):
    verdict = first_verdict(FINDINGS, risk, 0.7, scanned=scanned)
    assert verdict.level == "warning"
    assert verdict.headline.startswith("1 bookmark may give you away")
    assert verdict.text.startswith("1 bookmark points to something sensitive: health and legal matters.")


@pytest.mark.parametrize(
    ("risk", "scanned", "level"),
    [(0.45, True, "clear"), (4.41, True, "warning"), (None, True, "unknown"), (0.45, False, "unknown")],
)
def test_without_findings_it_is_clear_only_when_both_measures_are(risk, scanned, level):
    assert first_verdict([], risk, 0.7, scanned=scanned).level == level
