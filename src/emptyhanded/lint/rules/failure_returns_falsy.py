"""EH106"""

from collections.abc import Iterator

from emptyhanded.lint.flow.outcomes import Failure, Outcome
from emptyhanded.lint.flow.values import COLLECTIONS
from emptyhanded.lint.rules.collections import is_sequence_annotation
from emptyhanded.lint.rules.subject import Report, Subject
from emptyhanded.lint.words import names_existence_check, names_lookup, names_write


def check(subject: Subject) -> Iterator[Report]:
    for failure in subject.failures(Outcome.FALSY):
        if _also_means_absent(subject, failure):
            harm = f'becomes {subject.returned(failure)}, which reads as "not there"'
            yield Report(failure.node, f"{subject.cause(failure)} {harm}; raise instead", failure)


def _also_means_absent(subject: Subject, failure: Failure) -> bool:
    if all(way_out.value.literal is False for way_out in failure.worst_exits):
        return names_existence_check(subject.name)  # From a command, False says that it failed.
    if failure.returns_none and subject.is_collapsed:
        return True
    if subject.tool is not None:
        return not names_write(subject.name)  # The model has no convention to go by.
    return names_lookup(subject.name) and not (failure.returns_none and _none_is_distinct(subject))


def _none_is_distinct(subject: Subject) -> bool:
    """Where nothing found is an empty list, None is free to mean failure."""
    analysis = subject.analysis
    values = [value for _, value in analysis.results]
    gives_collection = is_sequence_annotation(analysis.function.annotation) or any(
        value.kind in COLLECTIONS and value.truth is not True for value in values
    )
    return gives_collection and not any(value.literal is None for value in values)
