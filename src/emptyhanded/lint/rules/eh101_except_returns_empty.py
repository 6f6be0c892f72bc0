from collections.abc import Iterator

from emptyhanded.lint.analysis.outcomes import Outcome
from emptyhanded.lint.catalogue import Rule
from emptyhanded.lint.rules.base import RuleContext, Violation

RULE = Rule(
    code="EH101",
    name="except-returns-empty",
    summary="A handler returns an empty result.",
    fix="raise",
)


def check(context: RuleContext) -> Iterator[Violation]:
    for failure in context.failures(Outcome.EMPTY):
        if failure.is_answered_in_handler and not context.has_no_result:
            harm = f'becomes {context.returned(failure)}, which reads as "no results"'
            yield Violation(
                failure.node, f"{context.cause(failure)} {harm}; raise instead", failure
            )
    for failure in context.failures(Outcome.DEFAULT):
        harm = 'becomes the default, and a caller passes one that reads as "no results"'
        yield Violation(failure.node, f"{context.cause(failure)} {harm}; raise instead", failure)
