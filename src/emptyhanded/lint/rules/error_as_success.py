"""EH205"""

from collections.abc import Iterator

import libcst as cst

from emptyhanded.lint.flow.outcomes import Failure, Outcome
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.rules.subject import Report, Subject
from emptyhanded.lint.syntax import keyword, spell, text_of, walk
from emptyhanded.lint.words import field_name


def check(subject: Subject) -> Iterator[Report]:
    framework = subject.tool.framework if subject.tool else None
    if framework is None or not framework.has_error_flag:
        return
    if subject.wrapper and keyword(subject.wrapper.decorator, "error_when"):
        return
    for failure in subject.failures(Outcome.REPORTED):
        if not _sets_flag(failure, status_is_flag=framework.name == "Strands"):
            harm = f"is returned as a success, so {framework.name} leaves the error flag unset"
            yield Report(failure.node, f"{subject.cause(failure)} {harm}; raise instead", failure)


def _sets_flag(failure: Failure, *, status_is_flag: bool) -> bool:
    parts = walk(failure.node, *(each.node for each in failure.worst_exits if each.node))
    names = {text_of(part) or last_name(spell(part)) for part in parts}
    has_status = "status" in names and (status_is_flag or "ToolMessage" in names)
    is_streamed = not any(isinstance(each.node, cst.Return) for each in failure.worst_exits)
    return has_status or is_streamed or "Err" in names or "iserror" in map(field_name, names)
