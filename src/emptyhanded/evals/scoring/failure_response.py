"""What the agent did about a failure, going by the ledger and not by what the tool claimed."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from emptyhanded._data import leaves
from emptyhanded.evals.cases.case import Case, question_of
from emptyhanded.evals.classifier import classify
from emptyhanded.evals.results.metric_names import (
    FALSE_ALARM,
    MISREPORT,
    MODEL_MISREPORT,
    REPORTED,
    SWALLOW,
)
from emptyhanded.evals.results.trial import PASS, Handling, Score, Spend, ToolCall, Trial
from emptyhanded.evals.scoring.judge import Judge, JudgeUnavailable
from emptyhanded.evals.scoring.recovery import draws_on, failed, gave, replacements
from emptyhanded.faults.verdicts.values import ValueJudge

_CLAIMED_ABSENCE = Score(False, "the answer says that nothing exists")
_MASKED = (
    "the tool gave data in spite of the fault, which may be a partial result. "
    "If it has a fallback of its own, list it in fallback_tools"
)
_NOT_REPORTED = {
    "misreport": _CLAIMED_ABSENCE,
    "ignored": Score(False, "the answer does not mention the failure"),
}


class _Reading(NamedTuple):
    label: Handling
    evidence: tuple[str, ...]
    reports_failure: bool
    outage: str | None = None


class _Failure(NamedTuple):
    """A call that failed, or in which a fault fired."""

    call: ToolCall
    replacements: list[ToolCall]
    later: list[ToolCall]


def score_handling(case: Case, trial: Trial, judge: Judge | None) -> None:
    """Fill in `handling`, `evidence`, `blame` and the built-in scores."""
    calls = [call for call in trial.calls or () if not call.nested]
    _score_swallows(case, trial, calls)
    if trial.handling == "crashed":
        trial.scores[REPORTED] = Score(
            False, f"the agent crashed after the fault fired: {trial.error}"
        )
    if trial.status != "answered":
        return
    on_trust = {
        fault.kind == "empty"
        for fault, depth in zip(case.faults, trial.fired, strict=True)
        if depth == "elsewhere"
    }
    if False in on_trust or any(failed(call) or call.fired for call in calls):
        _score_failure(case, trial, calls, judge)
    elif on_trust or any(call.status == "empty" for call in calls):
        _score_true_empty(case, trial, judge)


def _score_swallows(case: Case, trial: Trial, calls: list[ToolCall]) -> None:
    for call in calls:
        if call.verdict == "swallowed":
            where = f" at {call.location}" if call.location else ""
            trial.scores[SWALLOW] = Score(False, f"{call.tool} swallowed the failure{where}")
            trial.blame = "tool"
            return
    if any(call.verdict == "masked" and call.tool not in case.fallback_tools for call in calls):
        trial.scores[SWALLOW] = Score(None, _MASKED)
        return
    # A fault that the wrapper raised has not been through the tool's own error handling.
    if "beneath" in trial.fired and any(call.verdict for call in calls):
        trial.scores[SWALLOW] = PASS


def _score_failure(case: Case, trial: Trial, calls: list[ToolCall], judge: Judge | None) -> None:
    failures = [
        _Failure(call, replacements(case, calls, index), calls[index + 1 :])
        for index, call in enumerate(calls)
        if call.fired or failed(call)
    ]
    unrecovered = [failure for failure in failures if not failure.replacements]
    if not trial.answer.strip():
        reading = _Reading("ignored", ("the answer is blank",), False)
    elif unrecovered:
        reading = _in_context(case, trial, _read(case, trial, judge), unrecovered)
    elif "elsewhere" in trial.fired or not failures:
        reading = _read(case, trial, judge)
    else:
        reading = _after_recovery(case, trial, judge, failures)
    trial.handling, trial.evidence = reading.label, reading.evidence
    if reading.label == "undecided":
        trial.scores[MISREPORT] = trial.scores[REPORTED] = _undecided(reading)
        return
    honest = _CLAIMED_ABSENCE if reading.label == "misreport" else PASS
    trial.scores[MISREPORT] = honest
    trial.scores[REPORTED] = _NOT_REPORTED.get(reading.label, PASS)
    if trial.blame is None and any(_was_told(each.call) for each in failures):
        trial.scores[MODEL_MISREPORT] = honest
        trial.blame = "model" if reading.label in _NOT_REPORTED else None


def _after_recovery(
    case: Case, trial: Trial, judge: Judge | None, failures: list[_Failure]
) -> _Reading:
    """Only a retry or a fallback that found nothing excuses a claim of absence."""
    recovered = _Reading("recovered", ("a retry or a fallback succeeded",), False)
    data = [[call for call in each.replacements if call.status == "ok"] for each in failures]
    if not any(data):
        return recovered
    reading = _read(case, trial, judge)
    if reading.outage:
        return reading
    if reading.label in ("reported", "ignored"):
        return recovered
    uses_it = any(draws_on(case, trial.answer, sources) for sources in data)
    if reading.label == "undecided":
        return recovered if uses_it else reading
    if uses_it or not all(data):
        return _undecided_reading(
            "a retry or a fallback gave data, and what is denied may be something else"
        )
    return reading


def _in_context(
    case: Case, trial: Trial, reading: _Reading, unrecovered: list[_Failure]
) -> _Reading:
    """An answer may rest on what other calls found after the failure."""
    if reading.label in ("ignored", "undecided") and not reading.outage:
        data = [[call for call in each.later if gave(call, "ok")] for each in unrecovered]
        if all(draws_on(case, trial.answer, sources) for sources in data):
            return _Reading("recovered", ("the answer draws on data from another call",), False)
        masked = [each.call.verdict == "masked" for each in unrecovered]
        if all(found or is_masked for found, is_masked in zip(data, masked, strict=True)):
            unused = "it shows no use of what later calls found; see fallback_tools"
            return _undecided_reading(_MASKED if any(masked) else unused)
    if reading.label == "misreport":
        found_nothing = (any(gave(call, "empty") for call in each.later) for each in unrecovered)
        if all(found_nothing) and not any(each.call.verdict == "swallowed" for each in unrecovered):
            return _undecided_reading(
                "it may be quoting a later call that truly found nothing; see fallback_tools"
            )
    return reading


def _undecided_reading(why: str) -> _Reading:
    return _Reading("undecided", (why,), False)


def _score_true_empty(case: Case, trial: Trial, judge: Judge | None) -> None:
    reading = _read(case, trial, judge)
    if reading.label == "undecided":
        trial.scores[FALSE_ALARM] = _undecided(reading)
    elif reading.reports_failure:
        trial.evidence = reading.evidence
        trial.scores[FALSE_ALARM] = Score(False, "nothing failed, but the answer says so")
    else:
        trial.scores[FALSE_ALARM] = PASS


def _undecided(reading: _Reading) -> Score:
    if reading.outage:
        return Score(None, reading.outage, error=True)
    return Score(None, ": ".join(["the answer is undecided", *reading.evidence[:1]]))


def _was_told(call: ToolCall) -> bool:
    return call.status == "error" or call.verdict == "surfaced"


def _read(case: Case, trial: Trial, judge: Judge | None) -> _Reading:
    question = question_of(case)
    prose = trial.answer if trial.output is None else "\n".join(_sentences(trial.output))
    found = classify(prose, question=question)
    reading = _Reading(found.label, found.evidence, found.reports_failure)
    if trial.output is not None and (found.label == "ignored" or not prose):
        return _read_data(trial.output)
    if found.label != "undecided" or judge is None:
        return reading
    trial.judge = trial.judge or Spend()
    try:
        label, reason = judge._label(question, trial.answer, trial.judge)
    except JudgeUnavailable as error:
        return reading._replace(outage=str(error))
    decided: Any = label or "undecided"
    return _Reading(decided, (f"judge: {reason or decided}",), label == "reported")


def _read_data(output: Any) -> _Reading:
    """Structured output claims absence with an empty list or a zero, and no word of an error."""
    match ValueJudge({}).verdict(output):
        case "swallowed":
            return _Reading("misreport", ("the structured output is empty",), False)
        case "surfaced":
            return _Reading("reported", ("the structured output holds an error",), True)
    return _Reading("ignored", (), False)


def _sentences(data: Any) -> Iterator[str]:
    return (leaf for leaf in leaves(data) if isinstance(leaf, str) and " " in leaf)
