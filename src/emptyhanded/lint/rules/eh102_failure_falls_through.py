from collections.abc import Iterator

from emptyhanded.lint.analysis.outcomes import Outcome
from emptyhanded.lint.catalogue import Rule
from emptyhanded.lint.rules.base import RuleContext, Violation

RULE = Rule(
    code="EH102",
    name="failure-falls-through",
    summary="A dropped exception leads on to an empty result.",
    fix="raise",
)


def check(context: RuleContext) -> Iterator[Violation]:
    function = context.analysis.function
    for failure in context.failures(Outcome.EMPTY):
        if failure.guard and (context.has_no_result or not failure.is_answered_in_handler):
            harm = f"is dropped here, and the caller gets {context.returned(failure)}"
            if function.is_loader:
                harm = "is dropped here, and the attribute that it fills stays empty"
            yield Violation(failure.node, f"{context.cause(failure)} {harm}; let it raise", failure)
