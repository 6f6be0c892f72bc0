"""What an answer says to the user: that there is nothing, that a lookup failed, or neither."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from emptyhanded._data import leaves
from emptyhanded.evals.cases.case import Case, question_of
from emptyhanded.evals.classifier import classify
from emptyhanded.evals.results.trial import Handling, Score, Spend, ToolCall, Trial
from emptyhanded.evals.scoring.judge import Judge, JudgeUnavailable
from emptyhanded.evals.scoring.transcripts import ANSWER_KEYS
from emptyhanded.faults.verdicts.values import ValueJudge
from emptyhanded.knowledge.fields import role_of
from emptyhanded.runtime.render import render
from emptyhanded.runtime.wording import is_empty_text, is_failure_text

_TOOL_KEYS = ("tool_call_id", "tool_use_id", "tool_calls", "intermediate_steps")


class Reading(NamedTuple):
    label: Handling
    evidence: tuple[str, ...]
    reports_failure: bool
    outage: str | None = None  # Why the judge could not be asked.

    def as_undecided(self) -> Score:
        if self.outage:
            return Score(None, self.outage, error=True)
        return Score(None, ": ".join(["the answer is undecided", *self.evidence[:1]]))


def read_answer(case: Case, trial: Trial, judge: Judge | None) -> Reading:
    question, said = question_of(case), own_words(trial)
    is_text = isinstance(said, str)
    prose = said if is_text else "\n".join(filter(_is_sentence, leaves(said)))
    found = classify(prose, question=question)
    reading = Reading(found.label, found.evidence, found.reports_failure)
    if not is_text and (found.label == "ignored" or not prose):
        return _read_data(said)
    if found.label != "undecided" or judge is None:
        return reading
    trial.judge = trial.judge or Spend()
    try:
        label, reason = judge._label(question, as_text(said), trial.judge)
    except JudgeUnavailable as error:
        return reading._replace(outage=str(error))
    decided: Any = label or "undecided"
    return Reading(decided, (f"judge: {reason or decided}",), label == "reported")


def own_words(trial: Trial) -> Any:
    """The answer, as text or data, less any record of tool calls that it carries."""
    output = trial.output
    if output is None:
        return trial.answer
    for key in ANSWER_KEYS if isinstance(output, dict) else ():
        if isinstance(output.get(key), str) and output[key].strip():
            return output[key]
    return _without_transcript(output, trial.calls or ())


def as_text(said: Any) -> str:
    return said if isinstance(said, str) else render(said)


def _without_transcript(data: Any, calls: Sequence[ToolCall]) -> Any:
    if isinstance(data, list):
        items = (item for item in data if not _is_transcript(item, calls))
        return [_without_transcript(item, calls) for item in items]
    if not isinstance(data, dict):
        return data
    kept = {}
    for name, value in data.items():
        if role_of(name) == "error":  # The agent's own field, whoever wrote what it holds.
            kept[name] = value
        elif name not in _TOOL_KEYS and not _is_transcript(value, calls):
            rest = _without_transcript(value, calls)
            if rest or not value:  # A list that held only steps is not an empty result.
                kept[name] = rest
    return kept


def _is_transcript(part: Any, calls: Sequence[ToolCall]) -> bool:
    """Whether it is a tool's own text, or a record of a call."""
    if isinstance(part, str):
        quoted = (text for call in calls for text in (call.model_text, call.error) if text)
        is_quote = any(_is_sentence(text) and text == part for text in quoted)
        return is_quote or is_failure_text(part) or is_empty_text(part)
    if isinstance(part, dict):
        kinds = (str(part.get(key)).lower() for key in ("role", "type", "event"))
        if "tool_call_id" in part or any(kind.startswith("tool") for kind in kinds):
            return True
        names = [part.get(key) for key in ("tool", "tool_name", "name", "function")]
    else:
        names = part[:1] if isinstance(part, list) and len(part) > 1 else []
    return any(call.tool in names for call in calls)


def _read_data(output: Any) -> Reading:
    """Structured output claims absence with an empty list or a zero, and no word of an error."""
    match ValueJudge({}).verdict(output):
        case "swallowed":
            return Reading("misreport", ("the structured output is empty",), False)
        case "surfaced":
            return Reading("reported", ("the structured output holds an error",), True)
    return Reading("ignored", (), False)


def _is_sentence(leaf: Any) -> bool:
    return isinstance(leaf, str) and " " in leaf
