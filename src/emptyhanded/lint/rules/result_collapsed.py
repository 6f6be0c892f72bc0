"""EH301"""

from collections.abc import Iterator

import libcst as cst

from emptyhanded.lint.flow.outcomes import Outcome
from emptyhanded.lint.rules.subject import Report, Subject
from emptyhanded.lint.syntax import spell, walk

_REMEDY = "branch on `.status`, and give `Err` a branch of its own"


def check(subject: Subject) -> Iterator[Report]:
    results = subject.analysis.context.result_nodes
    if not results:
        return
    for node in walk(subject.analysis.fragment.node.body):
        for tested in _truth_tested(node):
            if tested in results:
                harm = "A result has no truth value, since that would merge `Err` with `Empty`"
                yield Report(tested, f"{harm}; {_REMEDY}")
    for failure in subject.analysis.failures:
        if failure.is_err_result and failure.outcome is not Outcome.REPORTED:
            harm = f"`{subject.name}` answers an `Err` as it would an `Empty`"
            yield Report(failure.node, f"{harm}; {_REMEDY}")


def _truth_tested(node: cst.CSTNode) -> list[cst.BaseExpression]:
    match node:
        case cst.If() | cst.IfExp() | cst.While() | cst.CompIf() | cst.Assert():
            test = node.test
            return [test.right if isinstance(test, cst.BooleanOperation) else test]
        case cst.BooleanOperation():
            return [node.left]
        case cst.UnaryOperation(operator=cst.Not()):
            return [node.expression]
        case cst.Call(args=[only]) if spell(node.func) == "bool":
            return [only.value]
    return []
