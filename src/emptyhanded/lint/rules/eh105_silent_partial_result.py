from collections.abc import Iterator

from emptyhanded.lint.analysis.outcomes import Outcome
from emptyhanded.lint.catalogue import Rule
from emptyhanded.lint.rules.base import RuleContext, Violation

RULE = Rule(
    code="EH105",
    name="silent-partial-result",
    summary="A partial result is returned as if complete.",
    is_default=False,
    is_promotable=True,
    fix="raise",
)


def check(context: RuleContext) -> Iterator[Violation]:
    for failure in context.failures(Outcome.PARTIAL):
        harm = "is skipped, and the rest is returned as if complete"
        if failure.can_be_empty:
            harm = "is skipped, so when every attempt fails the result is empty"
        remedy = "raise, or return what is missing too"
        yield Violation(failure.node, f"{context.cause(failure)} {harm}; {remedy}", failure)
