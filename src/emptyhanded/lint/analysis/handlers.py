"""How surely a handler catches an outage, and not an answer or a slip in memory."""

import libcst as cst

from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.normal_pass import Guard
from emptyhanded.lint.index.effects import Effect, is_logging
from emptyhanded.lint.index.exceptions import Caught, caught
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.names import has_word, names_computation, names_lookup, vocabulary, words
from emptyhanded.lint.source.cst import Handler, called, dotted_name, elements, statements

_ALARMS = ("error", "exception", "critical")
_PARSING = vocabulary("json loads load read parse decode predict validate")


def caught_by(
    node: Handler | cst.With, context: Context
) -> list[tuple[cst.BaseExpression | None, Caught]]:
    """Return each exception type that a handler or `suppress` names, with its class."""
    if isinstance(node, cst.With):
        if context.gives_up_quietly(node):
            return [(None, Caught.OPERATIONAL)]
        if dropped := context.suppressed_by_project(node):
            return [(None, each) for each in dropped]
        types = context.suppressed(node)
    elif node.type is None:
        return [(None, Caught.ANYTHING)]
    else:
        types = elements(node.type)
    return [(each, _class_of(each, context)) for each in types]


def _class_of(node: cst.BaseExpression, context: Context) -> Caught:
    if context.is_listed_absence(node):
        return Caught.ANSWER
    return caught(context.resolver, context.function, dotted_name(node))


def weigh(node: Handler | cst.With, guard: Guard, context: Context) -> Effect:
    """Weigh the exception's type together with the code that it guards."""
    types = caught_by(node, context)
    worst = max((kind for _, kind in types), default=Caught.ANSWER)
    effect = max(guard.effect, Effect.LIKELY if guard.decodes_reply else Effect.NONE)
    if _only_imports(guard):
        return Effect.NONE
    if worst is Caught.OPERATIONAL or worst is Caught.ANSWER:
        return Effect.CERTAIN if worst is Caught.OPERATIONAL else Effect.NONE
    logs = [name for name in called(node.body) if is_logging(name)]
    raises_alarm = any(name.endswith(_ALARMS) for name in logs)
    if worst is Caught.ANYTHING:
        is_expected = effect >= Effect.LIKELY or _expects_outage(guard, context, raises_alarm)
        return effect if is_expected else Effect.NONE
    if worst is Caught.SPECIFIC:
        return min(effect, Effect.POSSIBLE) if effect > Effect.UNKNOWN else Effect.NONE
    if worst is Caught.MISSING_KEY and not raises_alarm:
        return Effect.NONE
    # A quiet `except ValueError` with nothing to parse is for somebody's way of saying "none".
    is_plain = all(dotted_name(each) in ("ValueError", "TypeError") for each, _ in types)
    is_signal = is_plain and not logs and not _parses(guard, context)
    return Effect.POSSIBLE if effect >= Effect.LIKELY and not is_signal else Effect.NONE


def _only_imports(guard: Guard) -> bool:
    """A package with compiled parts raises OSError when one of them is not installed."""
    first = statements(guard.node.body)[0]
    return isinstance(first, cst.Import | cst.ImportFrom) and not called(guard.node.body)


def catches_unknown(node: Handler | cst.With, guard: Guard, context: Context) -> bool:
    """Whether it catches everything from code that is out of sight."""
    kinds = {kind for _, kind in caught_by(node, context)}
    return Caught.ANYTHING in kinds and guard.effect > Effect.NONE


def is_for_parsing(node: Handler | cst.With, guard: Guard, context: Context) -> bool:
    """Whether it catches the failure to decode an argument, which a caller may have fetched."""
    kinds = {kind for _, kind in caught_by(node, context)}
    return guard.decodes_argument and Caught.BAD_DATA in kinds


def _expects_outage(guard: Guard, context: Context, raises_alarm: bool) -> bool:
    """Where nothing in the guarded code is plainly I/O, go by the rest of the function."""
    name = context.function.name
    if names_computation(name) or "extract" in words(name):
        return False
    names = called(guard.node.body)
    only_delegates = len(names) == 1 and "." not in names[0]
    return guard.effect > Effect.UNKNOWN or raises_alarm or only_delegates or names_lookup(name)


def _parses(guard: Guard, context: Context) -> bool:
    names = called(guard.node.body)
    helpers = [h for name in names for h in context.resolver.functions(context.function, name)]
    names += [call.reference for helper in helpers for call in helper.calls]
    return any(has_word(last_name(name), _PARSING) for name in names)
