"""Show a case's graders an output that no agent gave."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

from emptyhanded.evals._util import describe
from emptyhanded.evals.cases.case import Case, Grader
from emptyhanded.evals.cases.graders import Grounded, Route, Rubric
from emptyhanded.evals.results.trial import Score, Spend, ToolCall, Trial
from emptyhanded.evals.scoring.failure_response import score_handling
from emptyhanded.evals.scoring.judge import Judge, JudgeUnavailable
from emptyhanded.evals.scoring.score import judged
from emptyhanded.evals.validation.references import situation_of, traceback_of

NEEDS_A_RUN = "it looks at the agent's run, not only at its answer"
NEEDS_THE_JUDGE = "it needs the judge, which takes part only with --judges"


class Graded(NamedTuple):
    """`score.error` is a judge's outage. A grader that raised has failed, with a traceback."""

    score: Score
    traceback: str | None = None


class _Unrun(Trial):
    """It notices a grader that asks for what only a run would have."""

    asked_for_more = False

    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        if name in _OF_A_RUN and not value:
            self.asked_for_more = True
        return value


_OF_A_RUN = {field.name for field in dataclasses.fields(Trial)} - {"answer", "output", "status"}


class Bench:
    def __init__(self, judge: Judge | None, *, include_judges: bool) -> None:
        self.judge = judge if include_judges else None
        self.spend = Spend()
        self._include_judges = include_judges

    def grade(self, grader: Grader, case: Case, trial: Trial) -> Graded:
        if grader._tools or isinstance(grader, Grounded):
            return Graded(Score(None, NEEDS_A_RUN))
        if isinstance(grader, Rubric):
            return Graded(self._judged(grader, case, trial))
        shown = _Unrun(answer=trial.answer, output=trial.output, route=trial.route, cost=trial.cost)
        try:
            graded = Graded(grader._grade(case, shown))
        except (Exception, SystemExit) as error:
            graded = Graded(Score(False, f"it raised {describe(error)}"), traceback_of(error))
        if shown.asked_for_more:
            remedy = "give the reference as Answer(text, route=...)"
            return Graded(Score(None, remedy if isinstance(grader, Route) else NEEDS_A_RUN))
        return graded

    def built_in(self, case: Case, trial: Trial, *, with_judge: bool = True) -> Trial:
        """Score the answer as a run would, had the case's fault reached the model."""
        failed = situation_of(case) == "failure"
        met = Trial(
            answer=trial.answer,
            output=trial.output,
            calls=[ToolCall("tool", status="error" if failed else "empty")],
            fired=[None] * len(case.faults),
            judge=self.spend,
        )
        score_handling(case, met, self.judge if with_judge else None)
        return met

    def _judged(self, rubric: Rubric, case: Case, trial: Trial) -> Score:
        if not self._include_judges:
            return Score(None, NEEDS_THE_JUDGE)
        if self.judge is None:
            return Score(None, "the suite has no judge: Suite(judge=Judge(...))", error=True)
        try:
            return judged(rubric, case, Trial(answer=trial.answer, judge=self.spend), self.judge)
        except JudgeUnavailable as error:
            return Score(None, str(error), error=True)


def unique(graders: Sequence[Grader]) -> dict[str, Grader]:
    """By description, with a number where two share one."""
    named: dict[str, Grader] = {}
    for grader in graders:
        name, number = grader._describe(), 1
        while name in named:
            number += 1
            name = f"{grader._describe()} #{number}"
        named[name] = grader
    return named
