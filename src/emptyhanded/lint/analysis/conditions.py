"""The value of a comparison, or of `and` and `or`."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import libcst as cst

from emptyhanded.knowledge.fields import ERROR_FIELDS, flat_name
from emptyhanded.lint.analysis.values import (
    BLANK,
    NO_LITERAL,
    Depth,
    Kind,
    Value,
    derived,
    either,
)

if TYPE_CHECKING:
    from emptyhanded.lint.analysis.expressions import Evaluator

_ORDERINGS: dict[type, Callable[[Any, Any], bool]] = {
    cst.LessThan: operator.lt,
    cst.LessThanEqual: operator.le,
    cst.GreaterThan: operator.gt,
    cst.GreaterThanEqual: operator.ge,
}


def verdict(truth: bool | None, *inputs: Value) -> Value:
    """Return the boolean that was worked out from `inputs`."""
    found = derived(inputs)
    if truth is None:
        return found
    lost = any(each.lost for each in inputs)
    if found.kind is Kind.ERROR:
        return Value(Kind.ERROR, truth, truth)
    return Value(Kind.CONSTANT if truth else Kind.FALSY, truth, truth, lost=lost)


def combine(evaluator: Evaluator, node: cst.BooleanOperation) -> Value:
    left = evaluator.value(node.left)
    settles = type(node.operator) is cst.Or
    if left.truth is settles:
        return left
    right, is_failed = evaluator.option(node.right)
    if is_failed:
        return right
    if left.truth is not None:
        evaluator.fell_back |= left.lost and settles and _is_attempt(node.right, right)
        is_open = right.truth is None and not settles and _is_negation(node.left, node.right)
        return (
            right._replace(lost=True) if left.lost and (right.kind in BLANK or is_open) else right
        )
    if settles and right.kind in BLANK:
        # Still the reply's own field, but no longer a value whose type can surprise.
        kind = Kind.COLLECTION if right.kind is Kind.EMPTY else left.kind
        return left if left.kind is Kind.ERROR else derived([left])._replace(kind=kind)
    truth = settles if right.truth is settles else None
    found = either(left, right)
    is_nearer = right.lost and truth is None and not settles and _is_negation(node.left, node.right)
    return found._replace(
        truth=truth, literal=NO_LITERAL, depth=Depth.DERIVED, field="", lost=found.lost or is_nearer
    )


def _is_negation(*tests: cst.BaseExpression) -> bool:
    """True of the parts of `not visits and not calls`."""
    return all(
        _is_negation(test.left, test.right)
        if type(test) is cst.BooleanOperation
        else type(test) is cst.UnaryOperation
        for test in tests
    )


def _is_attempt(node: cst.BaseExpression, value: Value) -> bool:
    return type(node) in (cst.Call, cst.Await) and value.kind not in (*BLANK, Kind.ERROR)


def compare(evaluator: Evaluator, node: cst.Comparison) -> Value:
    operands = [evaluator.value(node.left)]
    outcomes = []
    for target in node.comparisons:
        left, right = operands[-1], evaluator.value(target.comparator)
        operands.append(right)
        _note_statuses(left, right)
        _note_statuses(right, left)
        outcomes.append(_holds(evaluator, node, left, target.operator, right))
    truth = False if False in outcomes else None if None in outcomes else True
    # Words such as "error" in a comparison report nothing.
    return verdict(truth, *(o for o in operands if o.reply or not isinstance(o.literal, str)))


def _note_statuses(subject: Value, other: Value) -> None:
    literal = other.literal
    if subject.reply is not None:
        codes = literal if isinstance(literal, tuple | list | set) else [literal]
        subject.reply.compared_with.update(c for c in codes if type(c) is int and 200 <= c < 600)
        if isinstance(literal, range):
            subject.reply.compared_with.add(200)


def _holds(
    evaluator: Evaluator, node: cst.Comparison, left: Value, how: cst.BaseCompOp, right: Value
) -> bool | None:
    if type(how) in _ORDERINGS:
        if isinstance(left.literal, int) and isinstance(right.literal, int):
            return _ORDERINGS[type(how)](left.literal, right.literal)
        return None
    if isinstance(how, cst.In | cst.NotIn):
        found = _contains(evaluator, node, right, left)
    else:
        found = _equals(evaluator, left, right)
    negated = isinstance(how, cst.NotEqual | cst.NotIn | cst.IsNot)
    return None if found is None else found != negated


def _equals(evaluator: Evaluator, left: Value, right: Value) -> bool | None:
    if evaluator.fault and (found := evaluator.fault.equals(left, right.literal)) is not None:
        return found
    if right.literal is None:
        if left.literal is not NO_LITERAL:
            return left.literal is None
        return False if left.truth or left.kind is Kind.EMPTY else None
    if left.kind is right.kind is Kind.EMPTY:
        return True
    is_comparable = type(left.literal) is type(right.literal) and left.literal is not NO_LITERAL
    return left.literal == right.literal if is_comparable else None


def _contains(
    evaluator: Evaluator, node: cst.Comparison, container: Value, member: Value
) -> bool | None:
    options = container.literal
    if isinstance(options, range):
        return member.literal in options if isinstance(member.literal, int) else None
    if isinstance(options, tuple | list | set):
        outcomes = [_equals(evaluator, member, Value(literal=option)) for option in options]
        return True if True in outcomes else None if None in outcomes else False
    if container.kind in BLANK and container.truth is False:
        return False
    if container.kind is Kind.EMPTY and container.lost and member.kind is Kind.ERROR:
        return False  # An empty envelope has no "error" key.
    if isinstance(member.literal, str) and " " in member.literal:
        return evaluator.contains(container, member.literal)
    if isinstance(member.literal, str) and container.reply is not None:
        name = flat_name(member.literal)
        if evaluator.fault and evaluator.fault.lacks(container, name):
            evaluator.drop(node)
            return False
        field = evaluator.field(container, name)
        if evaluator.fault and name in ERROR_FIELDS:
            return evaluator.fault.read(field).truth
    return None
