"""How the reports of components combine."""

from nx_embed.driver.components import merge_reports
from nx_embed.result import Report


def test_report_fields_are_reduced_over_components():
    good = Report(solver="a", iterations=3, objective=1.0, gap=0.1, fidelity=0.9, length_error=0.0)
    bad = Report("", False, True, "b", 7, objective=2.0, gap=0.3, fidelity=0.5, length_error=0.2)
    assert merge_reports([good, bad, good]) == Report(
        "", False, True, "a", 7, objective=4.0, gap=0.3, fidelity=0.5, length_error=0.2
    )
