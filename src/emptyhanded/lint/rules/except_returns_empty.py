"""EH101"""

from collections.abc import Iterator

from emptyhanded.lint.flow.outcomes import Outcome
from emptyhanded.lint.rules.subject import Report, Subject


def check(subject: Subject) -> Iterator[Report]:
    for failure in subject.failures(Outcome.EMPTY):
        if failure.is_answered_in_handler and not subject.analysis.function.is_generator:
            harm = f'becomes {subject.returned(failure)}, which reads as "no results"'
            yield Report(failure.node, f"{subject.cause(failure)} {harm}; raise instead", failure)
