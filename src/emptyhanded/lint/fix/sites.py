"""What else changes when a statement starts to raise: work that is skipped, and data that is lost.

This reads `ast`, since it runs in callers that the analysis never had to parse with libcst.
"""

import ast
from collections.abc import Iterable, Iterator
from functools import cached_property

from emptyhanded.lint.index.effects import Effect, Effects, is_logging
from emptyhanded.lint.index.model import Call, Function, Use
from emptyhanded.lint.index.references import called_name, dotted_name, last_name
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.names import MUTATORS, has_word, names_write, vocabulary
from emptyhanded.lint.source.parse import without_warnings
from emptyhanded.lint.source.text import Source

CLEANUP = "would be skipped; move that clean-up into `finally` first"

_CLEANUPS = vocabulary("close release unlock disconnect quit shutdown cleanup unlink rmtree")
_PROGRESS = vocabulary("debug info warning error report_progress sleep")
_IN_PLACE = MUTATORS | vocabulary("sort reverse pop remove discard raise_for_status")
# These call the function that they are given, and raise what it raises.
_HAND_OFFS = vocabulary("to_thread run_in_executor run_sync run_in_threadpool")
_AWAITERS = vocabulary("wait_for run run_until_complete gather shield")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_LOOPS = (ast.For, ast.AsyncFor)
_HEADED = (ast.If, ast.With, ast.AsyncWith, *_LOOPS)


def parse_lines(source: Source, first: int, last: int) -> ast.Module | None:
    """Parse whole statements, keeping their positions. None if the syntax is too new."""
    lines = source.lines[first - 1 : last]
    is_indented = lines[0].startswith((" ", "\t"))
    head = "\n" * (first - 1 - is_indented) + "if True:\n" * is_indented
    try:
        with without_warnings():
            return ast.parse(head + "\n".join(lines))
    except SyntaxError:  # noqa: EH106 - every caller takes None for a doubt
        return None


def walk(*roots: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes from the top down, but none from a nested definition."""
    stack = list(reversed(roots))
    while stack:
        node = stack.pop()
        if not isinstance(node, _DEFINITIONS):
            yield node
            stack += reversed(list(ast.iter_child_nodes(node)))


class Body:
    """One function's statements."""

    def __init__(self, source: Source, function: Function, resolver: Resolver) -> None:
        self.function = function
        self._effects = Effects(resolver)
        tree = parse_lines(source, function.line, function.last_line)
        found = (n for n in ast.walk(tree or ast.Pass()) if isinstance(n, _DEFINITIONS))
        self.node = next(found, None)
        self.nodes = list(walk(*self.node.body)) if self.node else []

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        owners = [self.node, *self.nodes] if self.node else []
        return {child: node for node in owners for child in ast.iter_child_nodes(node)}

    @cached_property
    def _calls(self) -> dict[tuple[int, int, str], Call]:
        calls = (call for call in self.function.calls if call.use is not Use.HANDED)
        return {(call.line, call.offset, call.reference): call for call in calls}

    def does_io(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.Call) or called_name(node) in _PROGRESS | _AWAITERS:
            return False
        reference = dotted_name(node.func)
        call = self._calls.get((node.lineno, node.col_offset, reference), Call(reference, 0, 0))
        return self._effects.of_call(self.function, call) >= Effect.LIKELY

    def statement_at(self, line: int, *, is_last: bool = False) -> "Site | None":
        """Return the first or last statement to start on the line, or else the one around it."""
        statements = [node for node in self.nodes if isinstance(node, ast.stmt)]
        found = [node for node in statements if node.lineno == line]
        found = found or [n for n in statements if n.lineno < line <= (n.end_lineno or 0)][-1:]
        return Site(self, found[-1 if is_last else 0]) if found else None

    def expression_at(self, line: int, offset: int, reference: str) -> "Site | None":
        for node in self.nodes:
            is_there = isinstance(node, ast.expr) and (node.lineno, node.col_offset) == (
                line,
                offset,
            )
            if is_there and dotted_name(node) in (reference, f"{reference}.()"):
                return Site(self, node.value if isinstance(node, ast.Await) else node)
        return None


class Site:
    """A call or a statement that gave an empty value on a failure, and will now raise."""

    def __init__(self, body: Body, node: ast.AST) -> None:
        self._body = body
        self.node = node
        self._way = [node]  # From the node up to the function.
        while self._way[-1] in body.parents:
            self._way.append(body.parents[self._way[-1]])
        self.statement = next(each for each in self._way if isinstance(each, ast.stmt))
        own = self._own_parts()
        self._results = {n.id for n in walk(*own) if type(n) is ast.Name and _is_store(n)}
        self._results |= {_root(n) for n in walk(*own) if _is_in_place(n)}

    def hazard(self) -> str:
        """Say what else would change, if anything would."""
        return self.skipped() or self._unused() or self._loop() or self.lost()

    def is_followed(self) -> bool:
        """False if the function is only handed on, to be called who knows where."""
        parent = self._way[1]
        if (
            isinstance(parent, ast.Call)
            and parent.func is not self.node
            and not isinstance(self.node, ast.Call)
        ):
            return called_name(parent) in _HAND_OFFS
        is_deferred = any(
            isinstance(node, ast.Call)
            and called_name(node) in ("create_task", "ensure_future", "submit")
            for node in self._way
        )
        is_run = isinstance(self.node, ast.Call) or isinstance(parent, ast.Call)
        return is_run and not is_deferred and self._is_lambda_run()

    def _is_lambda_run(self) -> bool:
        return all(
            isinstance(owner, ast.Call) and called_name(owner) in _HAND_OFFS
            for node, owner in zip(self._way, self._way[1:], strict=False)
            if isinstance(node, ast.Lambda)
        )

    def is_caught(self) -> bool:
        """Whether a handler for anything stands around it, and raises nothing."""
        return any(
            isinstance(owner, ast.Try)
            and node in owner.body
            and any(
                handler.type is None or dotted_name(handler.type) == "Exception"
                for handler in owner.handlers
            )
            and not any(isinstance(each, ast.Raise) for each in walk(*owner.handlers))
            for node, owner in zip(self._way, self._way[1:], strict=False)
        )

    def is_in_try(self) -> bool:
        return any(isinstance(node, ast.Try) and node.handlers for node in self._way)

    def context_managers(self) -> list[str]:
        """Return what is called to make each `with` that stands around it."""
        blocks = (node for node in self._way[1:] if isinstance(node, ast.With | ast.AsyncWith))
        items = (item.context_expr for block in blocks for item in block.items)
        return [dotted_name(item.func) for item in items if isinstance(item, ast.Call)]

    def skipped(self) -> str:
        derived = set(self._results)
        for node in self._later:
            is_derived = bool(_names(node) & derived)
            if isinstance(node, ast.Expr) and isinstance(call := _awaited(node.value), ast.Call):
                reference = dotted_name(call.func)
                if has_word(last_name(reference), _CLEANUPS):
                    return f"`{_short(call)}` {CLEANUP}"
                if is_derived or is_logging(reference) or called_name(call) in _PROGRESS:
                    continue  # It was about the empty value, as when that is put in a cache.
                if not (_is_in_place(call) and self._is_local(_root(call.func))):
                    return f"`{_short(call)}` would be skipped"
            if attempt := next(filter(self._body.does_io, self._evaluated(node)), None):
                return f"`{_short(attempt)}` comes next, and may be a fallback or another source"
            if not is_derived and any(map(self._sets_state, walk(node))):
                return f"`{_short(node)}` would be skipped"
            if is_derived:
                derived |= {n.id for n in walk(node) if type(n) is ast.Name and _is_store(n)}
        return ""

    def lost(self) -> str:
        """Name what was fetched or done before, which the caller would no longer be told of."""
        inside = set(walk(self.node)) if self.node is not self.statement else set()
        rest = [n for part in (*self._own_parts(), *self._later) for n in walk(part)]
        used = {n.id for n in rest if type(n) is ast.Name and not _is_store(n) and n not in inside}
        if isinstance(self.node, ast.Try | ast.If | ast.With | ast.For | ast.While):
            used = {name for part in self._later for name in _names(part)}
        clients = {
            _root(n.func)
            for n in walk(self.node)
            if isinstance(n, ast.Call) and not _is_in_place(n)
        }
        overwritten = {
            n.id for n in rest[:] if type(n) is ast.Name and _is_store(n)
        } & self._results
        if isinstance(self.statement, ast.AugAssign) or self.node is self.statement:
            overwritten = set()
        used -= clients | overwritten | _names(getattr(self.node, "test", ast.Pass()))
        for statement in self._earlier():
            calls = list(filter(self._body.does_io, walk(statement)))
            filled = {n.id for n in walk(statement) if type(n) is ast.Name and _is_store(n)}
            filled |= {_root(n) for n in walk(statement) if _is_in_place(n)}
            filled |= {
                _root(n) for n in walk(statement) if type(n) is ast.Subscript and _is_store(n)
            }
            if calls and filled & used:
                return f"what `{_short(calls[0])}` fetched would be lost with it"
            for call in calls:
                if isinstance(call, ast.Call) and _is_write(called_name(call)):
                    return f"`{_short(call)}` has already happened by then"
            if filled & used:
                used |= _names(statement) - clients
        return ""

    def _unused(self) -> str:
        is_discarded = isinstance(self.statement, ast.Expr) and not self._results
        yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in self._way)
        return "its result is not used there" if is_discarded and not yields else ""

    def _loop(self) -> str:
        for node, owner in zip(self._way, self._way[1:], strict=False):
            is_repeated = (
                isinstance(owner, ast.While)
                or (isinstance(owner, _LOOPS) and node in owner.body)
                or (
                    isinstance(owner, _COMPREHENSIONS) and owner.generators[0].iter not in self._way
                )
            )
            if is_repeated:
                return "it runs in a loop, where an empty result may skip an item or end the paging"
        return ""

    def _own_parts(self) -> list[ast.AST]:
        """The statement, but of a compound one around the node only its heading."""
        statement = self.statement
        if self.node is statement or not hasattr(statement, "body"):
            return [statement]
        children = ast.iter_child_nodes(statement)
        return [each for each in children if isinstance(each, ast.expr | ast.withitem)]

    @cached_property
    def _later(self) -> list[ast.AST]:
        """The simple statements and tests that run after the empty value has arrived."""
        found: list[ast.AST] = []
        for node, owner in zip(self._way, self._way[1:], strict=False):
            if not isinstance(node, ast.stmt):
                if isinstance(owner, ast.expr | ast.keyword):
                    found += self._beside(node, owner)
                elif isinstance(owner, _HEADED) and not self._run([owner], found, skip=node):
                    break
                continue
            block = _block_of(node, owner)
            rest = block[block.index(node) + 1 :]
            if isinstance(owner, ast.Try) and block is owner.body:
                rest += owner.orelse
            if isinstance(node, ast.Return | ast.Raise) or not self._run(rest, found):
                break
        return found

    def _beside(self, node: ast.AST, owner: ast.AST) -> list[ast.AST]:
        """Return what an expression evaluates besides its part that holds the site."""
        if isinstance(owner, ast.IfExp) and node is not owner.test:
            return []
        if isinstance(owner, ast.Call) and called_name(owner) in _HAND_OFFS:
            return []
        others = [each for each in ast.iter_child_nodes(owner) if each is not node]
        if isinstance(owner, ast.Call) and node is not owner.func and self._body.does_io(owner):
            return [owner]
        return others

    def _run(
        self, block: Iterable[ast.stmt], found: list[ast.AST], skip: ast.AST | None = None
    ) -> bool:
        """Add what the block runs while the value is empty. Return whether it can reach its end."""
        for node in block:
            if isinstance(node, ast.If):
                found += [] if node.test is skip else [node.test]
                taken = self._truth(node.test)
                branches = {True: node.body, False: node.orelse}
                ends = [
                    self._run(each, found) for way, each in branches.items() if taken in (None, way)
                ]
                if not any(ends):
                    return False
            elif isinstance(node, _LOOPS) and (node.iter is skip or self._holds_result(node.iter)):
                continue
            elif hasattr(node, "body") and not isinstance(node, _DEFINITIONS):
                parts = [each for each in ast.iter_child_nodes(node) if each is not skip]
                found += [each for each in parts if isinstance(each, ast.expr | ast.withitem)]
                ends_here = not self._run(
                    [each for each in parts if isinstance(each, ast.stmt)], found
                )
                if ends_here and isinstance(node, ast.With | ast.AsyncWith):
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
                return (
                    isinstance(how, ast.Eq | ast.LtE | ast.GtE)
                    if self._truth(left) is False
                    else None
                )
            case ast.Call(func=ast.Name(id="len"), args=[inner]):
                return self._truth(inner)
        return False if test in self._way or dotted_name(test) in self._results else None

    def _holds_result(self, node: ast.expr) -> bool:
        return bool(_names(node) & self._results)

    def _evaluated(self, root: ast.AST) -> Iterator[ast.AST]:
        """Leave out what is done for each item of the empty value."""
        stack = [root]
        while stack:
            node = stack.pop()
            if not (
                isinstance(node, _COMPREHENSIONS) and self._holds_result(node.generators[0].iter)
            ):
                yield node
                stack += () if isinstance(node, _DEFINITIONS) else ast.iter_child_nodes(node)

    def _earlier(self) -> Iterator[ast.stmt]:
        """Yield the statements before it, nearest first."""
        for node, owner in zip(self._way, self._way[1:], strict=False):
            if isinstance(node, ast.stmt):
                block = _block_of(node, owner)
                before = reversed(block[: block.index(node)])
                yield from (each for each in before if not _always_leaves(each))

    def _is_local(self, name: str) -> bool:
        function = self._body.function
        return name in function.bindings and name not in function.parameters

    def _sets_state(self, node: ast.AST) -> bool:
        is_place = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
        return (
            is_place
            and _is_store(node)
            and not self._is_local(_root(node))
            and (not isinstance(node, ast.Name) or node.id not in self._body.function.bindings)
        )


def _block_of(node: ast.stmt, owner: ast.AST) -> list[ast.stmt]:
    blocks = (getattr(owner, name, []) for name in ("body", "orelse", "finalbody"))
    return next(block for block in blocks if node in block)


def _always_leaves(node: ast.stmt) -> bool:
    """True of a guard or one branch of a dispatcher: what it does never leads on to the site."""
    return (
        isinstance(node, ast.If)
        and not node.orelse
        and isinstance(node.body[-1], ast.Return | ast.Raise)
    )


def _is_write(name: str) -> bool:
    is_setup = has_word(name, vocabulary("connect init start client session post set refresh"))
    return name == "commit" or (names_write(name) and not is_setup)


def _is_store(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def _is_in_place(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.Call)
        and type(node.func) is ast.Attribute
        and node.func.attr in _IN_PLACE
    )


def _root(node: ast.AST) -> str:
    return dotted_name(node).partition(".")[0]


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in walk(node) if isinstance(each, ast.Name)}


def _awaited(node: ast.expr) -> ast.expr:
    return node.value if isinstance(node, ast.Await) else node


def _short(node: ast.AST) -> str:
    text = f"{ast.unparse(node.func)}()" if isinstance(node, ast.Call) else ast.unparse(node)
    return text if len(text) <= 50 else f"...{text[-47:]}"
