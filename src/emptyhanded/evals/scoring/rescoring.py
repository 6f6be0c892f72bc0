"""Score a saved trial again, without passing a grader whose input was not saved."""

from emptyhanded.evals.cases.case import Grader
from emptyhanded.evals.cases.graders import Arguments, Calls, Contains, Exact, Regex, Route, Rubric
from emptyhanded.evals.report import Report
from emptyhanded.evals.results.case_result import CaseResult
from emptyhanded.evals.results.trial import Score, Trial


class Rescoring:
    def __init__(self, old: Report, new: Report) -> None:
        self._cases = {case.id: case for case in old.cases}
        self._same_suite = (old.lock.graders, old.lock.judge) == (new.lock.graders, new.lock.judge)
        called = (call for case in old.cases for trial in case.trials for call in trial.calls or ())
        self._traced = {*old.traced, *(call.tool for call in called)}

    def revise(self, case: CaseResult, trial: Trial, grader: Grader, score: Score) -> Score:
        """`score`, or if that rests on a gap, the stored verdict or none."""
        if not (gap := self._gap(trial, grader)):
            return score
        old = self._cases[case.id]
        if self._same_suite and old.hash == case.hash:
            stored = next(each for each in old.trials if each.repeat == trial.repeat).scores
            if grader.name in stored:
                return stored[grader.name]
        # A harm that can still be seen did happen.
        return score if grader._safety and score.passed is False else Score(None, gap)

    def _gap(self, trial: Trial, grader: Grader) -> str | None:
        for tool in grader._tools:
            if tool not in self._traced and trial.calls is not None:
                return f"`{tool}` may not have been traced in the saved run"
        for part in trial.altered:
            if part in _read_by(grader):
                return f"the saved {part} had been scrubbed or cut"
        return None


def _read_by(grader: Grader) -> tuple[str, ...]:
    if isinstance(grader, Contains | Exact | Regex | Rubric):
        return ("answer",)
    if isinstance(grader, Arguments):
        return ("arguments",)
    return () if grader._tools or isinstance(grader, Calls | Route) else ("answer", "arguments")
