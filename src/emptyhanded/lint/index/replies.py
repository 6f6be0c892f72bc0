"""The screen's reading of replies: where might a function test whether one has failed?"""

import ast
from collections.abc import Iterator
from typing import Any

from emptyhanded.lint.index.aftermath import Lapse
from emptyhanded.lint.index.blanks import Blanks
from emptyhanded.lint.index.directions import on_failure
from emptyhanded.lint.index.effects import Effect, Effects
from emptyhanded.lint.index.nodes import JUMPS, YIELDS, Nodes
from emptyhanded.lint.index.quiet import may_be_request
from emptyhanded.lint.index.references import called_name, last_name, spell
from emptyhanded.lint.index.shapes import always_raises
from emptyhanded.lint.index.summary import Function, Scope
from emptyhanded.lint.words import (
    EXIT_STATUS_FIELDS,
    EXPLICIT_HTTP_FIELDS,
    HTTP_STATUS_FIELDS,
    field_name,
    is_status_field,
    names_reply,
)

_SELF_EVIDENT_FIELDS = EXPLICIT_HTTP_FIELDS | EXIT_STATUS_FIELDS
_STREAMS = ("stdout", "stderr")
_BRANCHES = (ast.If, ast.IfExp, ast.Match, ast.comprehension)


def reply_tests(
    function: Function, nodes: Nodes, blanks: Blanks, effects: Effects
) -> Iterator[Lapse]:
    """Yield the places that may read whether a reply has failed, and act on it."""
    if not any(map(nodes.get, _BRANCHES)):
        return
    reads = {n: f for n, f in _status_reads(nodes) if _may_be_fetched(n, function, blanks)}
    reads |= _reads_by_constant(function, nodes)
    types = [
        call
        for call in filter(_tests_container_type, nodes[ast.Call])
        if _may_be_fetched(call.args[0], function, blanks)
        and not _is_idle(nodes.if_testing(call.lineno), nodes)
    ]
    if not (reads or types):
        return
    has_request = any(map(may_be_request, nodes[ast.Call]))

    def effect() -> Effect:
        return Effect.LIKELY if has_request else effects.of_function(function)

    lapses = list(_status_tests(reads, nodes)) if reads else []
    if lapses and (
        _SELF_EVIDENT_FIELDS.intersection(reads.values())
        or any(map(names_reply, function.bindings))
        or effect() >= Effect.POSSIBLE
    ):
        yield from lapses
    for node in types:
        for lapse in _branches(node, "ok", nodes):
            # Only an empty result counts here, and asking for the effect is the slow part.
            may_count = function.is_generator or blanks.last_empty_return >= lapse.line
            if may_count and effect() >= Effect.LIKELY:
                yield lapse._replace(needs_test=True, is_doubtful=True)


def _status_tests(reads: dict[ast.expr, str], nodes: Nodes) -> Iterator[Lapse]:
    inert = _inert(nodes)
    for node, field in reads.items():
        if node not in inert and not _is_only_a_check(node, nodes):
            yield from _branches(node, field, nodes)
    if any(_may_be_http(node, field, nodes) for node, field in reads.items()):
        yield from _key_tests(nodes)
    if EXIT_STATUS_FIELDS.intersection(reads.values()):  # Its output shows it too.
        outputs = [node for node in nodes[ast.Attribute] if node.attr in _STREAMS]
        outputs += [node for node in nodes[ast.Constant] if node.value in _STREAMS]
        yield from (Lapse(node.lineno, is_test=True) for node in outputs)


def _may_be_http(read: ast.expr, field: str, nodes: Nodes) -> bool:
    if field in EXPLICIT_HTTP_FIELDS:
        return True
    return field in HTTP_STATUS_FIELDS and any(
        type(each.value) is int and each.value >= 200 for each in nodes[ast.Constant]
    )


def _key_tests(nodes: Nodes) -> Iterator[Lapse]:
    """The body of a failed request lacks its keys, so a test for one goes by the failure too."""
    tests = [node.test for node in nodes.of(ast.If, ast.IfExp)]
    tests += [node.subject for node in nodes[ast.Match]]
    found: list[Any] = [part for test in tests for part in ast.walk(test) if _looks_up(part)]
    found += [node for node in nodes[ast.Compare] if isinstance(node.ops[0], ast.In | ast.NotIn)]
    for node in found:
        yield Lapse(node.lineno, is_test=True)


def _looks_up(node: ast.AST) -> bool:
    return type(node) is ast.Call and called_name(node) in ("get", "pop", "getattr")


def _branches(read: ast.expr, field: str, nodes: Nodes) -> Iterator[Lapse]:
    branch = nodes.if_testing(read.lineno)
    if branch is None or read not in ast.walk(branch.test):
        yield Lapse(read.lineno, is_test=True)
        return
    for outcome in on_failure(branch.test, read, field):
        yield Lapse(branch.lineno, branch.body if outcome else branch.orelse, is_test=True)


def _may_be_fetched(node: ast.expr, function: Function, blanks: Blanks) -> bool:
    """False of `Status.ERROR`, or of a parameter that is no reply."""
    steps = spell(node).split(".")
    root = steps[0]
    if root == "?" or "()" in steps or field_name(steps[-1]) in _SELF_EVIDENT_FIELDS:
        return True
    if any(".".join(steps[:end]) in blanks.assigned for end in range(1, len(steps) + 1)):
        return True
    return names_reply(root) or root in blanks.filled


def _status_reads(nodes: Nodes) -> list[tuple[ast.expr, str]]:
    found = [(node, node.attr) for node in nodes[ast.Attribute] if is_status_field(node.attr)]
    found += [
        (node, node.value)
        for node in nodes[ast.Constant]
        if type(node.value) is str and len(node.value) < 20 and is_status_field(node.value)
    ]
    return [(node, field_name(name)) for node, name in found]


def _reads_by_constant(function: Function, nodes: Nodes) -> dict[ast.expr, str]:
    if not (keys := _status_constants(function)):
        return {}
    used = [node.left for node in nodes[ast.Compare]]
    used += [argument for call in nodes[ast.Call] for argument in call.args]
    names = ((node, last_name(spell(node))) for node in used)
    return {node: field_name(keys[name]) for node, name in names if name in keys}


def _status_constants(scope: Scope | None) -> dict[str, str]:
    """Return those in sight that name a status field, as `ERROR_KEY = "error"` does."""
    if scope is None:
        return {}
    texts = ((name, value) for name, value in scope.constants.items() if type(value) is str)
    own = {name: value for name, value in texts if len(value) < 20 and is_status_field(value)}
    return _status_constants(scope.parent) | own


def _inert(nodes: Nodes) -> set[ast.AST]:
    """A status that is only set, or put into a message or a record, decides nothing."""
    inert = {call.func for call in nodes[ast.Call] if call.args}
    inert.update(part for node in nodes[ast.Dict] for part in (*node.keys, *node.values))
    inert.update(node.value for node in nodes.of(ast.keyword, ast.FormattedValue))
    for target in (target for node in nodes[ast.Assign] for target in node.targets):
        inert.add(getattr(target, "slice", target))
    return inert


def _is_only_a_check(node: ast.expr, nodes: Nodes) -> bool:
    """Whether it is in an `if` that raises one way, and does no more than log the other."""
    branch = nodes.if_testing(node.lineno)
    raises = branch is not None and (always_raises(branch.body) or always_raises(branch.orelse))
    return raises and _is_idle(branch, nodes)


def _is_idle(branch: ast.If | None, nodes: Nodes) -> bool:
    """Whether it can only log or raise, whichever way it goes."""
    return branch is not None and not (
        nodes.within([branch], ast.Return, *JUMPS, *YIELDS) or nodes.written([branch])
    )


def _tests_container_type(call: ast.Call) -> bool:
    if getattr(call.func, "id", "") != "isinstance" or len(call.args) != 2:
        return False
    return any(type(n) is ast.Name and n.id in ("dict", "list") for n in ast.walk(call.args[1]))
