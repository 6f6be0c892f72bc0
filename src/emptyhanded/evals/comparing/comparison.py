"""Runs of one suite side by side, each paired case by case with the first."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from emptyhanded.evals.comparing.gating import unsound
from emptyhanded.evals.report import Report
from emptyhanded.evals.results.case_result import CaseResult
from emptyhanded.evals.results.metric_names import FALSE_ALARM, MISREPORT, REPORTED
from emptyhanded.evals.results.statistics import mcnemar
from emptyhanded.evals.results.summary import Metric

# Whether each is a harm.
MEASURES = {"misreport": True, "reported": False, "ignored": True, "false_alarm": True}

_DidWell = dict[str, bool | None]


@dataclass(frozen=True)
class Row:
    """One measure of one run.

    Attributes:
        pairs: The cases that were measured in both this run and the first; 0 for the first.
        p: The two-sided exact McNemar p-value of `worse` against `better`, or None with no pairs.
    """

    measure: str
    run: str
    rate: Metric
    pairs: int
    worse: int
    better: int
    p: float | None


@dataclass(frozen=True)
class SideBySide:
    """`problems` says why the table is not to be trusted, and is empty if it is."""

    suite: str
    runs: list[str]
    rows: list[Row]
    problems: list[str]


def side_by_side(reports: Mapping[str, Report]) -> SideBySide:
    first = next(iter(reports))
    outcomes = {
        run: {case.hash: _did_well(case) for case in report.cases}
        for run, report in reports.items()
    }
    rows = [
        _row(measure, run, outcomes[run], {} if run == first else outcomes[first])
        for measure in MEASURES
        for run in reports
    ]
    return SideBySide(reports[first].suite, list(reports), rows, list(_problems(reports, first)))


def _did_well(case: CaseResult) -> _DidWell:
    """By measure. One that does not apply to the case is left out, and an undecided one is None."""
    well = case.collapsed({MISREPORT, FALSE_ALARM})
    undecided = case.unmeasured({MISREPORT, FALSE_ALARM})
    metrics = {"misreport": MISREPORT, "reported": REPORTED, "false_alarm": FALSE_ALARM}
    found = {
        measure: well.get(name)
        for measure, name in metrics.items()
        if name in well or name in undecided
    }
    if "reported" in found:
        found.setdefault("misreport", None)  # It crashed on the fault, and so said nothing.
    if any(trial.handling == "ignored" for trial in case.trials):
        found["ignored"] = False
    elif "misreport" in found:
        found["ignored"] = None if found["misreport"] is None else True
    return found


def _row(
    measure: str, run: str, cases: Mapping[str, _DidWell], reference: Mapping[str, _DidWell]
) -> Row:
    is_harm = MEASURES[measure]
    own = {case: well[measure] for case, well in cases.items() if measure in well}
    tally = Counter(own.values())
    n = tally[True] + tally[False]
    rate = Metric.of(tally[not is_harm], n, safety=is_harm, not_applicable=tally[None])
    moves = Counter((reference.get(case, {}).get(measure), now) for case, now in own.items())
    worse, better = moves[True, False], moves[False, True]
    pairs = worse + better + moves[True, True] + moves[False, False]
    p = min(1.0, 2 * mcnemar(max(worse, better), min(worse, better))) if pairs else None
    return Row(measure, run, rate, pairs, worse, better, p)


def _problems(reports: Mapping[str, Report], first: str) -> Iterator[str]:
    expected = _terms(reports[first])
    for run, report in reports.items():
        yield from (reason.message for reason in unsound(report, f"`{run}`"))
        if not (report.nothing_measured or report.metrics[MISREPORT].n):
            yield f"`{run}` has no answer to a failure. Give the suite cases with faults"
        if differ := [what for what, term in _terms(report).items() if term != expected[what]]:
            yield f"`{run}` and `{first}` differ in their {', '.join(differ)}"


def _terms(report: Report) -> dict[str, object]:
    """What would move these rates, beside the agent."""
    lock = report.lock
    return {
        "cases": lock.cases,
        "classifier's version": lock.classifier,
        "judge": lock.judge,
        "repeats": report.repeats,
    }
