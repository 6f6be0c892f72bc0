from collections.abc import Iterator

from emptyhanded.lint.catalogue import Rule
from emptyhanded.lint.rules.base import RuleContext, Violation
from emptyhanded.lint.source.cst import keyword

RULE = Rule(
    code="EH204",
    name="misplaced-wrapper",
    summary="The wrapper is outermost, or lacks its `deliver`.",
    fix="wrap",
    needs_other_files=True,
)


def check(context: RuleContext) -> Iterator[Violation]:
    if context.wrapper is None or context.tool is None:
        return
    call, wanted = context.wrapper.decorator, context.wanted_delivery
    framework = context.tool.framework_name or "the framework"
    if context.is_wrapper_above_framework:
        harm = f"{framework} registers `{context.name}` unwrapped"
        yield Violation(call, f"The wrapper is outermost, so {harm}; put it next to the `def`")
    elif context.is_wrapper_beneath_retry:
        harm = f"a failure of `{context.name}` is not retried, or is cached as a result"
        yield Violation(call, f"The wrapper is beneath a retry or a cache, so {harm}; put it above")
    elif wanted and not keyword(call, "deliver"):
        harm = f"{framework} gets a result object from `{context.name}`, and may garble it"
        yield Violation(call, f'Without `deliver`, {harm}; pass `deliver="{wanted}"`')
    elif context.has_wrong_delivery:
        harm = f"`{context.name}` is delivered for another framework than {framework}"
        yield Violation(call, f'{harm}, which may end the run; pass `deliver="{wanted}"`')
