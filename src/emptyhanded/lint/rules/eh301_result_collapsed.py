from collections.abc import Iterator

import libcst as cst

from emptyhanded.lint.analysis.outcomes import Outcome
from emptyhanded.lint.catalogue import Rule
from emptyhanded.lint.findings import Rewrite
from emptyhanded.lint.fix.editor import Editor
from emptyhanded.lint.rules.base import RuleContext, Violation
from emptyhanded.lint.source.cst import dotted_name, walk

RULE = Rule(
    code="EH301",
    name="result-collapsed",
    summary="A caller merges `Err` with `Empty` again.",
    fix="advice",
    needs_other_files=True,
)

_REMEDY = "branch on `.status`, and give `Err` a branch of its own"


def check(context: RuleContext) -> Iterator[Violation]:
    results = context.analysis.context.result_nodes
    if not results:
        return
    for node in walk(context.analysis.fragment.node.body):
        for tested in _truth_tested(node):
            if tested in results:
                harm = "A result has no truth value, since that would merge `Err` with `Empty`"
                yield Violation(tested, f"{harm}; {_REMEDY}")
    for failure in context.analysis.failures:
        if failure.is_err_result and failure.outcome is not Outcome.REPORTED:
            harm = f"`{context.name}` answers an `Err` as it would an `Empty`"
            yield Violation(failure.node, f"{harm}; {_REMEDY}")


def advise(context: RuleContext, violation: Violation, editor: Editor) -> Rewrite:
    advice = 'Put `if result.status == "error": ...` first'
    return Rewrite(advice, by_hand="only you know what this caller should do on a failure")


def _truth_tested(node: cst.CSTNode) -> list[cst.BaseExpression]:
    match node:
        case cst.If() | cst.IfExp() | cst.While() | cst.CompIf() | cst.Assert():
            test = node.test
            return [test.right if isinstance(test, cst.BooleanOperation) else test]
        case cst.BooleanOperation():
            return [node.left]
        case cst.UnaryOperation(operator=cst.Not()):
            return [node.expression]
        case cst.Call(args=[only]) if dotted_name(node.func) == "bool":
            return [only.value]
    return []
