from collections.abc import Iterator

import libcst as cst

from emptyhanded.knowledge.fields import flat_name
from emptyhanded.lint.analysis.outcomes import Failure, Outcome
from emptyhanded.lint.catalogue import Rule
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.rules.base import RuleContext, Violation
from emptyhanded.lint.source.cst import dotted_name, keyword, text_of, walk

RULE = Rule(
    code="EH205",
    name="error-as-success",
    summary="A tool returns an error as a success.",
    is_default=False,
    fix="raise-and-wrap",
    needs_other_files=True,
)


def check(context: RuleContext) -> Iterator[Violation]:
    framework = context.tool.framework if context.tool else None
    if framework is None or not framework.has_error_flag:
        return
    if context.wrapper and keyword(context.wrapper.decorator, "error_when"):
        return
    for failure in context.failures(Outcome.REPORTED):
        if not _sets_flag(failure, status_is_flag=framework.name == "Strands"):
            harm = f"is returned as a success, so {framework.name} leaves the error flag unset"
            yield Violation(
                failure.node, f"{context.cause(failure)} {harm}; raise instead", failure
            )


def _sets_flag(failure: Failure, *, status_is_flag: bool) -> bool:
    parts = walk(failure.node, *(each.node for each in failure.worst_exits if each.node))
    names = {text_of(part) or last_name(dotted_name(part)) for part in parts}
    has_status = "status" in names and (status_is_flag or "ToolMessage" in names)
    is_streamed = not any(isinstance(each.node, cst.Return) for each in failure.worst_exits)
    return has_status or is_streamed or "Err" in names or "iserror" in map(flat_name, names)
