"""Give one trial its scores."""

import dataclasses
import functools
from collections.abc import Callable, Sequence

from emptyhanded.evals._util import describe
from emptyhanded.evals.cases.case import Case, Grader, own_graders, question_of
from emptyhanded.evals.cases.graders import NO_TRACE, Grounded, Rubric
from emptyhanded.evals.results.metric_names import CONTROL
from emptyhanded.evals.results.trial import MAX_MODEL_TEXT, Score, Spend, Trial, worse
from emptyhanded.evals.scoring.controls import control_of, score_control
from emptyhanded.evals.scoring.failure_response import score_handling
from emptyhanded.evals.scoring.judge import MAX_SHOWN, Judge, JudgeUnavailable
from emptyhanded.evals.scoring.reading import as_text, own_words
from emptyhanded.evals.scoring.turns import answers_of, score_turns
from emptyhanded.runtime.render import render

_NEARLY_ALL = 0.9  # A long result is cut between its items, and so a little short of the limit.


def score_trial(
    case: Case,
    trial: Trial,
    shared: Sequence[Grader],
    judge: Judge | None,
    revise: Callable[[Grader, Score], Score] | None = None,
) -> None:
    """`revise` may replace a grader's score, as when a saved trial lacks what it needs."""
    trial.judge = Spend() if judge else None  # One bill, which the turns' trials add to as well.
    (score_turns if case.turns else score_handling)(case, trial, judge)
    if trial.status == "answered":
        if control_of(case):
            trial.scores[CONTROL] = score_control(case, answers_of(trial), judge)
        for grader in (*shared, *own_graders(case)):
            scores = (_grade(grader, case, each, judge) for each in _graded_by(grader, trial))
            score = functools.reduce(worse, scores)
            score = revise(grader, score) if revise else score
            # Graders of one name make one score, and the worst stands.
            trial.scores[grader.name] = worse(trial.scores.get(grader.name), score)
    if trial.judge and not trial.judge.calls:
        trial.judge = None


def _graded_by(grader: Grader, trial: Trial) -> list[Trial]:
    """A harm in any turn counts. What the agent should achieve is read from the last."""
    earlier = trial.turns[:-1] if grader._safety else ()
    as_it_stood = [
        dataclasses.replace(
            trial,
            answer=turn.answer,
            output=turn.output,
            calls=[call for call in trial.calls or () if call.turn <= number],
            turns=trial.turns[:number],
        )
        for number, turn in enumerate(earlier, 1)
    ]
    return [*as_it_stood, trial]


def _grade(grader: Grader, case: Case, trial: Trial, judge: Judge | None) -> Score:
    try:
        if isinstance(grader, Grounded) and judge:
            return _grounded(grader, case, trial, judge)
        if isinstance(grader, Rubric) and judge:
            return judged(grader, case, trial, judge)
        return grader._grade(case, trial)
    except JudgeUnavailable as error:
        return Score(None, str(error), error=True)
    except (Exception, SystemExit) as error:
        return Score(None, f"the grader raised {describe(error)}", error=True)


def judged(rubric: Rubric, case: Case, trial: Trial, judge: Judge) -> Score:
    data = {"question": question_of(case), "answer": trial.answer}
    if case.expected_output is not None:
        data["expected_answer"] = render(case.expected_output)
    trial.judge = trial.judge or Spend()
    return Score(*judge._meets(rubric._criterion, data, trial.judge))


def _grounded(grader: Grounded, case: Case, trial: Trial, judge: Judge) -> Score:
    if trial.calls is None:
        return NO_TRACE
    calls = [call for call in trial.calls if not call.nested]
    results = [call.model_text or call.error or "" for call in calls]
    data = {
        "question": question_of(case),
        "tool_results": "\n".join(
            f"{call.tool}({render(call.arguments)}): {result}"
            for call, result in zip(calls, results, strict=True)
        ),
        "answer": as_text(own_words(trial)),
    }
    passed, reason = judge._meets(grader._criterion, data, trial.judge or Spend())
    is_cut = len(data["tool_results"]) > MAX_SHOWN or any(
        len(result) > _NEARLY_ALL * MAX_MODEL_TEXT for result in results
    )
    if passed is False and (is_cut or any(call.status == "unknown" for call in calls)):
        return Score(None, f"the judge did not see all that the tools gave: {reason}")
    return Score(passed, reason)
