from collections.abc import Iterator

from emptyhanded.lint.analysis.collections import is_sequence_annotation
from emptyhanded.lint.analysis.outcomes import Failure, Outcome
from emptyhanded.lint.analysis.values import COLLECTIONS, NO_LITERAL
from emptyhanded.lint.catalogue import Rule
from emptyhanded.lint.names import (
    has_word,
    names_existence_check,
    names_lookup,
    names_predicate,
    names_write,
    vocabulary,
)
from emptyhanded.lint.rules.base import RuleContext, Violation

RULE = Rule(
    code="EH106",
    name="failure-returns-falsy",
    summary='A failed lookup returns None, "", 0 or False.',
    is_default=False,
    is_promotable=True,
    fix="raise",
)

_ASKING = vocabulary("request try resolve")
_ACTING = vocabulary("auth login launch start connect wait")  # Their None means "it failed".
_HEALTH = vocabulary(
    "available alive up healthy ready running reachable connected installed valid accessible"
)


def check(context: RuleContext) -> Iterator[Violation]:
    for failure in context.failures(Outcome.FALSY):
        is_flagged = _also_means_absent(context, failure)
        if is_flagged or (failure.returns_none and not has_word(context.name, _ACTING)):
            harm = f'becomes {context.returned(failure)}, which reads as "not there"'
            message = f"{context.cause(failure)} {harm}; raise instead"
            yield Violation(failure.node, message, failure, is_latent=not is_flagged)


def _also_means_absent(context: RuleContext, failure: Failure) -> bool:
    if all(way_out.value.literal is False for way_out in failure.worst_exits):
        # From a command or a health check, False says that it failed.
        return names_existence_check(context.name) or _answers_question(context)
    if context.tool is not None:
        return not names_write(context.name)  # The model has no convention to go by.
    is_lookup = names_lookup(context.name) or has_word(context.name, _ASKING)
    return is_lookup and not (failure.returns_none and _none_is_distinct(context))


def _answers_question(context: RuleContext) -> bool:
    """True of an `is_` function that reads its answer from a reply, not from getting one."""
    reads_reply = any(value.literal is NO_LITERAL for _, value in context.analysis.results)
    return names_predicate(context.name) and reads_reply and not has_word(context.name, _HEALTH)


def _none_is_distinct(context: RuleContext) -> bool:
    """Where nothing found is an empty list, None is free to mean failure."""
    analysis = context.analysis
    values = [value for _, value in analysis.results]
    gives_collection = is_sequence_annotation(analysis.function.annotation) or any(
        value.kind in COLLECTIONS and value.truth is not True for value in values
    )
    return gives_collection and not any(value.literal is None for value in values)
