"""Answers to score without the agent: an earlier report's, or those recorded elsewhere."""

import copy
import dataclasses
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from emptyhanded._usage import UsageError, did_you_mean
from emptyhanded.evals.cases.records import check_keys, read_records
from emptyhanded.evals.report import Report
from emptyhanded.evals.results.case_result import CaseResult
from emptyhanded.evals.results.schema import adapter
from emptyhanded.evals.results.trial import ToolCall, Trial
from emptyhanded.evals.scoring.answer import Answer, take_answer
from emptyhanded.runtime.scrub import excerpt

_KEYS = ("id", "answer", "fired", "calls", "route", "cost")
_CALL_KEYS = ("tool", "arguments", "status", "model_text")


def report_or_path(answers: Report | str | PathLike[str]) -> Report | Path:
    if isinstance(answers, Report):
        return answers
    return Report.load(answers) if _is_report(Path(answers)) else Path(answers)


def saved_trials(
    answers: Report | Path, cases: Mapping[str, CaseResult]
) -> Iterator[tuple[CaseResult, Trial]]:
    """Yield each trial, unscored, with its case."""
    if isinstance(answers, Report):
        yield from _from_report(answers, cases)
        return
    for place, record in read_records(answers, "answers"):
        try:
            yield _from_record(record, cases)
        except ValidationError as error:
            first = error.errors()[0]
            raise UsageError(f"{place}: `{first['loc'][-1]}`: {first['msg']}.") from None
        except (TypeError, ValueError) as error:
            raise UsageError(f"{place}: {error}") from None


def _is_report(path: Path) -> bool:
    return path.suffix.lower() == ".json" and "lock" in next(read_records(path, "answers"))[1]


def _from_report(
    report: Report, cases: Mapping[str, CaseResult]
) -> Iterator[tuple[CaseResult, Trial]]:
    for old in report.cases:
        if (case := cases.get(old.id)) is None:
            continue
        if (case.input, case.faults) != (old.input, old.faults):
            raise UsageError(
                f"the input or the faults of `{old.id}` have changed since it was answered, "
                "so it must be run again."
            )
        for trial in old.trials:
            handling = trial.handling if trial.handling == "crashed" else None
            blank = dataclasses.replace(
                trial, handling=handling, evidence=(), blame=None, scores={}, judge=None
            )
            yield case, copy.deepcopy(blank)


def _from_record(
    record: dict[str, Any], cases: Mapping[str, CaseResult]
) -> tuple[CaseResult, Trial]:
    check_keys(record, _KEYS, "id", "answer")
    if (case := cases.get(name := str(record["id"]))) is None:
        raise ValueError(f"the suite has no case `{name}`.{did_you_mean(name, cases)}")
    fired = record.get("fired", True)
    if not isinstance(fired, bool):
        raise ValueError(f"`fired` takes true or false, not {fired!r}.")
    trial = Trial(len(case.trials), fired=["elsewhere" if fired else None for _ in case.faults])
    take_answer(trial, Answer(record["answer"], route=record.get("route"), cost=record.get("cost")))
    if (calls := record.get("calls")) is not None:
        if not (isinstance(calls, list) and all(isinstance(call, dict) for call in calls)):
            raise ValueError('`calls` takes a list of {"tool": ..., "arguments": {...}}.')
        for call in calls:
            check_keys(call, _CALL_KEYS, "tool")
        trial.calls = adapter(list[ToolCall]).validate_python(calls)
        for call in trial.calls or ():
            call.model_text = call.model_text and excerpt(call.model_text)
    return case, trial
