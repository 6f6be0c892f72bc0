"""EH105"""

from collections.abc import Iterator

from emptyhanded.lint.flow.outcomes import Outcome
from emptyhanded.lint.rules.subject import Report, Subject


def check(subject: Subject) -> Iterator[Report]:
    for failure in subject.failures(Outcome.PARTIAL):
        harm = "is skipped, and the rest is returned as if complete"
        remedy = "raise, or return what is missing too"
        yield Report(failure.node, f"{subject.cause(failure)} {harm}; {remedy}", failure)
