"""Guards that give up because the dependency is not there: `if not self.connected: return []`."""

import libcst as cst

from emptyhanded.lint.names import names_readiness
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
            return name if names_readiness(name) else None
    return None
