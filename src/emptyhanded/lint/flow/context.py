"""What the walks know of the function around an expression."""

from dataclasses import dataclass, field
from http import HTTPStatus
from typing import NamedTuple

import libcst as cst

from emptyhanded.lint.conventions import Conventions, is_listed
from emptyhanded.lint.flow.values import NO_LITERAL, Channel, Reply
from emptyhanded.lint.index.effects import HTTP_PACKAGES, HTTP_VERBS, Effect, Effects, is_address
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.summary import Class, Function, Import, Scope
from emptyhanded.lint.source import UncheckedError
from emptyhanded.lint.syntax import keyword, spell, text_of
from emptyhanded.lint.words import names_reply, vocabulary, words

MAX_STEPS = 100_000  # Statements, over all the walks of one function.

_HTTP_KEYWORDS = ("params", "headers", "json", "timeout")
_RAISING_OPTIONS = vocabulary("raise_for_status event_hooks hooks")
_EXITS = {"sys.exit", "os._exit", "builtins.exit", "builtins.quit"}
_RAISING_WORDS = vocabulary("raise reraise abort throw fail die")


class Callee(NamedTuple):
    name: str
    helper: Function | None  # Its definition, if that is in this file.
    never_returns: bool


@dataclass
class Context:
    function: Function
    resolver: Resolver
    effects: Effects
    conventions: Conventions
    result_calls: frozenset[str]  # The calls that give our own Ok, Empty or Err.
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
        return self.callee(spell(node)).name

    def helper(self, call: cst.Call) -> Function | None:
        return self.callee(spell(call.func)).helper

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

    def raises_by_name(self, call: cst.Call) -> bool:
        return not _RAISING_WORDS.isdisjoint(words(last_name(spell(call.func))))

    def is_raising_helper(self, call: cst.Call) -> bool:
        """Whether the settings say that it raises when it is called on a failure."""
        patterns = self.conventions.raising_helpers
        return bool(patterns) and is_listed((spell(call.func), self.name_of(call.func)), patterns)

    def is_listed_absence(self, node: cst.BaseExpression) -> bool:
        """Whether the settings name this exception class, or one of its bases in this file."""
        if not self.conventions.absence_exceptions:
            return False
        symbols = self.resolver.resolve(self.function, spell(node))
        bases = [b.name for s in symbols if isinstance(s, Class) for b in self.resolver.ancestry(s)]
        names = (spell(node), self.name_of(node), *bases)
        return is_listed(names, self.conventions.absence_exceptions)

    def gives_up_quietly(self, node: cst.With) -> bool:
        """True of `with move_on_after(3):`, unless its scope is kept, to be asked afterwards."""
        return any(spell(i.item).endswith("move_on_after.()") and not i.asname for i in node.items)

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
            self._effects[call] = self._effect(call, awaited=awaited)
        return self._effects[call]

    def _effect(self, call: cst.Call, *, awaited: bool) -> Effect:
        reference = spell(call.func)
        has_keywords = any(argument.keyword for argument in call.args)
        effect = self.effects.of_call(
            self.function, reference, awaited=awaited, has_keywords=has_keywords
        )
        if (
            reference in self.result_calls
            or _looks_like_request(call)
            or self._calls_decorated_function(call)
        ):
            return max(effect, Effect.LIKELY)
        return effect

    def reply_of(self, call: cst.Call, effect: Effect) -> Reply:
        if call not in self.replies:
            self.replies[call] = Reply(call, effect, self._channel(call), self.helper(call))
        return self.replies[call]

    def parameter(self, parameter: cst.Param) -> Reply:
        is_reply = names_reply(parameter.name.value)
        reply = Reply(parameter, Effect.POSSIBLE if is_reply else Effect.NONE)
        return self.replies.setdefault(parameter, reply)

    def constant(self, reference: str) -> object:
        """Return the value of a module's or class's constant, or of a named HTTP status."""
        if reference.islower() and "codes." not in reference:
            return NO_LITERAL
        *owners, name = reference.split(".")
        scope: Scope | None = self.function
        while scope is not None:
            is_visible = bool(owners) == isinstance(scope, Class) and len(owners) < 2
            if is_visible and name in scope.bindings:
                if not isinstance(scope.bindings[name], Import):
                    return scope.constants.get(name, NO_LITERAL)
                break
            scope = scope.parent
        if name.startswith("HTTP_") and name[5:8].isdigit():
            return int(name[5:8])
        is_status = owners[-1:] in (["HTTPStatus"], ["codes"])
        if is_status and name.upper() in HTTPStatus.__members__:
            return HTTPStatus[name.upper()].value
        return NO_LITERAL

    def _channel(self, call: cst.Call) -> Channel:
        name = self.name_of(call.func)
        last = last_name(name)
        if spell(call.func) in self.result_calls:
            return Channel.RESULT
        if last == "gather" and spell(keyword(call, "return_exceptions")) == "True":
            return Channel.GATHERED
        if name == "subprocess.run" and spell(keyword(call, "check")) in ("?", "False"):
            return Channel.PROCESS
        if last in HTTP_VERBS and name.partition(".")[0] in HTTP_PACKAGES:
            return Channel.OTHER if self._has_raising_client() else Channel.HTTP
        return Channel.OTHER

    def _has_raising_client(self) -> bool:
        """Whether this file sets up a client that may raise on a bad status by itself."""
        module = self.function.module
        calls = (call for scope in (module, *module.functions) for call in scope.calls)
        return any(not _RAISING_OPTIONS.isdisjoint(call.keywords) for call in calls)

    def _calls_decorated_function(self, call: cst.Call) -> bool:
        """`fn(*args, **kwargs)` in a decorator may be anything, so assume that it can fail."""
        forwards = any(argument.star == "*" for argument in call.args)
        outer = self.function.parent
        name = spell(call.func)
        owners = (self.function, outer, outer.parent if outer else None)
        return forwards and any(isinstance(o, Function) and name in o.bindings for o in owners)


def _looks_like_request(call: cst.Call) -> bool:
    """Tell `api.get("/users")` from `dict.get`, whatever the object is called."""
    if not (type(call.func) is cst.Attribute and call.func.attr.value in HTTP_VERBS):
        return False
    first = call.args[0].value if call.args else None
    has_options = any(keyword(call, name) for name in _HTTP_KEYWORDS)
    return has_options or is_address(text_of(first) or "", spell(first))
