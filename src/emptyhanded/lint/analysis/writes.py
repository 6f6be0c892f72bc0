"""Which variables a piece of code would have written, had it run."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import libcst as cst

from emptyhanded.lint.analysis.expressions import target_names
from emptyhanded.lint.analysis.values import YIELDED
from emptyhanded.lint.names import MUTATORS
from emptyhanded.lint.source.cst import dotted_name, walk


@dataclass
class Writes:
    assigned: set[str] = field(default_factory=set)
    grown: set[str] = field(default_factory=set)
    extended: set[str] = field(default_factory=set)  # The part of `grown` that is list or text.
    returns_value: bool = False

    @property
    def names(self) -> set[str]:
        return self.assigned | self.grown


def root_name(target: cst.CSTNode) -> str:
    """Return `rows` for `rows[key]`, and `self.rows` for `self.rows.setdefault(key, [])`."""
    return dotted_name(target).partition(".[]")[0].partition(".setdefault.")[0]


def mutation(call: cst.Call) -> tuple[str, str] | None:
    """Return the variable and the method of a call such as `rows.append(row)`."""
    if isinstance(call.func, cst.Attribute) and call.func.attr.value in MUTATORS:
        return root_name(call.func.value), call.func.attr.value
    return None


def writes_of(nodes: Iterable[cst.CSTNode]) -> Writes:
    found = Writes()
    for part in map(_writes_of_one, nodes):
        found.assigned |= part.assigned
        found.grown |= part.grown
        found.extended |= part.extended
        found.returns_value |= part.returns_value
    return found


def forget_writes() -> None:
    """Let go of the trees that were asked about, before the collector has to go through them."""
    _writes_of_one.cache_clear()


@lru_cache(maxsize=256)  # Each failure in a block asks about the same code.
def _writes_of_one(root: cst.CSTNode) -> Writes:
    found = Writes()
    for node in walk(root):
        if (
            type(node) is cst.AssignTarget
            or type(node) is cst.AnnAssign
            or type(node) is cst.NamedExpr
        ):
            _note_target(node.target, found)
        elif type(node) is cst.AugAssign:
            found.grown.add(root_name(node.target))
            if type(node.value) is not cst.Integer:
                found.extended.add(dotted_name(node.target))
        elif type(node) is cst.Assign:
            read = {dotted_name(part) for part in walk(node.value) if type(part) is cst.Name}
            found.grown |= read & {dotted_name(each.target) for each in node.targets}
        elif type(node) is cst.Expr:
            _note_call(node.value, found)
        elif type(node) is cst.Yield:
            found.grown.add(YIELDED)
        elif type(node) is cst.Return and node.value is not None:
            found.returns_value = True
    return found


def _note_target(target: cst.BaseExpression, found: Writes) -> None:
    for name in target_names(target):
        if ".[]" in name:
            found.grown.add(name.partition(".[]")[0])
        else:
            found.assigned.add(name)
            if "." in name:
                found.grown.add(name.rpartition(".")[0])


def _note_call(node: cst.BaseExpression, found: Writes) -> None:
    call = node.expression if isinstance(node, cst.Await) else node
    if isinstance(call, cst.Call) and (changed := mutation(call)):
        found.grown |= {changed[0], changed[0].partition(".")[0]}
        if changed[1] in ("append", "extend"):
            found.extended.add(changed[0])
