"""EH103"""

from collections.abc import Iterator

from emptyhanded.lint.flow.outcomes import Outcome
from emptyhanded.lint.rules.subject import Report, Subject


def check(subject: Subject) -> Iterator[Report]:
    for failure in subject.failures(Outcome.ABSENCE):
        if not failure.is_unchecked:
            harm = f"is answered with {subject.returned(failure)}, though nothing is known"
            remedy = "raise, or say that it failed"
            yield Report(failure.node, f"{subject.cause(failure)} {harm}; {remedy}", failure)
