"""EH203"""

from collections.abc import Iterator

import libcst as cst

from emptyhanded.lint.flow.values import Kind
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.rules.subject import Report, Subject
from emptyhanded.lint.syntax import keyword, spell, walk
from emptyhanded.lint.words import vocabulary

_SCALARS = vocabulary("int float bool str bytes Decimal Any object")


def check(subject: Subject) -> Iterator[Report]:
    predicate = keyword(subject.wrapper.decorator, "empty_when") if subject.wrapper else None
    if predicate is not None and _tests_truth(predicate) and _may_return_scalar(subject):
        harm = f'calls 0, False and "" empty, but from `{subject.name}` they are answers'
        yield Report(predicate, f"This `empty_when` {harm}; use `is_empty`, or test for None")


def _tests_truth(predicate: cst.BaseExpression) -> bool:
    if not isinstance(predicate, cst.Lambda):
        return last_name(spell(predicate)) in ("not_", "__not__")
    parameters = [each.name.value for each in predicate.params.params[:1]]
    for node in walk(predicate.body):
        match node:
            case cst.BooleanOperation(operator=cst.And()):
                return False  # The author has narrowed it.
            case cst.UnaryOperation(operator=cst.Not(), expression=tested):
                if isinstance(tested, cst.Call) and spell(tested.func) == "bool" and tested.args:
                    tested = tested.args[0].value
                if spell(tested) in parameters:
                    return True
    return False


def _may_return_scalar(subject: Subject) -> bool:
    annotation = subject.analysis.function.annotation
    if annotation:
        return not _SCALARS.isdisjoint(_alternatives(annotation))
    literals = [v.literal for _, v in subject.analysis.results if v.kind is Kind.FALSY]
    return any(each is not None for each in literals) or not subject.returns_collection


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
