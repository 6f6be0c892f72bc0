"""The screen's reading of replies: could a failure arrive as a value, without raising?"""

import ast
import builtins
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import Any

from emptyhanded.lint.index.aftermath import Lapse
from emptyhanded.lint.index.blanks import Blanks
from emptyhanded.lint.index.directions import on_failure
from emptyhanded.lint.index.effects import HTTP_PACKAGES, HTTP_VERBS, Effect, Effects, is_address
from emptyhanded.lint.index.nodes import JUMPS, YIELDS, Nodes
from emptyhanded.lint.index.references import called_name, last_name, spell
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.routes import route_to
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

_QUIET_BLOCKS = ("suppress", "move_on_after")
_QUIET_CALLS = (*_QUIET_BLOCKS, "gather", "subprocess.run")
_QUIET_METHODS = HTTP_VERBS | set(map(last_name, _QUIET_CALLS))
_SELF_EVIDENT_FIELDS = EXPLICIT_HTTP_FIELDS | EXIT_STATUS_FIELDS
_BUILTINS = frozenset(dir(builtins))
_STREAMS = ("stdout", "stderr")
_BRANCHES = (ast.If, ast.IfExp, ast.Match, ast.comprehension)


def quiet_calls(function: Function, nodes: Nodes, resolver: Resolver) -> Iterator[Lapse]:
    """Yield the calls that fail without raising."""
    for call in nodes[ast.Call]:
        name = called_name(call)
        if name in _QUIET_METHODS or (type(call.func) is ast.Name and name not in _BUILTINS):
            reference = spell(call.func)
            names = (reference, *resolver.external_names(function, reference))
            quiet = next(filter(_is_quiet, names), "")
            is_lookup = ".json.()." in quiet and not may_be_request(call)
            if quiet.endswith(_QUIET_BLOCKS):
                yield Lapse(call.lineno, [])
            elif quiet and not (is_lookup or _is_checked(call, last_name(quiet), nodes)):
                yield Lapse(call.lineno)


def _is_checked(call: ast.Call, name: str, nodes: Nodes) -> bool:
    """Whether it is plain that a failure raises, before anything can be returned."""
    options = {each.arg: each.value for each in call.keywords}
    if name == "gather":
        return "return_exceptions" not in options
    if name == "run":
        return getattr(options.get("check"), "value", None) is True
    block, position = route_to(call.lineno, nodes.body)[-1]
    target: ast.expr | None
    match block[position]:
        case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=value):
            following = block[position + 1 :]
        case ast.With() | ast.AsyncWith() as node:
            value, target = node.items[-1].context_expr, node.items[-1].optional_vars
            following = node.body
        case _:
            return False
    if not target or call not in (value, getattr(value, "value", None)):
        return False
    straight: Iterator[Any] = takewhile(lambda node: type(node) is ast.Expr, following)
    return any(spell(node.value) == f"{spell(target)}.raise_for_status.()" for node in straight)


@lru_cache(maxsize=10_000)
def _is_quiet(name: str) -> bool:
    is_request = name.partition(".")[0] in HTTP_PACKAGES and last_name(name) in HTTP_VERBS
    return is_request or name.endswith(_QUIET_CALLS)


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


def may_be_request(call: ast.Call) -> bool:
    if any(type(argument) is ast.Starred for argument in call.args):
        return True
    if getattr(call.func, "attr", "") not in HTTP_VERBS:
        return False
    first = call.args[0] if call.args else call
    text = str(first.value) if isinstance(first, ast.Constant) else ""
    return bool(call.keywords) or type(first) is ast.JoinedStr or is_address(text, spell(first))
