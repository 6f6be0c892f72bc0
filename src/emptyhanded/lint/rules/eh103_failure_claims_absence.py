from collections.abc import Iterator

from emptyhanded.lint.analysis.outcomes import Outcome
from emptyhanded.lint.catalogue import Rule
from emptyhanded.lint.rules.base import RuleContext, Violation

RULE = Rule(
    code="EH103",
    name="failure-claims-absence",
    summary='A failure is answered with "not found".',
    fix="raise",
)


def check(context: RuleContext) -> Iterator[Violation]:
    for failure in context.failures(Outcome.ABSENCE):
        if not failure.is_unchecked:
            harm = f"is answered with {context.returned(failure)}, though nothing is known"
            remedy = "raise, or say that it failed"
            yield Violation(failure.node, f"{context.cause(failure)} {harm}; {remedy}", failure)
