"""What a run found, and its versioned JSON."""

import dataclasses
import functools
import itertools
import json
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from emptyhanded._files import write_output
from emptyhanded._usage import UsageError
from emptyhanded.evals.handling import BUILT_IN, PASS_RATE, REPORTED
from emptyhanded.evals.overwriting import check_replaceable
from emptyhanded.evals.records import read_bytes
from emptyhanded.evals.results import CaseResult, Lock
from emptyhanded.evals.summary import Metric, Summary, summarise

SCHEMA_VERSION = 1
MAX_BYTES = 2**31

Format = Literal["text", "json", "markdown", "html", "junit"]


@functools.cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


@dataclass(kw_only=True, repr=False)
class Report:
    """The result of a run.

    Attributes:
        source: What to give `emptyhanded eval` to run the suite again.
        safety: Every metric of the suite, and whether it is a safety metric.
        shards: The shards that it holds, of `shard_count`.
        stopped: Why the run ended early, if it did.
        traced: The tools whose calls are known to have been recorded.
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
        return "FAILED" if unproven else "PASSED"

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

    def render(self, output_format: Format = "text") -> str:
        from emptyhanded.evals import reports

        return (
            self._json().decode()
            if output_format == "json"
            else reports.render(self, output_format)
        )

    def save(self, path: str | PathLike[str]) -> None:
        check_replaceable(Path(path), "json")
        write_output(Path(path), self._json())

    @classmethod
    def load(cls, path: str | PathLike[str], *more: str | PathLike[str]) -> "Report":
        """Read a saved report, or merge the reports of several shards."""
        parts = [_load(Path(each)) for each in (path, *more)]
        return _merged(parts) if more else parts[0]

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<Report {self.suite}: {self.status}, {self.summary.cases}>"

    def _json(self) -> bytes:
        """A line for each case, so that a committed baseline makes small diffs."""
        head = {
            "schema_version": SCHEMA_VERSION,
            "status": self.status,
            **adapter(Report).dump_python(dataclasses.replace(self, cases=[]), mode="json"),
            "summary": adapter(Summary).dump_python(self.summary, mode="json"),
            "zero_pass_cases": self.zero_pass_cases,
            "saturated": self.saturated,
        }
        del head["cases"]
        lines = b",\n    ".join(map(adapter(CaseResult).dump_json, self.cases))
        opening = json.dumps(head, indent=2).removesuffix("\n}").encode()
        return b'%s,\n  "cases": [\n    %s\n  ]\n}\n' % (opening, lines)


@dataclass
class _Version:
    schema_version: int


def _load(path: Path) -> Report:
    data = read_bytes(path, MAX_BYTES)
    try:
        # A shell's redirection on Windows writes UTF-16.
        text = data.decode(json.detect_encoding(data), errors="replace")
        if (version := adapter(_Version).validate_json(text).schema_version) != SCHEMA_VERSION:
            raise UsageError(f"{path} has schema_version {version}, which needs a newer release.")
        report: Report = adapter(Report).validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        problem = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        raise UsageError(f"{path} is not a report from `emptyhanded eval`: {problem}.") from None
    if damage := _inconsistency(report):
        raise UsageError(f"{path} is damaged: {damage}.")
    _ = report.summary  # Stored verdicts are not trusted.
    return report


def _inconsistency(report: Report) -> str | None:
    if not BUILT_IN.items() <= report.safety.items():
        return "a built-in metric is missing"
    if report.repeats < 1 or report.shard_count < 1:
        return "`repeats` and `shard_count` count from 1"
    if len({case.id for case in report.cases}) < len(report.cases):
        return "two cases share an id"
    for case in report.cases:
        if any(len(trial.fired) != len(case.faults) for trial in case.trials):
            return f"the faults of `{case.id}` do not match its trials"
        if len(case.trials) > report.repeats:
            return f"`{case.id}` has more trials than there were repeats"
    return None


def _merged(parts: list[Report]) -> Report:
    first = parts[0]
    for name in ("suite", "lock", "repeats", "shard_count"):
        if any(getattr(part, name) != getattr(first, name) for part in parts):
            raise UsageError(f"these are not shards of one run: they differ in `{name}`.")
    shards = sorted(shard for part in parts for shard in part.shards)
    for shard, following in itertools.pairwise(shards):
        if shard == following:
            raise UsageError(f"shard {shard}/{first.shard_count} is given twice.")
    # Cases were dealt out in turn, so this restores the suite's order.
    dealt = itertools.zip_longest(*(part.cases for part in sorted(parts, key=lambda p: p.shards)))
    return dataclasses.replace(
        first,
        started=min(part.started for part in parts),
        seconds=sum(part.seconds for part in parts),
        shards=shards,
        traced=sorted(set(first.traced).intersection(*(part.traced for part in parts))),
        stopped=next((part.stopped for part in parts if part.stopped), None),
        cases=[case for hand in dealt for case in hand if case],
    )
