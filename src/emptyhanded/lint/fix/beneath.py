"""Every call that a block of code makes, through the project's own helpers too."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import libcst as cst

from emptyhanded.knowledge.libraries import (
    ANSWER_WITH_STATUS_1,
    HTTP_PACKAGES,
    IO_PACKAGES,
    MEMORY_PACKAGES,
    RUN_ANOTHER_PROGRAM,
)
from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.fix.body import PROGRESS
from emptyhanded.lint.index.effects import Effect, Effects, is_logging
from emptyhanded.lint.index.model import Call, Class, Function, Use
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.index.resolve import Bound, External, Symbol
from emptyhanded.lint.names import vocabulary
from emptyhanded.lint.source.cst import dotted_name, text_of, walk

_FILE_READS = vocabulary(
    "open read_text read_bytes listdir scandir iterdir stat getsize getmtime read_csv read_parquet"
)
_ALARMS = vocabulary("warn warning error exception critical")
_MOST_HELPERS = 200


class Made(NamedTuple):
    """One call, and what it resolves to."""

    scope: Function
    call: Call
    symbols: list[Symbol]
    depth: int  # How many helpers lie between the block and the call.

    @property
    def name(self) -> str:
        return last_name(self.call.reference)

    @property
    def package(self) -> str:
        """The library that it belongs to, if that is known."""
        names = (each.name.partition(".")[0] for each in self.symbols if isinstance(each, External))
        return next((name for name in names if name not in ("typing", "")), "")

    @property
    def is_opaque(self) -> bool:
        """Whether it runs code that is neither the project's nor a library's that we know."""
        is_own = any(
            isinstance(each, Class) or (isinstance(each, Bound) and not each.function.is_stub)
            for each in self.symbols
        )
        return not is_own and self.package not in MEMORY_PACKAGES | HTTP_PACKAGES

    @property
    def reads_file(self) -> bool:
        return self.name in _FILE_READS and self.package not in IO_PACKAGES - {"aiofiles"}


class Beneath:
    def __init__(self, block: cst.CSTNode, context: Context) -> None:
        self._context = context
        self.nodes = list(walk(block))
        self.calls = list(self._calls())

    def _calls(self) -> Iterator[Made]:
        function, resolver = self._context.function, self._context.resolver
        spelled = {dotted_name(node) for node in self.nodes if isinstance(node, cst.BaseExpression)}
        pending = [(function, call, 0) for call in function.calls if call.reference in spelled]
        seen = {function}
        for scope, call, depth in pending:
            symbols = resolver.resolve(scope, call.reference)
            if scope is function and not symbols:
                symbols = [Bound(each) for each in self._decorated(call.reference)]
            if call.use is not Use.HANDED and not is_logging(call.reference):
                yield Made(scope, call, symbols, depth)
            for helper in (each.function for each in symbols if isinstance(each, Bound)):
                if helper not in seen and len(seen) < _MOST_HELPERS:
                    seen.add(helper)
                    pending += [(helper, each, depth + 1) for each in helper.calls]

    def _decorated(self, name: str) -> list[Function]:
        """Return what a decorator's `f(*args)` calls, of the functions in its own module."""
        function, resolver = self._context.function, self._context.resolver
        outer = function.parent
        if not isinstance(outer, Function) or name not in outer.parameters:
            return []
        return [
            each
            for each in function.module.functions
            for call in each.decorators
            if {outer, outer.parent}
            & {*resolver.functions(each.parent or each, call.reference.removesuffix(".()"))}
        ]

    @cached_property
    def io(self) -> list[Made]:
        """The calls, other than to the project's helpers, that are likely to leave the process."""
        return [made for made, effect in self._effects if effect >= Effect.LIKELY]

    @cached_property
    def opaque(self) -> list[Made]:
        """The calls that may do anything, as far as can be seen."""
        return [made for made, effect in self._effects if effect and made.is_opaque]

    @cached_property
    def _effects(self) -> list[tuple[Made, Effect]]:
        effects = Effects(self._context.resolver)
        return [
            (made, effects.of_call(made.scope, made.call))
            for made in self.calls
            if not any(
                isinstance(each, Bound) and not each.function.is_stub for each in made.symbols
            )
        ]

    @cached_property
    def packages(self) -> set[str]:
        return {made.package for made in self.calls}

    @cached_property
    def is_remote(self) -> bool:
        """Whether it does any I/O but reading files."""
        on_open_file = ("read", "readline", "readlines", "load", "safe_load")
        return any(
            not made.reads_file
            and (
                made.package in IO_PACKAGES
                or not (made.name in on_open_file or made.package in MEMORY_PACKAGES)
            )
            for made in self.io
        )


def is_loud(block: cst.CSTNode) -> bool:
    """Whether the author logs what gets here as a problem, and so does not count it an answer."""
    calls = (dotted_name(node.func) for node in walk(block) if isinstance(node, cst.Call))
    return any(last_name(name) in _ALARMS and is_log(name) for name in calls)


def is_log(callee: str) -> bool:
    """Also true of `ctx.error`, which logs to an MCP client."""
    owner, _, name = callee.rpartition(".")
    return is_logging(callee) or (owner in ("ctx", "context") and name in PROGRESS)


def runs_matcher(function: cst.FunctionDef) -> bool:
    """Whether the function spells out a command, such as grep's, whose exit 1 means "none"."""
    for node in walk(function.body):
        if isinstance(node, cst.List | cst.Tuple):
            command = [text_of(each.value) or "?" for each in node.elements]
        elif isinstance(node, cst.Arg | cst.Assign):
            command = re.split(r"[|;&]", text_of(node.value) or "")[-1].split()
        else:
            continue
        names = (word.rpartition("/")[2] for word in command if not word.startswith("-"))
        if next((n for n in names if n not in RUN_ANOTHER_PROGRAM), "") in ANSWER_WITH_STATUS_1:
            return True
    return False
