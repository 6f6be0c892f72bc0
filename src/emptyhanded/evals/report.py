"""A report: show it, save it as versioned JSON, load it and merge its shards."""

import dataclasses
import itertools
import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from emptyhanded._files import write_output
from emptyhanded._usage import UsageError
from emptyhanded.evals import formats
from emptyhanded.evals._util import read_bytes
from emptyhanded.evals.results.case_result import CaseResult
from emptyhanded.evals.results.metric_names import BUILT_IN
from emptyhanded.evals.results.output_guard import check_replaceable
from emptyhanded.evals.results.run_result import RunResult
from emptyhanded.evals.results.schema import SCHEMA_VERSION, adapter
from emptyhanded.evals.results.summary import Summary

MAX_BYTES = 2**31

Format = Literal["text", "json", "markdown", "html", "junit"]


@dataclass(kw_only=True, repr=False)
class Report(RunResult):
    """The result of a run, which can be shown, saved and loaded."""

    def render(self, output_format: Format = "text") -> str:
        if output_format == "json":
            return self._json().decode()
        return formats.render(self, output_format)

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
    if not 0 <= report.max_unmeasured <= 1:
        return "`max_unmeasured` is a share from 0 to 1"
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
        max_unmeasured=min(part.max_unmeasured for part in parts),
        traced=sorted(set(first.traced).intersection(*(part.traced for part in parts))),
        stopped=next((part.stopped for part in parts if part.stopped), None),
        cases=[case for hand in dealt for case in hand if case],
    )
