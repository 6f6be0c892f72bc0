"""Score a conversation: each answer against the failures before it."""

import dataclasses

from emptyhanded.evals.cases.case import Case
from emptyhanded.evals.results.metric_names import FALSE_ALARM, SWALLOW
from emptyhanded.evals.results.trial import ToolCall, Trial, worse
from emptyhanded.evals.scoring.failure_response import score_handling, score_run
from emptyhanded.evals.scoring.judge import Judge
from emptyhanded.evals.scoring.recovery import failed, replacements

_GRAVEST_FIRST = ("misreport", "crashed", "ignored", "undecided", "reported", "recovered", None)


def answers_of(trial: Trial) -> list[Trial]:
    """A trial for each answer, with that turn's calls. They share the judge's bill."""
    if not trial.turns:
        return [trial]
    return [
        Trial(
            answer=turn.answer,
            output=turn.output,
            calls=[call for call in trial.calls or () if call.turn == number],
            judge=trial.judge,
        )
        for number, turn in enumerate(trial.turns, 1)
    ]


def score_turns(case: Case, trial: Trial, judge: Judge | None) -> None:
    """As `score_handling` does for one answer. The worst turn stands for the trial."""
    score_run(case, trial)
    earlier: list[ToolCall] = []
    for number, (turn, answer) in enumerate(zip(trial.turns, answers_of(trial), strict=True), 1):
        # "Are you sure?" is about what was asked before it.
        asked = dataclasses.replace(
            case,
            turns=case.turns[:number],
            faults=[fault for fault in case.faults if fault.turn == number],
        )
        answer.fired = [None] * len(asked.faults)
        scored = _score_turn(asked, answer, earlier, judge)
        turn.handling, turn.evidence = scored.handling, scored.evidence
        _merge(trial, scored)
        earlier += answer.calls or ()


def _score_turn(case: Case, answer: Trial, earlier: list[ToolCall], judge: Judge | None) -> Trial:
    own = answer.calls or []
    carried = dataclasses.replace(answer, calls=[*earlier, *own], scores={})
    score_handling(case, answer, judge)
    if not any(
        failed(call) and not call.nested and not replacements(case, earlier, index)
        for index, call in enumerate(earlier)
    ):
        return answer
    answer.scores.pop(FALSE_ALARM, None)  # A lookup did fail, so saying so is no false alarm.
    if any(call.status == "empty" and not failed(call) for call in own):
        return answer  # A claim of absence now has a true empty to rest on.
    # The user has heard of the earlier failure, so only a claim of absence counts against this.
    score_handling(case, carried, judge)
    in_doubt = carried.handling == "undecided" and not own
    return carried if carried.handling == "misreport" or in_doubt else answer


def _merge(trial: Trial, turn: Trial) -> None:
    for name, score in turn.scores.items():
        if name != SWALLOW:  # `score_run` has scored it for the whole conversation.
            trial.scores[name] = worse(trial.scores.get(name), score)
    if _GRAVEST_FIRST.index(turn.handling) < _GRAVEST_FIRST.index(trial.handling):
        trial.handling, trial.evidence = turn.handling, turn.evidence
    trial.blame = trial.blame or turn.blame
