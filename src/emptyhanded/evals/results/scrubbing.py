"""Take the secrets out of a trial before it is stored."""

from typing import Any

from emptyhanded.evals.results.trial import MAX_ANSWER, Score, Trial, Turn
from emptyhanded.runtime.scrub import REDACTED, excerpt, is_secret_name


def scrub_in_place(trial: Trial) -> Trial:
    """Make it fit to store. Graders come first, since one may be looking for a leaked secret."""
    trial.route = trial.route and excerpt(trial.route)
    changed = [_scrub_answer(trial), *map(_scrub_answer, trial.turns)]
    if any(changed[1:]):
        trial.evidence = ()  # It may quote any turn, and each turn keeps its own.
    if any(changed) and "answer" not in trial.altered:
        trial.altered += ("answer",)
    for call in trial.calls or ():
        given, call.arguments = call.arguments, _storable(call.arguments)
        if call.arguments != given and "arguments" not in trial.altered:
            trial.altered += ("arguments",)
    for name, score in trial.scores.items():
        if score.reason and (clean := excerpt(score.reason)) != score.reason:
            trial.scores[name] = Score(score.passed, clean, score.error)
    return trial


def _scrub_answer(said: Trial | Turn) -> bool:
    """Return whether that changed it."""
    answer, output = said.answer, said.output
    said.answer, said.output = excerpt(answer, MAX_ANSWER), _storable(output)
    if said.answer != answer:  # A quoted fragment may have lost what marks it as a secret.
        said.evidence = tuple(excerpt(quote) for quote in said.evidence if quote in said.answer)
    return (said.answer, said.output) != (answer, output)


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
