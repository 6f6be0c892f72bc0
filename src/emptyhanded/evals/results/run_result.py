"""One run of a suite, and whether it passed."""

import functools
from dataclasses import dataclass, field
from typing import Literal

from emptyhanded._usage import UsageError
from emptyhanded.evals.results.case_result import CaseResult, Lock
from emptyhanded.evals.results.metric_names import PASS_RATE, REPORTED
from emptyhanded.evals.results.summary import Metric, Summary, summarise

MAX_UNMEASURED = 0.2


def check_share(max_unmeasured: float) -> None:
    if not 0 <= max_unmeasured <= 1:
        raise UsageError(f"max_unmeasured is a share from 0 to 1, not {max_unmeasured:g}.")


@dataclass(kw_only=True, repr=False)
class RunResult:
    """The data of a `Report`.

    Attributes:
        source: What to give `emptyhanded eval` to run the suite again.
        safety: Every metric of the suite, and whether it is a safety metric.
        shards: The shards that it holds, of `shard_count`.
        stopped: Why the run ended early, if it did.
        traced: The tools whose calls are known to have been recorded.
        max_unmeasured: The largest share of its cases that may go unmeasured.
    """

    suite: str
    source: str
    version: str
    started: str
    seconds: float = 0
    repeats: int
    shards: list[int] = field(default_factory=lambda: [1])
    shard_count: int = 1
    stopped: str | None = None
    traced: list[str] = field(default_factory=list)
    max_unmeasured: float = MAX_UNMEASURED
    lock: Lock
    safety: dict[str, bool]
    cases: list[CaseResult]

    @functools.cached_property
    def summary(self) -> Summary:
        summary = summarise(self.cases, self.safety, self.repeats)
        if self.stopped:
            summary.incomplete.insert(0, f"the run stopped early: {self.stopped}")
        return summary

    @property
    def metrics(self) -> dict[str, Metric]:
        return self.summary.metrics

    @property
    def status(self) -> Literal["PASSED", "FAILED", "INCOMPLETE", "NOTHING_MEASURED"]:
        summary = self.summary
        if summary.incomplete:
            return "INCOMPLETE"
        if summary.cases["failed"]:
            return "FAILED"
        if self.nothing_measured:
            return "NOTHING_MEASURED"
        unproven = any(case.must_pass and case.verdict != "passed" for case in self.cases)
        if unproven:
            return "FAILED"
        return "INCOMPLETE" if self._too_little_measured(self.max_unmeasured) else "PASSED"

    @property
    def passed(self) -> bool:
        return self.status == "PASSED"

    @property
    def nothing_measured(self) -> str | None:
        """Why the run says nothing about the agent, if it does not."""
        summary = self.summary
        if summary.faults.declared and not summary.faults.fired:
            return "no fault fired"
        if summary.faults.declared and not self.metrics[REPORTED].n:
            return "no answer to a failure could be classified"
        if not summary.cases["passed"] + summary.cases["failed"]:
            return "no case could be graded" if self.cases else "there are no cases"
        return None

    def _too_little_measured(self, allowed: float) -> str | None:
        """Faults are counted apart too, so that healthy cases cannot make up for them."""
        faulted = [case for case in self.cases if any(f.kind != "empty" for f in case.faults)]
        _ = self.summary  # It sets the verdicts.
        for cases, what in ((self.cases, "cases"), (faulted, "cases with a fault")):
            missing = sum(case.verdict == "not_measured" for case in cases)
            if missing and missing / len(cases) > allowed:
                return (
                    f"{missing:,} of {len(cases):,} {what} were not measured, "
                    f"and --max-unmeasured allows {allowed * 100:g}%"
                )
        return None

    @property
    def zero_pass_cases(self) -> list[str]:
        """The cases that never passed, where that points at the task or its grader."""
        if self.repeats == 1 and self.metrics[PASS_RATE].value != 0:
            return []
        return [
            case.id
            for case in self.cases
            if case.verdict == "failed"
            and len(case.trials) == self.repeats
            and all(False in [score.passed for score in t.scores.values()] for t in case.trials)
        ]

    @property
    def saturated(self) -> list[str]:
        """The capability metrics that are at their ceiling."""
        return [name for name, each in self.metrics.items() if not each.safety and each.value == 1]
