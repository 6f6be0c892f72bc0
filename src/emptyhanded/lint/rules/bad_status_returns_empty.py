"""EH104"""

from collections.abc import Iterator

from emptyhanded.lint.flow.outcomes import Outcome
from emptyhanded.lint.rules.subject import Report, Subject


def check(subject: Subject) -> Iterator[Report]:
    for failure in (*subject.failures(Outcome.EMPTY), *subject.failures(Outcome.ABSENCE)):
        if failure.is_unchecked:
            harm = f"goes unchecked and becomes {subject.returned(failure)}; check it first"
        elif failure.fault and failure.outcome is Outcome.EMPTY:
            harm = (
                f'becomes {subject.returned(failure)}, which reads as "no results"; raise instead'
            )
        else:
            continue
        yield Report(failure.node, f"{subject.cause(failure)} {harm}", failure)
