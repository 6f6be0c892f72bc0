"""Give one trial its scores."""

from collections.abc import Callable, Sequence

from emptyhanded.evals._util import describe
from emptyhanded.evals.cases.case import Case, Grader, own_graders, question_of
from emptyhanded.evals.cases.graders import Rubric
from emptyhanded.evals.results.trial import Score, Spend, Trial, applies
from emptyhanded.evals.scoring.failure_response import score_handling
from emptyhanded.evals.scoring.judge import Judge, JudgeUnavailable
from emptyhanded.runtime.render import render


def score_trial(
    case: Case,
    trial: Trial,
    shared: Sequence[Grader],
    judge: Judge | None,
    revise: Callable[[Grader, Score], Score] | None = None,
) -> None:
    """`revise` may replace a grader's score, as when a saved trial lacks what it needs."""
    score_handling(case, trial, judge)
    if trial.status != "answered":
        return
    for grader in (*shared, *own_graders(case)):
        score, before = _grade(grader, case, trial, judge), trial.scores.get(grader.name)
        score = revise(grader, score) if revise else score
        # Graders of one name make one score, and the worst stands.
        trial.scores[grader.name] = score if before is None else max(before, score, key=_badness)


def _grade(grader: Grader, case: Case, trial: Trial, judge: Judge | None) -> Score:
    try:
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


def _badness(score: Score) -> tuple[bool, ...]:
    return score.passed is False, score.error, applies(score), score.passed is None
