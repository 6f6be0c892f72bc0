"""What the walks know of the function around an expression."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from http import HTTPStatus
from typing import NamedTuple

import libcst as cst

from emptyhanded.knowledge.libraries import HTTP_PACKAGES
from emptyhanded.lint.analysis.values import NO_LITERAL, Channel, Reply
from emptyhanded.lint.conventions import Conventions, is_listed
from emptyhanded.lint.facts import FunctionContext
from emptyhanded.lint.index.effects import HTTP_VERBS, Effect, Effects
from emptyhanded.lint.index.exceptions import Caught, caught
from emptyhanded.lint.index.model import Call, Class, Function, Gives, Scope, starts_empty
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.index.resolve import Constant, External, Resolver
from emptyhanded.lint.names import (
    is_about_files,
    mentions_graphql,
    names_local_store,
    names_raising,
    names_reply,
)
from emptyhanded.lint.source.cst import dotted_name, keyword, text_of, walk
from emptyhanded.lint.source.text import UncheckedError

MAX_STEPS = 100_000  # Statements, over all the walks of one function.

_EXITS = {"sys.exit", "os._exit", "builtins.exit", "builtins.quit"}


class Callee(NamedTuple):
    name: str
    helper: Function | None  # Its definition, if the project has it.
    never_returns: bool


@dataclass
class Context:
    function: Function
    resolver: Resolver
    conventions: Conventions
    told: FunctionContext
    is_template: bool = False  # It is a helper, evaluated for a call in another function.
    reads_exit_status: bool = True
    result_nodes: set[cst.CSTNode] = field(default_factory=set)
    replies: dict[cst.CSTNode, Reply] = field(default_factory=dict)
    # The real `match` behind each `if` that was made up to walk it.
    stand_ins: dict[cst.CSTNode, cst.CSTNode] = field(default_factory=dict)

    _steps: int = 0
    _callees: dict[str, Callee] = field(default_factory=dict)
    _effects: dict[cst.Call, Effect] = field(default_factory=dict)

    def count_step(self) -> None:
        """Each failure is followed to the end, so the work grows as their number squared."""
        self._steps += 1
        if self._steps > MAX_STEPS:
            reason = f"`{self.function.name}` has too many failures to follow; split it"
            raise UncheckedError(reason, self.function.line)

    def name_of(self, node: cst.CSTNode | None) -> str:
        """Return the imported name behind an alias, or else the name as it is written."""
        return self.callee(dotted_name(node)).name

    def helper(self, call: cst.Call) -> Function | None:
        return self.callee(dotted_name(call.func)).helper

    def callee(self, reference: str) -> Callee:
        if reference not in self._callees:
            names = self.resolver.external_names(self.function, reference)
            functions = self.resolver.functions(self.function, reference)
            helper = functions[0] if len(functions) == 1 else None
            self._callees[reference] = Callee(
                names[0].removeprefix("builtins.") if len(names) == 1 else reference,
                helper,
                helper.never_returns if helper else not _EXITS.isdisjoint(names),
            )
        return self._callees[reference]

    def raises_for_failure(self, call: cst.Call) -> bool:
        """Whether a procedure that a handler calls raises, by its name or by a flag's default."""
        helper = self.helper(call)
        flags = helper.raising_flags if helper else ()
        is_on = (dotted_name(keyword(call, flag)) in ("?", "True") for flag in flags)
        return any(is_on) or names_raising(last_name(dotted_name(call.func)))

    def is_raising_helper(self, call: cst.Call) -> bool:
        """Whether the settings say that it raises when it is called on a failure."""
        patterns = self.conventions.raising_helpers
        return bool(patterns) and is_listed(
            (dotted_name(call.func), self.name_of(call.func)), patterns
        )

    def is_listed_absence(self, node: cst.BaseExpression) -> bool:
        """Whether the settings name this exception class, or one of its bases."""
        if not self.conventions.absence_exceptions:
            return False
        symbols = self.resolver.resolve(self.function, dotted_name(node))
        bases = [b.name for s in symbols if isinstance(s, Class) for b in self.resolver.ancestry(s)]
        names = (dotted_name(node), self.name_of(node), *bases)
        return is_listed(names, self.conventions.absence_exceptions)

    def gives_up_quietly(self, node: cst.With) -> bool:
        """True of `with move_on_after(3):`, unless its scope is kept, to be asked afterwards."""
        return any(
            dotted_name(i.item).endswith("move_on_after.()") and not i.asname for i in node.items
        )

    def suppressed_by_project(self, node: cst.With) -> list[Caught]:
        """Return what the project's own context managers drop, unless they are kept to be asked."""
        return [
            caught(self.resolver, manager, reference)
            for item in node.items
            if type(item.item) is cst.Call and not item.asname
            for manager in self.resolver.suppressors(self.function, dotted_name(item.item.func))
            for reference in manager.suppresses
        ]

    def drops_exceptions(self, node: cst.With) -> bool:
        is_suppressing = self.suppressed(node) or self.suppressed_by_project(node)
        return bool(is_suppressing) or self.gives_up_quietly(node)

    def suppressed(self, node: cst.With) -> list[cst.BaseExpression]:
        """Return the exception types that `with suppress(...)` drops."""
        return [
            argument.value
            for item in node.items
            if type(item.item) is cst.Call
            and self.name_of(item.item.func) in ("contextlib.suppress", "suppress")
            for argument in item.item.args
        ]

    def effect(self, call: cst.Call, *, awaited: bool) -> Effect:
        if call not in self._effects:
            reference = dotted_name(call.func)
            keywords = tuple(each.keyword.value for each in call.args if each.keyword)
            is_remote_style = awaited or reference in self._remote_style
            indexed = Call(reference, 0, 0, is_remote_style=is_remote_style, keywords=keywords)
            effect = Effects(self.resolver).of_call(self.function, indexed)
            if (
                self._waits_for_future(reference)
                or reference in self.told.result_calls
                or self._calls_decorated_function(call)
            ):
                effect = max(effect, Effect.LIKELY)
            self._effects[call] = effect
        return self._effects[call]

    def is_remote(self, reply: Reply) -> bool:
        """Whether it comes from further away than a local file."""
        if reply.effect < Effect.LIKELY or (is_about_files(reply.name) and not reply.helper):
            return False
        beyond_files = Effects(self.resolver, counts_files=False)
        return not reply.helper or beyond_files.of_function(reply.helper) >= Effect.LIKELY

    def _waits_for_future(self, reference: str) -> bool:
        return reference.endswith(".result") and any(
            last_name(call.reference) in ("submit", "as_completed", "wait")
            for call in self.function.calls
        )

    @cached_property
    def _remote_style(self) -> set[str]:
        return {call.reference for call in self.function.calls if call.is_remote_style}

    def reply_of(self, node: cst.Call | cst.Attribute, effect: Effect) -> Reply:
        if node not in self.replies:
            if type(node) is cst.Call:
                reply = Reply(node, effect, self._channel(node), self.helper(node))
                reply.is_graphql = dotted_name(node.func).endswith(".post") and _sends_graphql(node)
                self.replies[node] = reply
            else:
                self.replies[node] = Reply(node, effect)
        return self.replies[node]

    @cached_property
    def failing_calls(self) -> dict[str, list[Gives]]:
        """What each helper that fails without raising gives, by the reference to it."""
        found = defaultdict(list)
        for reference, gives in self.told.failing_calls:
            found[reference].append(gives)
        return dict(found)

    def parameter(self, parameter: cst.Param) -> Reply:
        is_reply = names_reply(parameter.name.value)
        reply = Reply(parameter, Effect.POSSIBLE if is_reply else Effect.NONE)
        return self.replies.setdefault(parameter, reply)

    @cached_property
    def empty_attributes(self) -> list[str]:
        """Return each `self.rows` that starts empty, and is data rather than a cache."""
        owner, receiver = self.function.parent, self.function.receiver
        if not isinstance(owner, Class) or receiver is None:
            return []
        names = (name for name in owner.bindings if starts_empty(name) in owner.constants)
        return [f"{receiver}.{name}" for name in names if not names_local_store(name)]

    def constant(self, reference: str) -> object:
        """Return the value of a module's or class's constant, or of a named HTTP status."""
        if reference.islower() and "codes." not in reference:
            return NO_LITERAL
        *owners, name = reference.split(".")
        for symbol in self.resolver.resolve(self.function, reference):
            if isinstance(symbol, Constant) and not _is_enum(symbol.scope):
                return symbol.scope.constants[symbol.name]
        if name.startswith("HTTP_") and name[5:8].isdigit():
            return int(name[5:8])
        is_status = owners[-1:] in (["HTTPStatus"], ["codes"])
        if is_status and name.upper() in HTTPStatus.__members__:
            return HTTPStatus[name.upper()].value
        return NO_LITERAL

    def _channel(self, call: cst.Call) -> Channel:
        name = self.name_of(call.func)
        last = last_name(name)
        if dotted_name(call.func) in self.told.result_calls:
            return Channel.RESULT
        if last == "gather" and dotted_name(keyword(call, "return_exceptions")) == "True":
            return Channel.GATHERED
        if name == "subprocess.run" and dotted_name(keyword(call, "check")) in ("?", "False"):
            return Channel.PROCESS
        if last == "communicate" and not self.reads_exit_status:
            return Channel.PROCESS
        if last in HTTP_VERBS and name.partition(".")[0] in HTTP_PACKAGES:
            return Channel.OTHER if self._has_raising_client(call) else Channel.HTTP
        return Channel.OTHER

    def _has_raising_client(self, call: cst.Call) -> bool:
        """Whether the client may raise on a bad status by itself, going by where it was made."""
        symbols = self.resolver.resolve(self.function, dotted_name(call.func))
        origins = [each.origin for each in symbols if isinstance(each, External)]
        return any(each and each.has_raising_client for each in (self.function.module, *origins))

    def _calls_decorated_function(self, call: cst.Call) -> bool:
        """`fn(*args, **kwargs)` in a decorator may be anything, so assume that it can fail."""
        forwards = any(argument.star == "*" for argument in call.args)
        outer = self.function.parent
        name = dotted_name(call.func)
        owners = (self.function, outer, outer.parent if outer else None)
        return forwards and any(isinstance(o, Function) and name in o.bindings for o in owners)


def _sends_graphql(call: cst.Call) -> bool:
    """True of a request to `/graphql`, or with `json={"query": ..., "variables": ...}`."""
    texts = {text_of(node) or "" for node in walk(*call.args)}
    return {"query", "variables"} <= texts or any(map(mentions_graphql, texts))


def _is_enum(scope: Scope) -> bool:
    return isinstance(scope, Class) and any(base.endswith(("Enum", "Flag")) for base in scope.bases)
