"""The screen's reading of replies: could a failure arrive as a value, without raising?"""

import ast
from functools import lru_cache

from emptyhanded.lint.index.blanks import Blanks
from emptyhanded.lint.index.effects import HTTP_PACKAGES, HTTP_VERBS, Effect, Effects, is_address
from emptyhanded.lint.index.nodes import JUMPS, YIELDS, Nodes
from emptyhanded.lint.index.references import last_name, spell
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.summary import Function, Use
from emptyhanded.lint.words import (
    EXIT_STATUS_FIELDS,
    EXPLICIT_HTTP_FIELDS,
    field_name,
    is_status_field,
    names_reply,
)

_QUIET_CALLS = ("suppress", "move_on_after", "gather", "subprocess.run")
_QUIET_METHODS = HTTP_VERBS | set(map(last_name, _QUIET_CALLS))
_SELF_EVIDENT_FIELDS = EXPLICIT_HTTP_FIELDS | EXIT_STATUS_FIELDS
_BRANCHES = (ast.If, ast.IfExp, ast.Match, ast.comprehension)


def quiet_calls(function: Function, resolver: Resolver) -> list[int]:
    """Return the lines of the calls that fail without raising."""
    calls = [
        call
        for call in function.calls
        if call.use is not Use.HANDED
        if "." not in call.reference or last_name(call.reference) in _QUIET_METHODS
    ]
    return [
        call.line
        for call in calls
        if _is_quiet(call.reference)
        or any(map(_is_quiet, resolver.external_names(function, call.reference)))
    ]


@lru_cache(maxsize=10_000)
def _is_quiet(name: str) -> bool:
    is_request = name.partition(".")[0] in HTTP_PACKAGES and last_name(name) in HTTP_VERBS
    return is_request or name.endswith(_QUIET_CALLS)


def reply_tests(function: Function, nodes: Nodes, blanks: Blanks, effects: Effects) -> list[int]:
    """Return the lines that may read whether a reply has failed, and act on it."""
    if not any(map(nodes.get, _BRANCHES)):
        return []
    statuses = {
        node: field
        for node, field in _status_reads(nodes)
        if _may_be_fetched(node, function, blanks) and not _only_raises(node, nodes)
    }
    types = [
        call
        for call in filter(_tests_container_type, nodes[ast.Call])
        if _may_be_fetched(call.args[0], function, blanks) and not _only_raises(call, nodes)
    ]
    if not (statuses or types):
        return []
    has_request = any(map(may_be_request, nodes[ast.Call]))
    effect = Effect.LIKELY if has_request else effects.of_function(function)
    has_reply = effect >= Effect.POSSIBLE or any(map(names_reply, function.bindings))
    if not (has_reply or _SELF_EVIDENT_FIELDS.intersection(statuses.values())):
        statuses = {}
    return [node.lineno for node in (*statuses, *(types if effect >= Effect.LIKELY else ()))]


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
    if not found:
        return []
    # A status that is only set, or put into a message or a record, decides nothing.
    inert = {call.func for call in nodes[ast.Call] if call.args}
    inert.update(part for node in nodes[ast.Dict] for part in (*node.keys, *node.values))
    inert.update(node.value for node in nodes.of(ast.keyword, ast.FormattedValue))
    for target in (target for node in nodes[ast.Assign] for target in node.targets):
        inert.add(getattr(target, "slice", target))
    return [(node, field_name(name)) for node, name in found if node not in inert]


def _only_raises(node: ast.expr, nodes: Nodes) -> bool:
    """Whether it is in an `if` that can only log or raise, whichever way it goes."""
    branch = nodes.if_testing(node.lineno)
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
