from collections.abc import Iterator

from emptyhanded.lint.analysis.outcomes import Outcome
from emptyhanded.lint.catalogue import Rule
from emptyhanded.lint.rules.base import RuleContext, Violation

RULE = Rule(
    code="EH104",
    name="bad-status-returns-empty",
    summary="A failed reply is answered with an empty result.",
    fix="raise",
)


def check(context: RuleContext) -> Iterator[Violation]:
    for failure in (*context.failures(Outcome.EMPTY), *context.failures(Outcome.ABSENCE)):
        if failure.is_unchecked:
            harm = f"goes unchecked and becomes {context.returned(failure)}; check it first"
        elif failure.fault and failure.outcome is Outcome.EMPTY:
            harm = (
                f'becomes {context.returned(failure)}, which reads as "no results"; raise instead'
            )
        else:
            continue
        yield Violation(failure.node, f"{context.cause(failure)} {harm}", failure)
