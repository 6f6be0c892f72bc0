"""Working out a test on a status, for a status of our choosing."""

import operator
from collections.abc import Callable
from typing import Any

import libcst as cst

from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.source.cst import dotted_name, walk

_OPERATORS: dict[type, Callable[[Any, Any], bool]] = {
    cst.Equal: operator.eq,
    cst.NotEqual: operator.ne,
    cst.LessThan: operator.lt,
    cst.LessThanEqual: operator.le,
    cst.GreaterThan: operator.gt,
    cst.GreaterThanEqual: operator.ge,
    cst.In: lambda item, group: item in group,
    cst.NotIn: lambda item, group: item not in group,
}
# The attributes that sum a status up: `ok` is requests' and aiohttp's, the others are httpx's.
SUMMARIES: dict[str, range] = {
    "ok": range(400),
    "is_success": range(200, 300),
    "is_error": range(400, 600),
    "is_client_error": range(400, 500),
    "is_server_error": range(500, 600),
}


class StatusTest:
    """`subject` is the code's own spelling of the status, such as `reply.status_code`."""

    def __init__(self, subject: str, context: Context) -> None:
        self._subject = subject
        self._reply = subject.rpartition(".")[0]
        self._context = context

    def holds(self, test: cst.BaseExpression, status: int) -> bool | None:
        """Return None if that depends on more than the status of a reply that has arrived."""
        match test:
            case cst.UnaryOperation(operator=cst.Not(), expression=inner):
                found = self.holds(inner, status)
                return None if found is None else not found
            case cst.BooleanOperation(operator=how, left=left, right=right):
                sides, decisive = (
                    {self.holds(left, status), self.holds(right, status)},
                    type(how) is cst.Or,
                )
                return decisive if decisive in sides else None if None in sides else not decisive
            case cst.Comparison():
                return self._compare(test, status)
            case cst.Call(func=cst.Name(value="hasattr"), args=[owner, _]):
                return True if dotted_name(owner.value) == self._reply else None
            case cst.Attribute(value=owner, attr=cst.Name(value=name)) if name in SUMMARIES:
                return status in SUMMARIES[name] if dotted_name(owner) == self._reply else None
        if dotted_name(test) == self._reply:  # Only requests makes a bad reply false.
            return True if status < 400 else None
        return bool(status) if dotted_name(test) == self._subject else None

    def _compare(self, test: cst.Comparison, status: int) -> bool | None:
        first = test.comparisons[0]
        if (dotted_name(test.left), dotted_name(first.comparator)) == (self._reply, "None"):
            return isinstance(first.operator, cst.IsNot | cst.NotEqual)
        nodes = [test.left, *(each.comparator for each in test.comparisons)]
        values = [self._value(node, status) for node in nodes]
        hows = [_OPERATORS.get(type(each.operator)) for each in test.comparisons]
        if None in values or None in hows:
            return None
        try:
            return all(how(*values[at : at + 2]) for at, how in enumerate(hows) if how)
        except TypeError:  # Such as a number against a text.
            return None

    def _value(self, node: cst.BaseExpression, status: int) -> Any:
        match node:
            case _ if dotted_name(node) == self._subject:
                return status
            case cst.Integer():
                return node.evaluated_value
            case cst.Tuple() | cst.List() | cst.Set():
                values = [self._value(each.value, status) for each in node.elements]
                return None if None in values else values
            case cst.Call(func=cst.Name(value="range"), args=[start, stop]):
                ends = [self._value(each.value, status) for each in (start, stop)]
                return range(*ends) if all(isinstance(each, int) for each in ends) else None
            case cst.BinaryOperation(operator=cst.FloorDivide(), right=cst.Integer(value="100")):
                return status // 100 if dotted_name(node.left) == self._subject else None
            case cst.Name() | cst.Attribute():
                constant = self._context.constant(dotted_name(node))
                return constant if isinstance(constant, int | list | tuple) else None
        return None


def names_status(test: cst.BaseExpression, status: int, context: Context) -> bool:
    """Whether the test spells out this status, as a number or through a constant."""
    for node in walk(test):
        if isinstance(node, cst.Integer) and node.evaluated_value == status:
            return True
        if isinstance(node, cst.Name | cst.Attribute):
            constant = context.constant(dotted_name(node))
            if status in (constant if isinstance(constant, list | tuple) else [constant]):
                return True
    return False
