"""EH102"""

from collections.abc import Iterator

from emptyhanded.lint.flow.outcomes import Outcome
from emptyhanded.lint.rules.subject import Report, Subject


def check(subject: Subject) -> Iterator[Report]:
    is_generator = subject.analysis.function.is_generator
    for failure in subject.failures(Outcome.EMPTY):
        if failure.guard and (is_generator or not failure.is_answered_in_handler):
            harm = f"is dropped here, and the caller gets {subject.returned(failure)}"
            yield Report(failure.node, f"{subject.cause(failure)} {harm}; let it raise", failure)
