"""Take the secrets out of a trial before it is stored."""

from typing import Any

from emptyhanded.evals.results.trial import MAX_ANSWER, Score, Trial
from emptyhanded.runtime.scrub import REDACTED, excerpt, is_secret_name


def scrub_in_place(trial: Trial) -> Trial:
    """Make it fit to store. Graders come first, since one may be looking for a leaked secret."""
    answer, output = trial.answer, trial.output
    trial.answer = excerpt(answer, MAX_ANSWER)
    trial.output = _storable(trial.output)
    trial.route = trial.route and excerpt(trial.route)
    if trial.answer != answer:  # A quoted fragment may have lost what marks it as a secret.
        trial.evidence = tuple(excerpt(quote) for quote in trial.evidence if quote in trial.answer)
    if (trial.answer, trial.output) != (answer, output) and "answer" not in trial.altered:
        trial.altered += ("answer",)
    for call in trial.calls or ():
        given, call.arguments = call.arguments, _storable(call.arguments)
        if call.arguments != given and "arguments" not in trial.altered:
            trial.altered += ("arguments",)
    for name, score in trial.scores.items():
        if score.reason and (clean := excerpt(score.reason)) != score.reason:
            trial.scores[name] = Score(score.passed, clean, score.error)
    return trial


def _storable(data: Any) -> Any:
    """Like `scrub_data`, but keys too, and all of it safe to encode."""
    if isinstance(data, dict):
        return {
            excerpt(str(name)): REDACTED if item and is_secret_name(str(name)) else _storable(item)
            for name, item in data.items()
        }
    if isinstance(data, list):
        return [_storable(item) for item in data]
    return excerpt(data, MAX_ANSWER) if isinstance(data, str) else data
