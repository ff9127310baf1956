"""What an author should settle before publishing, for `check` and for a build's warnings."""

from dataclasses import replace

from sitegen.advice.data import GENERAL, data_findings, suite_findings
from sitegen.advice.finding import Case, Finding
from sitegen.advice.grades import grade_findings
from sitegen.analysis.suite import Suite
from sitegen.results.benchmarks import Loaded
from sitegen.support.notices import Notice

__all__ = ["Case", "Finding", "advise", "summarise"]


def advise(suite: Suite, loaded: Loaded) -> list[Finding]:
    """Worst first."""
    return [replace(finding, cases=tuple(finding.cases)) for finding in _findings(suite, loaded)]


def summarise(suite: Suite, loaded: Loaded) -> list[Notice]:
    findings = _findings(suite, loaded)
    warnings = [Notice(finding.summary, True) for finding in findings if finding.warning]
    settle = [Notice("`sitegen check` says how to settle these.")] if warnings else []
    return [*warnings, *settle, *(Notice(finding.summary) for finding in findings if finding.kind in GENERAL)]


def _findings(suite: Suite, loaded: Loaded) -> list[Finding]:
    findings, general = [], {}
    for name, report in suite.reports.items():
        for finding in (*grade_findings(report, loaded.benchmarks[name]), *data_findings(report)):
            if finding.kind in GENERAL:
                general[finding.kind] = finding
            else:
                findings.append(finding.within(name) if name else finding)
    return sorted(
        [*findings, *suite_findings(suite), *general.values()], key=lambda finding: not finding.warning
    )
