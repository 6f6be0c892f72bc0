"""A place that gave an empty value on a failure and will now raise, and the code around it."""

import ast
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from emptyhanded.lint.fix.body import DEFINITIONS, Body, filled_in, root_name, walk
from emptyhanded.lint.index.references import called_name, dotted_name
from emptyhanded.lint.names import vocabulary

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

# These call the function that they are given, and raise what it raises.
_HAND_OFFS = vocabulary("to_thread run_in_executor run_sync run_in_threadpool")
_DEFERRERS = vocabulary("create_task ensure_future submit")
_SAME_ITEMS = vocabulary("enumerate sorted reversed list")
_FOR = (ast.For, ast.AsyncFor)
_HEADED = (ast.If, ast.With, ast.AsyncWith, *_FOR)


class Site:
    """A call, or a whole statement such as a `try`."""

    def __init__(self, body: Body, node: ast.AST) -> None:
        self.body = body
        self.node = node
        self.way = [node]  # From the node up to the function.
        while self.way[-1] in body.parents:
            self.way.append(body.parents[self.way[-1]])
        self.statement = next(each for each in self.way if isinstance(each, ast.stmt))
        self.own_parts = self._own_parts()
        self.results = filled_in(*self.own_parts) - {body.function.receiver}  # Hold the value.

    def is_followed(self) -> bool:
        """False if the function is only handed on, or its exception comes out elsewhere."""
        for node, owner in pairwise(self.way):
            name = called_name(owner) if isinstance(owner, ast.Call) else ""
            is_function = isinstance(node, ast.Lambda) or (
                node is self.node and not isinstance(node, ast.Call)
            )
            is_called = getattr(owner, "func", None) is node or name in _HAND_OFFS
            if name in _DEFERRERS or (is_function and not is_called):
                return False
        return True

    def is_caught(self) -> bool:
        """Whether a handler for anything stands around it, and none there raises."""
        for guard in self.guards():
            types = [each.type and dotted_name(each.type) for each in guard.handlers]
            raises = any(isinstance(node, ast.Raise) for node in walk(*guard.handlers))
            if not raises and (None in types or "Exception" in types):
                return True
        return False

    def is_tested(self) -> bool:
        """Whether anything goes differently because the value is empty."""
        tests = [node.test for node in self.body.nodes if isinstance(node, ast.If | ast.IfExp)]
        tests += [node.values[0] for node in self.body.nodes if isinstance(node, ast.BoolOp)]
        return any(self._truth(test) is not None for test in tests)

    def guards(self) -> Iterator[ast.Try]:
        for node, owner in pairwise(self.way):
            if isinstance(owner, ast.Try) and node in owner.body and owner.handlers:
                yield owner

    def context_managers(self) -> list[str]:
        """Return what is called to make each `with` that stands around it."""
        blocks = (node for node in self.way[1:] if isinstance(node, ast.With | ast.AsyncWith))
        items = (item.context_expr for block in blocks for item in block.items)
        return [dotted_name(item.func) for item in items if isinstance(item, ast.Call)]

    def is_repeated(self) -> bool:
        return any(
            isinstance(owner, ast.While)
            or (isinstance(owner, _FOR) and node in owner.body)
            or (isinstance(owner, COMPREHENSIONS) and owner.generators[0].iter not in self.way)
            for node, owner in pairwise(self.way)
        )

    def earlier(self) -> Iterator[ast.stmt]:
        """Yield the statements before it, nearest first."""
        for node, owner in pairwise(self.way):
            if isinstance(node, ast.stmt):
                block = _block_of(node, owner)
                yield from reversed(block[: block.index(node)])

    def following(self) -> Iterator[ast.stmt]:
        """Yield the statements after it, whatever its value is."""
        for node, owner in pairwise(self.way):
            if isinstance(node, ast.Return | ast.Raise):
                return
            if isinstance(node, ast.stmt):
                rest = _rest_after(node, owner)
                yield from rest
                if any(isinstance(each, ast.Return | ast.Raise) for each in rest):
                    return

    @cached_property
    def later(self) -> list[ast.AST]:
        """The simple statements and the expressions that still run when the value is empty."""
        found: list[ast.AST] = []
        for node, owner in pairwise(self.way):
            if isinstance(node, ast.Return | ast.Raise):
                break
            if isinstance(owner, ast.expr | ast.keyword):
                found += self._beside(node, owner)
            elif isinstance(node, ast.stmt):
                if not self._run(_rest_after(node, owner), found):
                    break
            elif isinstance(owner, _HEADED) and not self._run([owner], found):
                break
        return found

    def is_over_the_value(self, items: ast.expr) -> bool:
        """Whether a loop over this has nothing to do when the value is empty."""
        if isinstance(items, ast.Call) and dotted_name(items.func) in _SAME_ITEMS and items.args:
            return self.is_over_the_value(items.args[0])
        return items in self.way or root_name(items) in self.results

    def _own_parts(self) -> list[ast.AST]:
        """The statement, but of a compound one around the node only its heading."""
        if self.node is self.statement or not hasattr(self.statement, "body"):
            return [self.statement]
        children = ast.iter_child_nodes(self.statement)
        return [each for each in children if isinstance(each, ast.expr | ast.withitem)]

    def _beside(self, node: ast.AST, owner: ast.AST) -> list[ast.AST]:
        """Return what an expression evaluates besides its part that holds the site."""
        if isinstance(owner, ast.IfExp) and node is not owner.test:
            return []
        if isinstance(owner, COMPREHENSIONS) and owner.generators[0].iter in self.way:
            return []
        if isinstance(owner, ast.Call) and called_name(owner) in _HAND_OFFS:
            return []
        if isinstance(owner, ast.Call) and node is not owner.func and self.body.does_io(owner):
            return [owner]
        return [each for each in ast.iter_child_nodes(owner) if each is not node]

    def _run(self, block: Iterable[ast.stmt], found: list[ast.AST]) -> bool:
        """Add what the block runs while the value is empty. Return whether it can reach its end."""
        for node in block:
            if isinstance(node, ast.If):
                found += [] if node.test in self.way else [node.test]
                taken = self._truth(node.test)
                branches = (
                    [node.body, node.orelse]
                    if taken is None
                    else [node.body if taken else node.orelse]
                )
                ends = [self._run(each, found) for each in branches]
                if not any(ends):
                    return False
            elif isinstance(node, _FOR) and self.is_over_the_value(node.iter):
                self._run(node.orelse, found)
            elif isinstance(node, ast.Match):
                for case in node.cases:
                    self._run(case.body, found)
            elif hasattr(node, "body") and not isinstance(node, DEFINITIONS):
                parts = [each for each in ast.iter_child_nodes(node) if each not in self.way]
                found += [each for each in parts if isinstance(each, ast.expr | ast.withitem)]
                self._run(getattr(node, "finalbody", ()), found)
                ends = [self._run([each for each in parts if isinstance(each, ast.stmt)], found)]
                if not ends[0] and isinstance(node, ast.With | ast.AsyncWith):
                    return False
            else:
                found.append(node)
                if isinstance(node, ast.Return | ast.Raise):
                    return False
        return True

    def _truth(self, test: ast.expr) -> bool | None:
        """Return how a test goes when the value is empty, if that is plain."""
        match test:
            case ast.UnaryOp(op=ast.Not(), operand=inner):
                found = self._truth(inner)
                return None if found is None else not found
            case ast.BoolOp(op=how, values=values):
                decisive = isinstance(how, ast.Or)
                return decisive if decisive in map(self._truth, values) else None
            case ast.Compare(left=left, ops=[how], comparators=[ast.Constant(value=0)]):
                is_zero = self._truth(left) is False
                return isinstance(how, ast.Eq | ast.LtE | ast.GtE) if is_zero else None
            case ast.Call(func=ast.Name(id="len"), args=[inner]):
                return self._truth(inner)
        is_the_call = test in self.way and dotted_name(test) == dotted_name(self.node)
        return False if is_the_call or dotted_name(test) in self.results else None


def _block_of(node: ast.stmt, owner: ast.AST) -> list[ast.stmt]:
    blocks = (getattr(owner, name, []) for name in ("body", "orelse", "finalbody"))
    return next(block for block in blocks if node in block)


def _rest_after(node: ast.stmt, owner: ast.AST) -> list[ast.stmt]:
    block = _block_of(node, owner)
    is_guarded = isinstance(owner, ast.Try) and block is owner.body
    return block[block.index(node) + 1 :] + (getattr(owner, "orelse", []) if is_guarded else [])
