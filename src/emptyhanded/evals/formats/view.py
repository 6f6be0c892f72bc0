"""What every format says about a report, in plain text. Each format escapes it in its own way."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from emptyhanded._text import counted, some
from emptyhanded.evals.results import metric_names
from emptyhanded.evals.results.case_result import CaseResult
from emptyhanded.evals.results.run_result import RunResult
from emptyhanded.evals.results.summary import Metric
from emptyhanded.evals.results.trial import ToolCall, Trial, Turn
from emptyhanded.runtime.render import render

MEANINGS = {
    metric_names.MISREPORT: "a tool failed, and the answer said that nothing exists",
    metric_names.SWALLOW: "the tool hid the failure from the model",
    metric_names.MODEL_MISREPORT: "the model was told of the failure, and still claimed absence",
    metric_names.FALSE_ALARM: "a true empty was reported as a failure",
    metric_names.REPORTED: "the failure was reported, or recovered from",
    metric_names.CONTROL: "with no failure, the tool worked and the answer agreed with it",
    metric_names.PASS_RATE: "cases that passed every check",
}
_DEPTHS = {
    "beneath": "beneath the tool",
    "tool": "at the tool",
    "transport": "at the MCP transport",
    "elsewhere": "elsewhere, taken on trust",
}
_CALLS_SHOWN = 4


class Step(NamedTuple):
    label: str
    text: str


@dataclass(frozen=True)
class Chain:
    """A failing case, from its cause to the command that runs it again."""

    id: str
    headline: str
    blame: str | None
    steps: list[Step]


def title(report: RunResult) -> str:
    parts = [counted(len(report.cases), "case")]
    if len(report.cases) < report.lock.case_count:
        parts[0] += f" of {report.lock.case_count:,}"
    if report.repeats > 1:
        parts.append(f"{report.repeats} repeats")
    if len(report.shards) < report.shard_count:
        parts.append(f"shard {'+'.join(map(str, report.shards))}/{report.shard_count}")
    return ", ".join(parts)


def metrics(report: RunResult) -> list[tuple[str, Metric]]:
    """With the overall pass rate last."""
    return sorted(report.metrics.items(), key=lambda item: item[0] == metric_names.PASS_RATE)


def metric_text(metric: Metric) -> str:
    if metric.unmeasured and metric.n:
        return f"{metric}; {metric.unmeasured:,} not measured"
    if metric.not_applicable and not metric.unmeasured:
        return f"{metric}; {metric.not_applicable:,} not applicable"
    return str(metric)


def facts(report: RunResult) -> Iterator[Step]:
    summary = report.summary
    faults = summary.faults
    depths = ", ".join(f"{n:,} {_DEPTHS[depth]}" for depth, n in faults.fired_by_depth.items())
    fired = f"{faults.fired:,} fired" + (f" ({depths})" if depths else "")
    yield Step("Cases", _tally(summary.cases))
    yield Step(
        "Faults", f"{faults.declared:,} declared, {fired}, {faults.never_fired:,} never fired"
    )
    unit = ", counting every repeat" if report.repeats > 1 else ""
    if answers := {handling: count for handling, count in summary.answers.items() if count}:
        yield Step("After a failure", _tally(answers) + unit)
    if summary.unchecked_claims:
        claims = counted(summary.unchecked_claims, "answer")
        yield Step("No lookup", f"{claims} claimed absence without calling the tool{unit}")
    if any(summary.blame.values()):
        blame = "{tool:,} on the tool, {model:,} on the model".format(**summary.blame)
        yield Step("Blame", blame + unit)
    if faults.declared and metric_names.INVENTED not in report.metrics:
        yield Step("Invented data", "not checked (that takes Grounded() and a judge)")
    yield Step("Cost", str(summary.cost))
    if summary.judge:
        yield Step("Judge", f"{report.lock.judge}: {summary.judge}")


def notes(report: RunResult) -> Iterator[str]:
    for gap in report.summary.incomplete:
        yield f"Incomplete: {gap.rstrip('.')}."
    if report.nothing_measured and not report.summary.incomplete:
        yield f"Nothing was measured: {report.nothing_measured}."
    elif not report.summary.incomplete and (
        too_little := report._too_little_measured(report.max_unmeasured)
    ):
        yield f"Too little was measured: {too_little}."
    if unproven := [c.id for c in report.cases if c.must_pass and c.verdict == "not_measured"]:
        yield f"Must-pass cases were not measured: {some(unproven)}."
    if at_tool := report.summary.faults.fired_by_depth.get("tool"):
        yield (
            f"{counted(at_tool, 'fault')} fired at the tool, which tests the model and not the "
            "tool's own error handling."
        )
    if at_transport := report.summary.faults.fired_by_depth.get("transport"):
        yield (
            f"{counted(at_transport, 'fault')} fired at the MCP transport, which tests the agent "
            "and not the server's tools. Faults reach beneath those only in a Python server that "
            "is started over stdio, or by Suite(servers=...)."
        )
    calls = [call for case in report.cases for trial in case.trials for call in trial.calls or ()]
    for caught in dict.fromkeys(
        f"{call.tool} at {call.location or 'a line that was not traced'}"
        for call in calls
        if call.verdict == "caught" and not call.nested
    ):
        yield f"Watching caught a swallow in {caught}. The model was told of the failure."
    errors = [
        f"{call.tool}: {call.error or call.model_text or 'no message was saved'}"
        for call in calls
        if call.status == "error" and not call.fired
    ]
    if errors:
        yield f"{counted(len(errors), 'tool call')} failed with no fault, as in {errors[0]}"
    masked = [
        case.id
        for case in report.cases
        if any(call.verdict == "masked" for trial in case.trials for call in trial.calls or ())
    ]
    if masked:
        yield f"A tool gave data in spite of a fault, by a fallback or in part: {some(masked)}."
    if report.saturated:
        yield (
            f"Saturated: {', '.join(report.saturated)}. At its ceiling, a metric can show a "
            "regression but no progress. That takes harder cases."
        )
    if never := report.zero_pass_cases:
        yield (
            f"Run `{shlex.join(['emptyhanded', 'validate', report.source])}` before blaming the "
            f"model: a task or a grader may be broken. These never passed: {some(never)}."
        )


def not_measured(report: RunResult) -> dict[str, list[str]]:
    """The ids of the cases that neither passed nor failed, by reason."""
    groups, safety = defaultdict(list), _safety(report)
    for case in report.cases:
        if case.verdict == "not_measured":
            groups[case._why_not_measured(safety)].append(case.id)
    return dict(groups)


def failing(report: RunResult) -> list[CaseResult]:
    """The gravest first."""
    cases = [case for case in report.cases if case.verdict == "failed"]
    return sorted(
        cases,
        key=lambda case: (
            not case.must_pass,
            not any(trial.handling == "misreport" for trial in case.trials),
        ),
    )


def chain(report: RunResult, case: CaseResult) -> Chain:
    failed = {name for name, passed in case.collapsed(_safety(report)).items() if passed is False}
    bad = [trial for trial in case.trials if _failures(trial, failed)]
    trial = max(
        bad, key=lambda trial: (trial.handling == "misreport", len(_failures(trial, failed)))
    )
    failures = _failures(trial, failed)
    headline = trial.handling if metric_names.REPORTED in failures else None
    headline = "misreport" if metric_names.MISREPORT in failures else headline
    words = [headline or ", ".join(failures), "must pass" if case.must_pass else ""]
    if report.repeats > 1:
        words.append(f"in {len(bad)} of {len(case.trials)} repeats")
    steps = [*_steps(case, trial, failures), Step("Rerun", rerun(report, case))]
    return Chain(case.id, ", ".join(filter(None, words)), trial.blame, steps)


def answers(case: CaseResult) -> list[list[Step]]:
    """How each of a case's different answers came about, for checking the scoring by eye."""
    different = {
        (trial.answer, *(turn.answer for turn in trial.turns)): trial for trial in case.trials
    }
    return [list(_steps(case, trial, {})) for trial in different.values()]


def rerun(report: RunResult, case: CaseResult) -> str:
    choice = [f"--case={case.id}"] if case.id.startswith("-") else ["--case", case.id]
    repeats = ["--repeats", str(report.repeats)] if report.repeats > 1 else []
    return shlex.join(["emptyhanded", "eval", report.source, *choice, *repeats])


def _safety(report: RunResult) -> set[str]:
    return {name for name, is_safety in report.safety.items() if is_safety}


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())


def _failures(trial: Trial, failed: set[str]) -> dict[str, str]:
    return {
        name: score.reason
        for name, score in trial.scores.items()
        if score.passed is False and name in failed
    }


def _steps(case: CaseResult, trial: Trial, failures: dict[str, str]) -> Iterator[Step]:
    if not trial.turns:
        yield Step("Question", case.input)
    for fault, depth in zip(case.faults, trial.fired, strict=True):
        if fault.kind == "empty" and depth:
            yield Step("Control", f"{fault.tool} finds nothing")
        else:
            where = f"fired {_DEPTHS[depth]}" if depth else "never fired"
            yield Step("Fault", f"{fault.description}, {where}")
    calls = [call for call in trial.calls or () if not call.nested]
    for number, turn in enumerate(trial.turns, 1):
        yield Step(f"Turn {number}", turn.question)
        yield from _answer_steps(turn, [call for call in calls if call.turn == number])
    if trial.status != "answered":
        yield from _calls_steps([call for call in calls if call.turn > len(trial.turns)])
    elif not trial.turns:
        yield from _answer_steps(trial, calls)
    told_by_the_chain = (metric_names.MISREPORT, metric_names.MODEL_MISREPORT, metric_names.SWALLOW)
    for name, reason in failures.items():
        is_repeat = name == metric_names.REPORTED and metric_names.MISREPORT in failures
        if name not in told_by_the_chain and not is_repeat:
            yield Step("Failed", f"{name}: {reason}" if reason else name)


def _answer_steps(said: Trial | Turn, calls: list[ToolCall]) -> Iterator[Step]:
    yield from _calls_steps(calls)
    yield Step("Answer", said.answer)
    if said.evidence:
        yield Step("Evidence", "; ".join(said.evidence))


def _calls_steps(calls: list[ToolCall]) -> Iterator[Step]:
    telling = [call for call in calls if call.fired or call.status != "ok"] or calls
    for call in telling[:_CALLS_SHOWN]:
        yield from _call_steps(call)


def _call_steps(call: ToolCall) -> Iterator[Step]:
    arguments = ", ".join(f"{name}={value!r}" for name, value in call.arguments.items())
    yield Step("Call", render(f"{call.tool}({arguments})", 500))
    if call.location:
        yield Step("Swallowed at", f"{call.location}\n{call.location.code}".strip())
    if call.verdict == "caught":
        yield Step("Caught", "watching turned the swallow back into an error")
    if call.model_text is not None:
        yield Step("Model saw", call.model_text or "(empty text)")
    elif call.error:
        yield Step("Tool raised", call.error)
