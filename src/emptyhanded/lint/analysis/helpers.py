"""What the project's own functions give back, as the caller sees it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from typing import TYPE_CHECKING

import libcst as cst

from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.values import (
    BLANK,
    EMPTY,
    ERROR,
    NONE,
    UNKNOWN,
    Kind,
    Value,
    either,
)
from emptyhanded.lint.facts import FunctionContext
from emptyhanded.lint.index.effects import Effect
from emptyhanded.lint.index.model import Function, Gives
from emptyhanded.lint.source.cst import dotted_name

if TYPE_CHECKING:
    from emptyhanded.lint.analysis.expressions import Evaluator

_VALUES: dict[Gives, Value] = {
    "absence": Value(Kind.ABSENCE, truth=True, lost=True),
    "empty": EMPTY._replace(lost=True),
    "envelope": Value(Kind.EMPTY, truth=True, lost=True),
    "partial": Value(Kind.COLLECTION, lost=True),
    "none": NONE._replace(lost=True),
    "falsy": Value(Kind.FALSY, truth=False, lost=True),
    "error": ERROR,
}


def unless_swallowed(
    evaluator: Evaluator, node: cst.Call | cst.Attribute, arguments: Sequence[Value], normal: Value
) -> Value:
    """Return the value of a call or a property: a blank, if its helper is the one that failed."""
    context = evaluator.context
    references = [each for each in _references(node) if each in context.failing_calls]
    if not references:
        return normal
    reply, fault = context.reply_of(node, Effect.NONE), evaluator.fault
    evaluator.made.append(reply)
    if fault is not None:
        if fault.failing and fault.reply is reply and fault.blank:
            evaluator.met_blank = True
            return fault.blank
        return normal
    is_given_io = _may_fail(context, node)
    for reference in references:
        for gives in context.failing_calls[reference]:
            reply.blanks[reference, gives] = blank_for(gives, arguments, is_given_io)
    return normal


def blank_for(gives: Gives, arguments: Sequence[Value], is_given_io: bool) -> Value:
    """Return what a helper's failure gives a caller that passes these arguments."""
    if gives == "unparsed":
        return _VALUES["empty"] if any(each.is_raw_reply for each in arguments) else UNKNOWN
    if gives == "default":
        defaults = [each for each in arguments if each.kind in (Kind.EMPTY, Kind.ABSENCE)]
        is_given_io = is_given_io or any(each.effect >= Effect.POSSIBLE for each in arguments)
        return defaults[-1]._replace(lost=True) if defaults and is_given_io else UNKNOWN
    return _VALUES[gives]


def _references(node: cst.Call | cst.Attribute) -> Iterator[str]:
    """Yield the functions whose result this may be: `to_thread(fetch)` gives that of `fetch`."""
    if isinstance(node, cst.Attribute):
        yield dotted_name(node)
    else:
        yield dotted_name(node.func)
        yield from (dotted_name(argument.value) for argument in node.args)


def _may_fail(context: Context, node: cst.Call | cst.Attribute) -> bool:
    """Whether the call hands on a function that does I/O."""
    handed = (each.value for each in getattr(node, "args", ()))
    return any(
        context.effect(cst.Call(each), awaited=False) >= Effect.LIKELY
        for each in handed
        if isinstance(each, cst.Name | cst.Attribute)
    )


def filled_in(
    evaluator: Evaluator, helper: Function, call: cst.Call, arguments: Sequence[Value]
) -> Value | None:
    """Return what a helper such as `empty_page(query)` makes of its arguments, if that is blank."""
    context = evaluator.context
    if not helper.templates or context.is_template:
        return None
    names = iter(name for name in helper.parameters if name != helper.receiver)
    variables = dict.fromkeys(helper.parameters, Value(Kind.GIVEN))
    for argument, value in zip(call.args, arguments, strict=True):
        variables[argument.keyword.value if argument.keyword else next(names, "")] = value
    inside = Context(helper, context.resolver, context.conventions, FunctionContext(), True)
    inner = replace(evaluator, context=inside, variables=variables, assigned={}, made=[])
    found = reduce(either, (inner.value(_parsed(code)) for code in helper.templates))
    return found if found.kind in BLANK else None


@lru_cache(maxsize=256)
def _parsed(code: str) -> cst.BaseExpression:
    try:
        return cst.parse_expression(code)
    except (cst.ParserSyntaxError, cst.CSTValidationError):  # Newer syntax, in another's file.
        return cst.Name("unknown")
