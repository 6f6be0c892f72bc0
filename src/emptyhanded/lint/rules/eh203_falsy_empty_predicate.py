from collections.abc import Iterator

import libcst as cst

from emptyhanded.lint.analysis.values import Kind
from emptyhanded.lint.catalogue import Rule
from emptyhanded.lint.findings import Rewrite
from emptyhanded.lint.fix import wrapping
from emptyhanded.lint.fix.editor import Editor
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.names import vocabulary
from emptyhanded.lint.rules.base import RuleContext, Violation
from emptyhanded.lint.source.cst import dotted_name, keyword, walk

RULE = Rule(
    code="EH203",
    name="falsy-empty-predicate",
    summary='An `empty_when` calls 0, False or "" empty.',
    fix="advice",
)

_SCALARS = vocabulary("int float bool str bytes Decimal Any object")


def check(context: RuleContext) -> Iterator[Violation]:
    predicate = keyword(context.wrapper.decorator, "empty_when") if context.wrapper else None
    if predicate is not None and _tests_truth(predicate) and _may_return_scalar(context):
        harm = f'calls 0, False and "" empty, but from `{context.name}` they are answers'
        yield Violation(predicate, f"This `empty_when` {harm}; use `is_empty`, or test for None")


def advise(context: RuleContext, violation: Violation, editor: Editor) -> Rewrite:
    return wrapping.with_is_empty(context, violation.node, editor)


def _tests_truth(predicate: cst.BaseExpression) -> bool:
    if not isinstance(predicate, cst.Lambda):
        return last_name(dotted_name(predicate)) in ("not_", "__not__")
    parameters = [each.name.value for each in predicate.params.params[:1]]
    for node in walk(predicate.body):
        match node:
            case cst.BooleanOperation(operator=cst.And()):
                return False  # The author has narrowed it.
            case cst.UnaryOperation(operator=cst.Not(), expression=tested):
                if (
                    isinstance(tested, cst.Call)
                    and dotted_name(tested.func) == "bool"
                    and tested.args
                ):
                    tested = tested.args[0].value
                if dotted_name(tested) in parameters:
                    return True
    return False


def _may_return_scalar(context: RuleContext) -> bool:
    annotation = context.analysis.function.annotation
    if annotation:
        return not _SCALARS.isdisjoint(_alternatives(annotation))
    literals = [v.literal for _, v in context.analysis.results if v.kind is Kind.FALSY]
    return any(each is not None for each in literals) or not context.returns_collection


def _alternatives(annotation: str) -> list[str]:
    """Return `list` and `int` for `Optional[list[str]] | int`: the types, not their parameters."""
    names, word, hidden = [], "", [False]
    for character in f"{annotation} ":
        if character.isalnum() or character == "_":
            word += character
            continue
        if not hidden[-1]:
            names.append(word)
        if character == "[":
            hidden.append(hidden[-1] or word not in ("Optional", "Union", "Annotated"))
        elif character == "]" and len(hidden) > 1:
            hidden.pop()
        word = ""
    return names
