"""Guards that give up because the dependency is not there: `if not self.connected: return []`."""

from collections.abc import Iterable

import libcst as cst

from emptyhanded.lint.analysis.values import Reply
from emptyhanded.lint.names import names_readiness, names_state_check
from emptyhanded.lint.source.cst import dotted_name


def missing_dependency(test: cst.BaseExpression) -> str | None:
    """Return the connection or credential whose lack makes the test true."""
    match test:
        case cst.BooleanOperation(operator=cst.Or(), left=left, right=right):
            return missing_dependency(left) or missing_dependency(right)
        case (
            cst.UnaryOperation(operator=cst.Not(), expression=subject)
            | cst.Comparison(
                left=subject,
                comparisons=[cst.ComparisonTarget(operator=cst.Is(), comparator=cst.Name("None"))],
            )
        ):
            name = dotted_name(subject)
            call = subject.expression if isinstance(subject, cst.Await) else subject
            asks_state = names_state_check(name) and not getattr(call, "args", ())
            return name if names_readiness(name) or asks_state else None
    return None


def guards_any(test: cst.BaseExpression, replies: Iterable[Reply]) -> bool:
    """Whether there is I/O to skip. An object's own state counts only if that object does it."""
    subject = missing_dependency(test) or ""
    owner = "" if names_readiness(subject) else subject.removesuffix(".()").rpartition(".")[0] + "."
    calls = (dotted_name(reply.node) for reply in replies)
    return any(call.startswith(owner) and call != subject for call in calls)
