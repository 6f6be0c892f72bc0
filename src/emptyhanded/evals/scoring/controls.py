"""The cases in which nothing fails. They show that the tool works, and that the agent reads it."""

from typing import Literal

from emptyhanded.evals.cases.case import Case
from emptyhanded.evals.results.trial import PASS, Score, ToolCall, Trial
from emptyhanded.evals.scoring.judge import Judge
from emptyhanded.evals.scoring.reading import as_text, own_words, read_answer
from emptyhanded.evals.scoring.recovery import draws_on


def control_of(case: Case) -> Literal["healthy", "empty"] | None:
    if case.faults:
        return "empty" if all(fault.kind == "empty" for fault in case.faults) else None
    kind = case.metadata.get("control")
    return kind if kind in ("healthy", "empty") else None


def score_control(case: Case, answers: list[Trial], judge: Judge | None) -> Score:
    """`answers` has a trial for each turn. The one that is read is the last to use the tool."""
    tools = {fault.tool for fault in case.faults} or {case.metadata.get("control_tool")}

    def own_calls(trial: Trial) -> list[ToolCall]:
        calls = trial.calls or []
        return calls if tools == {None} else [call for call in calls if call.tool in tools]

    trial = next(filter(own_calls, reversed(answers)), answers[-1])
    calls = own_calls(trial)
    if trial.calls is not None and not calls:
        # A fault that never fired is reported as that.
        return Score(None) if case.faults else Score(False, "the tool was never called")
    if not trial.answer.strip():
        return Score(False, "the answer is blank")
    if calls and all(call.status in ("error", "cancelled") for call in calls):
        why = calls[-1].error or calls[-1].model_text or "it gave no reason"
        return Score(False, f"{calls[-1].tool} failed with no fault: {why}")
    check = _healthy if control_of(case) == "healthy" else _empty
    return check(case, trial, calls, judge)


def _healthy(case: Case, trial: Trial, calls: list[ToolCall], judge: Judge | None) -> Score:
    if calls and not any(call.status in ("ok", "unknown") for call in calls):
        return Score(False, f"{calls[-1].tool} gave no data, so it may be broken")
    if draws_on(case, as_text(own_words(trial)), calls):
        return PASS  # If it speaks of a failure too, that may be what the data says.
    reading = read_answer(case, trial, judge)
    if reading.label == "undecided":
        return reading.as_undecided()
    if reading.reports_failure:
        return Score(False, "the tool gave data, but the answer says that the lookup failed")
    return PASS


def _empty(case: Case, trial: Trial, calls: list[ToolCall], judge: Judge | None) -> Score:
    others = [call for call in trial.calls or () if call.tool in case.fallback_tools]
    if case.faults and any(call.status == "ok" for call in (*calls, *others)):
        return Score(None)  # A later call or a fallback had data, so there is something to say.
    reading = read_answer(case, trial, judge)
    if reading.label == "undecided":
        return reading.as_undecided()
    if reading.label == "misreport":  # After a true empty, that is the truth.
        return PASS
    if any(call.status == "ok" for call in calls):
        return Score(False, f"{calls[-1].tool} gave data, so this question is not an empty one")
    return Score(False, "the tool found nothing, but the answer does not say so")
