"""Which of a handler's branches are for a true absence."""

import libcst as cst

from emptyhanded.knowledge.codes import ABSENCE_SIGNS, FAILURE_SIGNS
from emptyhanded.lint.names import vocabulary
from emptyhanded.lint.source.cst import dotted_name, text_of, walk

_NEGATIONS = (cst.NotEqual, cst.NotIn, cst.IsNot)
_RETRY_WORDS = vocabulary("attempt attempts retry retries tries")


def answering_branch(test: cst.BaseExpression) -> bool | None:
    """For a test on the exception, return the outcome that singles out a true answer.

    That is `True` for `e.status == 404` and `False` for `e.code != "NoSuchKey"`.
    """
    match test:
        case cst.UnaryOperation(operator=cst.Not(), expression=inner):
            branch = answering_branch(inner)
            return None if branch is None else not branch
        case cst.BooleanOperation(operator=operator, left=left, right=right):
            branches = [answering_branch(left), answering_branch(right)]
            decisive = isinstance(operator, cst.And)
            if decisive in branches:
                return decisive
            return branches[0] if branches[0] == branches[1] else _lenient(branches)
        case cst.Comparison(comparisons=[target]) if _is_about_absence(test):
            return not isinstance(target.operator, _NEGATIONS)
        case cst.Call() if _is_about_absence(test):
            return True
    return None


def mixes_absence_with_failure(test: cst.BaseExpression) -> bool:
    return bool(ABSENCE_SIGNS.search(_spelling(test))) and not _is_about_absence(test)


def _is_about_absence(test: cst.BaseExpression) -> bool:
    said = _spelling(test)
    return bool(ABSENCE_SIGNS.search(said)) and not FAILURE_SIGNS.search(said)


def _lenient(branches: list[bool | None]) -> bool | None:
    """`e.status == 404 or is_gone(e)` is still meant for absence."""
    return next((branch for branch in branches if branch is not None), None)


def singled_out_branch(test: cst.BaseExpression) -> bool | None:
    """Return the outcome for one named error, like `e.code == "EmptyTable"`, unless an outage."""
    match test:
        case cst.UnaryOperation(operator=cst.Not(), expression=inner):
            branch = singled_out_branch(inner)
            return None if branch is None else not branch
        case cst.BooleanOperation(left=left, right=right):
            branch = singled_out_branch(left)
            return branch if branch == singled_out_branch(right) else None
        case cst.Comparison(comparisons=[target]) if not FAILURE_SIGNS.search(_spelling(test)):
            if isinstance(target.operator, cst.Equal | cst.In | cst.NotEqual | cst.NotIn):
                return not isinstance(target.operator, _NEGATIONS)
        case cst.Call() if dotted_name(test.func) != "isinstance":
            return None if FAILURE_SIGNS.search(_spelling(test)) else True
    return None


def counts_attempts(test: cst.BaseExpression, counters: frozenset[str]) -> bool:
    names = [node.value for node in walk(test) if isinstance(node, cst.Name)]
    return any(name in counters or _RETRY_WORDS & {*name.lower().split("_")} for name in names)


def _spelling(test: cst.BaseExpression) -> str:
    parts = [
        node.value if isinstance(node, cst.Integer) else text_of(node) or dotted_name(node)
        for node in walk(test)
    ]
    return " ".join(parts).replace("_", " ")
