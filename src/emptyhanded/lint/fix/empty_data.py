"""Code that raises when there is no data, as `rows[0]` does."""

import sys
from collections.abc import Iterator

import libcst as cst

from emptyhanded.lint.fix.beneath import Beneath
from emptyhanded.lint.index.model import Function
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.names import names_reply, vocabulary
from emptyhanded.lint.source.cst import dotted_name, walk

_GIVES_NONE = vocabulary("match fullmatch first fetchone find_one select_one")
_GIVES_NONE_IN_MEMORY = vocabulary("get find search")
_PARSERS = vocabulary("int float strptime fromisoformat fromtimestamp UUID loads")
_NEEDS_AN_ITEM = vocabulary("max min index mean median")


def needs_data(beneath: Beneath) -> Iterator[tuple[cst.CSTNode, str]]:
    """Yield each such piece of the block, with the class that it raises."""
    nodes = beneath.nodes
    targets = (node.target for node in nodes if isinstance(node, cst.For | cst.CompFor))
    items = set(map(dotted_name, walk(*targets)))
    unread: set[cst.CSTNode] = {n.target for n in nodes if isinstance(n, cst.AssignTarget)}
    unread.update(walk(*(node for node in nodes if isinstance(node, cst.Annotation))))
    nones = {
        dotted_name(node.targets[0].target)
        for node in nodes
        if isinstance(node, cst.Assign) and _may_be_none(node.value, beneath)
    }
    tests = (node.test for node in nodes if isinstance(node, cst.If | cst.IfExp | cst.While))
    tested = set(map(dotted_name, walk(*tests)))
    for node in nodes:
        if isinstance(node, cst.Import | cst.ImportFrom):
            module = node.module if isinstance(node, cst.ImportFrom) else node.names[0].name
            if dotted_name(module).partition(".")[0] not in sys.stdlib_module_names:
                yield node, "ImportError"
        elif isinstance(node, cst.Assign) and _unpacks_one(node):
            yield node, "ValueError"
        elif isinstance(node, cst.Call):
            if name := _raised_with_no_items(node):
                yield node, name
        elif isinstance(node, cst.Subscript | cst.Attribute) and node not in unread:
            owner, index = dotted_name(node.value), index_of(node)
            # A row that lacks a field is malformed, not absent.
            if owner.partition(".")[0] in items or (owner in tested and owner != "?"):
                continue
            if owner in nones or _may_be_none(node.value, beneath):
                yield node, "TypeError" if isinstance(node, cst.Subscript) else "AttributeError"
            elif index is not None and "split" not in last_name(owner.removesuffix(".()")):
                is_number = isinstance(index, cst.Integer | cst.UnaryOperation)
                yield node, "IndexError" if is_number else "KeyError"


def parses_arguments(beneath: Beneath, function: Function) -> Iterator[cst.Call]:
    """Yield `int(text)` and the like, where `text` is the function's own argument."""
    for node in beneath.nodes:
        if isinstance(node, cst.Call) and last_name(dotted_name(node.func)) in _PARSERS:
            given = (dotted_name(each.value).partition(".")[0] for each in node.args[:1])
            if any(
                name in function.parameters and name != function.receiver and not names_reply(name)
                for name in given
            ):
                yield node


def index_of(node: cst.CSTNode) -> cst.BaseExpression | None:
    index = node.slice[0].slice if isinstance(node, cst.Subscript) else None
    return index.value if isinstance(index, cst.Index) else None


def _raised_with_no_items(call: cst.Call) -> str:
    name = last_name(dotted_name(call.func))
    given = [each for each in call.args if not each.keyword or each.keyword.value == "default"]
    if name == "pop" and not given:
        return "IndexError"
    if name == "next" and len(given) == 1:
        return "StopIteration"
    return "ValueError" if name in _NEEDS_AN_ITEM and len(given) == 1 else ""


def _unpacks_one(node: cst.Assign) -> bool:
    """True of `(row,) = rows` and `first, *rest = rows`."""
    target = node.targets[0].target
    parts = target.elements if isinstance(target, cst.Tuple | cst.List) else ()
    return len(parts) == 1 or any(isinstance(each, cst.StarredElement) for each in parts)


def _may_be_none(node: cst.BaseExpression, beneath: Beneath) -> bool:
    if not isinstance(node, cst.Call):
        return False
    reference = dotted_name(node.func)
    name = last_name(reference)
    if name not in _GIVES_NONE_IN_MEMORY:
        return name in _GIVES_NONE
    is_remote = any(made.call.reference == reference for made in beneath.io)
    return not is_remote and "." in reference and (name != "get" or len(node.args) == 1)
