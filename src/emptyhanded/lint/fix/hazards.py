"""What else changes when a site starts to raise: work that is skipped, and data that is lost.

Each function returns a reason for the user, or nothing.
"""

import ast
from collections.abc import Iterator

from emptyhanded.lint.fix.body import (
    DEFINITIONS,
    PROGRESS,
    Body,
    filled_in,
    is_in_place,
    is_store,
    names_in,
    root_name,
    walk,
)
from emptyhanded.lint.fix.sites import COMPREHENSIONS, Site
from emptyhanded.lint.index.effects import is_logging
from emptyhanded.lint.index.references import called_name, dotted_name
from emptyhanded.lint.names import CACHING, has_word, names_write, vocabulary

_CLEANUPS = vocabulary("close release unlock disconnect quit shutdown cleanup unlink rmtree")
_SETUP = vocabulary("connect init start client session post set refresh")
_LONGEST_QUOTE = 50


def hazard(site: Site) -> str:
    return skipped(site) or _unused(site) or _repeated(site) or lost(site) or _second_try(site)


def cleanup(site: Site) -> str:
    for call in filter(None, map(_called_for_effect, walk(*site.following()))):
        if has_word(called_name(call), _CLEANUPS):
            return f"{_quoted(call)} would be skipped; move that clean-up into `finally` first"
    return ""


def skipped(site: Site) -> str:
    if reason := cleanup(site):
        return reason
    derived = set(site.results)
    for node in site.later:
        # What only passes the empty value on, as to a cache, is better skipped.
        is_derived = bool(names_in(node) & derived)
        call = _called_for_effect(node)
        if call and not (is_derived or _is_harmless(site, call)):
            return f"{_quoted(call)} would be skipped"
        attempts = (n for n in _evaluated(site, node) if isinstance(n, ast.Call) and n is not call)
        if attempt := next(filter(site.body.does_io, attempts), None):
            return f"{_quoted(attempt)} would be skipped, and may be a fallback or another source"
        if is_derived:
            derived |= filled_in(node)
        elif any(_sets_state(site, part) for part in walk(node)):
            return f"{_quoted(node)} would be skipped"
    return ""


def lost(site: Site) -> str:
    """Name what was fetched or done before, which the caller would no longer be told of."""
    calls = (node for node in walk(site.node) if isinstance(node, ast.Call))
    clients = {root_name(call) for call in calls if not is_in_place(call)}
    used = _used_beside(site) - clients
    for statement in site.earlier():
        if _leaves(statement):
            continue
        fetches, is_used = site.body.io_in(statement), bool(filled_in(statement) & used)
        if fetches and is_used:
            return f"what {_quoted(fetches[0])} fetched would be lost with it"
        if write := next((call for call in fetches if _is_write(called_name(call))), None):
            return f"{_quoted(write)} has already happened by then"
        if is_used:
            used |= names_in(statement) - clients
    return ""


def takes_first_item(body: Body) -> str:
    """Find `rows[0]` or `next(rows)` on fetched data that is never tested for being empty."""
    assigned = (node for node in body.nodes if isinstance(node, ast.Assign))
    fetched: set[str] = set()
    for each in assigned:
        if body.io_in(each) or names_in(each.value) & fetched:
            fetched |= filled_in(each)
    tests = (node.test for node in body.nodes if isinstance(node, ast.If | ast.IfExp))
    tested = {
        dotted_name(node)
        for node in walk(*tests)
        if not isinstance(body.parents[node], ast.Attribute | ast.Subscript)
    }
    for node in body.nodes:
        match node:
            case (
                ast.Subscript(value=items, slice=ast.Constant(value=0) | ast.UnaryOp())
                | ast.Call(func=ast.Name(id="next" | "max" | "min"), args=[items])
            ) if dotted_name(items) not in tested and "split" not in dotted_name(items):
                if root_name(items) in fetched or body.io_in(items):
                    return f"`{ast.unparse(node)[:_LONGEST_QUOTE]}` raises when there is no data"
    return ""


def _second_try(site: Site) -> str:
    """Where the first source found nothing, the answer is empty with or without this one."""
    earlier = list(site.earlier())
    around = [node for node in site.way[1:] if isinstance(node, ast.If)]
    guards = [node for node in earlier if isinstance(node, ast.If) and _leaves(node)]
    missing = {name for node in around for name in _tested_for_nothing(node, site)}
    for guard in guards:
        missing |= names_in(guard.test) & names_in(guard.body[-1]) - _negated(guard.test)
    for statement in (*earlier, *(node.test for node in (*around, *guards))):
        if not _leaves(statement) and filled_in(statement) & missing:
            for call in site.body.io_in(statement):
                if not has_word(dotted_name(call), CACHING):
                    return f"it is only tried when {_quoted(call)} has found nothing"
    return ""


def _tested_for_nothing(node: ast.If, site: Site) -> set[str]:
    negated = _negated(node.test)
    if any(each in site.way for each in node.body):
        return negated
    return names_in(node.test) - negated if node.test not in site.way else set()


def _negated(test: ast.expr) -> set[str]:
    """Return `x` from `not x`, `x is None` and `len(x) == 0`."""
    found: set[str] = set()
    for node in walk(test):
        match node:
            case (
                ast.UnaryOp(op=ast.Not(), operand=part)
                | ast.Compare(
                    left=part, ops=[ast.Is() | ast.Eq()], comparators=[ast.Constant(value=None | 0)]
                )
            ):
                found |= names_in(part)
    return found


def _used_beside(site: Site) -> set[str]:
    """Return the variables that are read along with the site's value, or after it."""
    later = names_in(*site.later)
    if isinstance(site.node, ast.Return):
        return names_in(site.node)
    if site.node is site.statement:
        return later - names_in(getattr(site.node, "test", ast.Pass()))
    if isinstance(site.statement, ast.Assign):
        return later - {target.id for target in site.statement.targets if type(target) is ast.Name}
    return later | site.results


def _unused(site: Site) -> str:
    is_discarded = isinstance(site.statement, ast.Expr) and not site.results
    yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in site.way)
    return "its result is not used there" if is_discarded and not yields else ""


def _repeated(site: Site) -> str:
    reason = "it runs in a loop, where an empty result may skip an item or end the paging"
    return reason if site.is_repeated() else ""


def _evaluated(site: Site, root: ast.AST) -> Iterator[ast.AST]:
    """Leave out what is done for each item of the empty value."""
    stack = [root]
    while stack:
        node = stack.pop()
        is_idle = isinstance(node, COMPREHENSIONS) and site.is_over_the_value(
            node.generators[0].iter
        )
        if not (is_idle or isinstance(node, DEFINITIONS)):
            yield node
            stack += ast.iter_child_nodes(node)


def _called_for_effect(node: ast.AST) -> ast.Call | None:
    match node:
        case (
            ast.Expr(value=ast.Call() as call) | ast.Expr(value=ast.Await(value=ast.Call() as call))
        ):
            return call
    return None


def _is_harmless(site: Site, call: ast.Call) -> bool:
    if is_logging(dotted_name(call.func)) or called_name(call) in PROGRESS:
        return True
    return is_in_place(call) and _is_local(site, root_name(call))


def _is_local(site: Site, name: str) -> bool:
    function = site.body.function
    return name in function.bindings and name not in function.parameters


def _sets_state(site: Site, node: ast.AST) -> bool:
    if not is_store(node) or has_word(dotted_name(node), CACHING):
        return False
    if isinstance(node, ast.Name):
        shared = (each for each in site.body.nodes if isinstance(each, ast.Global | ast.Nonlocal))
        return any(node.id in each.names for each in shared)
    return not _is_local(site, root_name(node))


def _leaves(node: ast.AST) -> bool:
    """True of a guard or one branch of a dispatcher: what it does never leads on to the site."""
    is_plain_if = isinstance(node, ast.If) and not node.orelse
    return is_plain_if and isinstance(getattr(node, "body", [])[-1], ast.Return | ast.Raise)


def _is_write(name: str) -> bool:
    return name == "commit" or (names_write(name) and not has_word(name, _SETUP))


def _quoted(node: ast.AST) -> str:
    text = f"{ast.unparse(node.func)}()" if isinstance(node, ast.Call) else ast.unparse(node)
    return f"`{text}`" if len(text) <= _LONGEST_QUOTE else f"`{text[: _LONGEST_QUOTE - 3]}...`"
