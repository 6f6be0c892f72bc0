"""The value of a call."""

from __future__ import annotations

from typing import TYPE_CHECKING

import libcst as cst

from emptyhanded.knowledge.fields import flat_name
from emptyhanded.lint.analysis import helpers
from emptyhanded.lint.analysis.conditions import verdict
from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.replies import JSON_CONTAINERS, FailureMode
from emptyhanded.lint.analysis.values import (
    BLANK,
    COLLECTIONS,
    EMPTY,
    ERROR,
    NO_LITERAL,
    NONE,
    UNKNOWN,
    Depth,
    Kind,
    Value,
    constant,
    derived,
    labelled,
    record,
)
from emptyhanded.lint.index.effects import HAND_OFFS, Effect, is_logging
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.names import (
    BODY_READERS,
    COLLECTORS,
    DECODERS,
    PASS_THROUGH,
    SAME_EMPTINESS,
    SPLITTERS,
    has_word,
    names_error,
    names_error_class,
    names_holder,
    names_nothing,
    names_predicate,
    names_reply,
    names_result_class,
    vocabulary,
)
from emptyhanded.lint.source.cst import dotted_name, elements

if TYPE_CHECKING:
    from emptyhanded.lint.analysis.expressions import Evaluator

_STATUS_CHECKS = {
    "raise_for_status": FailureMode.HTTP_STATUS,
    "check_returncode": FailureMode.EXIT_STATUS,
}
_CURRENT_EXCEPTION = vocabulary("format_exc exc_info exception")


def evaluate(evaluator: Evaluator, call: cst.Call, *, awaited: bool) -> Value:
    method = call.func if type(call.func) is cst.Attribute else None
    owner = evaluator.value(method.value) if method else None
    if method is None and type(call.func) is not cst.Name:
        evaluator.value(call.func)
    arguments = [
        labelled(each.keyword.value if each.keyword else "", evaluator.value(each.value))
        for each in call.args
    ]
    found = _result(evaluator, call, owner, arguments, awaited=awaited)
    if evaluator.context.told.failing_calls:
        return helpers.unless_swallowed(evaluator, call, arguments, found)
    return found


def _result(
    evaluator: Evaluator,
    call: cst.Call,
    owner: Value | None,
    arguments: list[Value],
    *,
    awaited: bool,
) -> Value:
    context = evaluator.context
    is_given_failure = evaluator.reacting or any(each.kind is Kind.ERROR for each in arguments)
    reference = dotted_name(call.func)
    callee = context.callee(reference)
    if callee.never_returns or (is_given_failure and context.is_raising_helper(call)):
        evaluator.raised = True
    if is_logging(reference):
        return UNKNOWN
    effect = context.effect(call, awaited=awaited)
    if effect is Effect.UNKNOWN:
        evaluator.called_unknown, effect = True, Effect.NONE
    name = last_name(callee.name)
    inputs = [*([owner] if owner else []), *arguments]
    if has_word(name, DECODERS):
        roots = [dotted_name(each.value).partition(".")[0] for each in call.args[:1]]
        evaluator.decoded_reply |= any(each.is_raw_reply for each in inputs) or any(
            map(names_reply, roots)
        )
        evaluator.decoded_argument |= any(each.kind is Kind.GIVEN for each in arguments[:1])

    found = None
    if owner is not None:
        found = _method(evaluator, call, owner, name, arguments, effect)
    if found is None and not (owner and effect >= Effect.POSSIBLE):  # `client.list()` is no `list`.
        found = _known_function(evaluator, call, name, arguments)
    if found is not None:
        return found

    for argument in arguments:
        if argument.reply is not None and argument.depth is Depth.WHOLE:
            argument.reply.passed_on = True
    if (found := _handed_through(call, name, arguments)) is not None:
        return found
    describes_error = names_error(name) and ERROR in arguments
    is_local = effect is Effect.NONE or names_nothing(name) or describes_error
    if callee.helper and (is_local or evaluator.reacting):
        found = helpers.filled_in(evaluator, callee.helper, call, arguments)
    if found is None and is_local:
        found = _built(context, name, arguments)
    if found is not None:
        return found
    from_inputs = derived(inputs)
    if effect < Effect.LIKELY and any(each.lost and each.may_be_empty for each in arguments):
        return from_inputs._replace(lost=True)  # A formatter shows less for having less.
    if effect is Effect.NONE and (from_inputs.effect or from_inputs.follows_failure):
        return from_inputs
    reply = context.reply_of(call, effect)
    evaluator.made.append(reply)
    is_kept = effect is Effect.NONE or (effect is Effect.POSSIBLE and ERROR in arguments)
    return Value(from_inputs.kind if is_kept else Kind.UNKNOWN, reply=reply)


def _handed_through(call: cst.Call, name: str, arguments: list[Value]) -> Value | None:
    """Return the lost value in `wait_for(fetch(), 5)` or `cached(key, lambda: fetch())`."""
    for argument, value in zip(call.args, arguments, strict=True):
        if value.lost and (
            name in (*HAND_OFFS, "run", "create_task") or type(argument.value) is cst.Lambda
        ):
            return value
    return None


def _method(
    evaluator: Evaluator,
    call: cst.Call,
    owner: Value,
    name: str,
    arguments: list[Value],
    effect: Effect,
) -> Value | None:
    fault = evaluator.fault
    is_faulted = fault is not None and fault.failing and owner.reply is fault.reply
    if fault and is_faulted and _STATUS_CHECKS.get(name) is fault.mode:
        evaluator.raised = True
    if name in ("get", "pop") and arguments and effect is Effect.NONE:
        return _lookup(evaluator, call, owner, arguments)
    if owner.kind in BLANK and name in SAME_EMPTINESS:
        return owner
    if owner.lost and owner.kind is Kind.EMPTY and not arguments and effect < Effect.LIKELY:
        return owner  # Such as `page.to_simple_dict()`.
    if name == "startswith" and arguments:
        return verdict(evaluator.contains(owner, arguments[0].literal), owner)
    if name == "none" and not arguments:
        return EMPTY  # An empty queryset.
    if name == "format":
        return evaluator.formatted(owner, arguments)
    if name == "join" and len(arguments) == 1 and arguments[0].kind is Kind.EMPTY:
        return arguments[0]._replace(truth=False)
    if name in SPLITTERS and owner.kind is not Kind.ERROR:
        kind = Kind.EMPTY if owner.kind is Kind.FALSY else Kind.COLLECTION
        truth = False if kind is Kind.EMPTY else None
        return derived([owner])._replace(kind=kind, truth=truth, lost=owner.lost)
    is_wait = name == "result" and effect >= Effect.LIKELY  # A future raises its failure here.
    if owner.reply is not None and owner.effect and name in BODY_READERS and not is_wait:
        return owner
    is_own = evaluator.context.helper(call) is not None or names_nothing(name)
    if owner.reply is not None and not arguments and effect is Effect.NONE and not is_own:
        is_view = name in SAME_EMPTINESS and owner.kind is Kind.COLLECTION
        return owner if is_view else evaluator.field(owner, name)
    return None


def _lookup(evaluator: Evaluator, call: cst.Call, owner: Value, arguments: list[Value]) -> Value:
    """Evaluate `owner.get(key, default)`."""
    key = arguments[0].literal if isinstance(arguments[0].literal, str) else ""
    default = arguments[1] if len(arguments) > 1 else NONE
    is_missing = owner.kind is Kind.EMPTY and owner.lost
    if evaluator.fault and key and evaluator.fault.lacks(owner, flat_name(key)):
        evaluator.drop(call)
        is_missing = True
    if is_missing:
        return default._replace(lost=default.kind in BLANK)
    found = evaluator.field(owner, key)
    if default.kind is Kind.EMPTY and found.kind is not Kind.ERROR:
        return found._replace(kind=Kind.COLLECTION)
    return found


def _known_function(
    evaluator: Evaluator, call: cst.Call, name: str, arguments: list[Value]
) -> Value | None:
    first = arguments[0] if arguments else None
    if name in COLLECTORS or name == "defaultdict":
        return _collected(call, name, arguments)
    if name in _CURRENT_EXCEPTION and first is None:
        return ERROR
    if first is None:
        return None
    if name in PASS_THROUGH:
        is_text = name == "dumps" and first.kind in BLANK
        return first._replace(truth=True, literal=NO_LITERAL) if is_text else first
    if name == "loads":
        return first
    if name == "cast":
        return arguments[-1]
    if name in ("len", "bool", "any"):
        if name == "len" and first.lost and first.kind is Kind.EMPTY:
            return EMPTY._replace(lost=True, literal=0)  # A count of nothing says the same.
        if first.truth is False:
            return constant(0 if name == "len" else False)._replace(lost=first.lost)
        return derived([first])._replace(truth=first.truth if name != "any" else None, reply=None)
    if name == "range" and all(type(each.literal) is int for each in arguments[:2]):
        return Value(Kind.CONSTANT, literal=range(*(int(str(a.literal)) for a in arguments[:2])))
    if name == "getattr" and len(arguments) > 1 and isinstance(arguments[1].literal, str):
        return _lookup(evaluator, call, first, arguments[1:])
    if name == "isinstance" and len(arguments) == 2:
        return _is_instance(evaluator, first, call.args[1].value)
    return None


def _collected(call: cst.Call, name: str, arguments: list[Value]) -> Value:
    pairs = list(zip(call.args, arguments, strict=True))
    sources = [value for each, value in pairs if not each.keyword or each.keyword.value == "data"]
    if name == "dict" and arguments and not sources:
        return record(arguments)
    if name == "defaultdict" or not sources:
        return EMPTY
    if all(source.kind is Kind.EMPTY for source in sources):
        return EMPTY._replace(lost=sources[0].lost)
    found = derived(sources)
    is_record = name == "dict" and sources[0].kind not in COLLECTIONS
    return found if found.kind is Kind.ERROR or is_record else found._replace(kind=Kind.COLLECTION)


def _is_instance(evaluator: Evaluator, subject: Value, types: cst.BaseExpression) -> Value:
    classes = [last_name(dotted_name(each)) for each in elements(types)]
    if subject.literal is None:
        return verdict(False, subject)
    if subject.kind is Kind.EMPTY and JSON_CONTAINERS.issuperset(classes):
        return verdict(True, subject)
    is_near = subject.depth in (Depth.WHOLE, Depth.FIELD)
    if subject.reply and is_near and JSON_CONTAINERS.intersection(classes):
        subject.reply.type_tested.add(subject.field)
    truth = evaluator.fault.is_instance(subject, classes) if evaluator.fault else None
    return verdict(truth, subject)


def _built(context: Context, name: str, arguments: list[Value]) -> Value | None:
    """Evaluate a constructor, or a helper that only reshapes what it is given."""
    if name.lstrip("_")[:1].isupper():
        if names_error_class(name):
            return record([*arguments, ERROR._replace(literal=True)])
        if names_nothing(name):
            return Value(Kind.EMPTY, truth=True)
        is_own_result = names_result_class(name) and name in context.function.annotation
        if (names_holder(name) or is_own_result) and not arguments:
            return Value(Kind.EMPTY, truth=True, maker=name)
        is_flagged = any(each.literal is False for each in arguments)  # As in `Outcome(x, False)`.
        return record(arguments, maker="" if is_flagged else name)
    if names_error(name) and not names_predicate(name):
        return record([*arguments, ERROR._replace(literal=True)])
    if names_nothing(name):
        return record([EMPTY, *arguments])
    found = record(arguments)
    return (
        found if found.kind is Kind.ABSENCE or (found.kind is Kind.EMPTY and found.lost) else None
    )
