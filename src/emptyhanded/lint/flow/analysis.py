"""Each failure that a function can meet, and what the caller gets when it happens."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

import libcst as cst

from emptyhanded.lint.flow.catching import Caught
from emptyhanded.lint.flow.context import Context
from emptyhanded.lint.flow.faults import Fault, Trouble, possible_faults
from emptyhanded.lint.flow.follow import REPORTED, Exit, Follower, losing
from emptyhanded.lint.flow.survey import Guard, Survey
from emptyhanded.lint.flow.values import BLANK, ERROR, Channel, Kind, Value
from emptyhanded.lint.index.effects import Effect
from emptyhanded.lint.index.summary import Function
from emptyhanded.lint.syntax import Fragment, Handler, elements, spell, statements, walk
from emptyhanded.lint.words import names_computation, words

_RESULT_CLASS = re.compile(r"(Results?|Response|Page|List|Output|Collection|Hits|Matches)$")
_NOT_A_RESULT = re.compile(
    r"Config|Settings|Options|Client|Default|State|Stat(us|s)$|^Http|(er|or)$"
)
_ALARMS = ("error", "exception", "critical")


class Outcome(Enum):
    """What the caller gets, the worst first."""

    ABSENCE = auto()
    EMPTY = auto()
    PARTIAL = auto()
    FALSY = auto()
    REPORTED = auto()


_OFTEN_MEANT = (Outcome.PARTIAL, Outcome.FALSY, Outcome.REPORTED)


@dataclass
class Failure:
    """A place where a failure is let go: an `except`, `with`, `finally`, `if` or default."""

    node: cst.CSTNode
    guard: Guard | None = None  # For an exception.
    fault: Fault | None = None  # For a failed reply.
    exits: list[tuple[Exit, Outcome]] = field(default_factory=list)

    @property
    def outcome(self) -> Outcome:
        return min((outcome for _, outcome in self.exits), key=lambda outcome: outcome.value)

    @property
    def worst_exits(self) -> list[Exit]:
        return [way_out for way_out, outcome in self.exits if outcome is self.outcome]

    @property
    def lying_exits(self) -> list[Exit]:
        return [
            way_out for way_out, o in self.exits if o is not Outcome.REPORTED
        ] or self.worst_exits

    @property
    def is_err_result(self) -> bool:
        return self.fault is not None and self.fault.trouble is Trouble.ERR_RESULT

    @property
    def is_answered_in_handler(self) -> bool:
        """Whether the handler holds the `return` itself."""
        if not isinstance(self.node, Handler):
            return False
        inside = set(walk(self.node.body))
        return any(way_out.node in inside for way_out in self.worst_exits)

    @property
    def is_unchecked(self) -> bool:
        """Whether a failed reply gets by because nothing tests its status."""
        return self.fault is not None and not self.fault.is_tested

    @property
    def returns_none(self) -> bool:
        return any(o is Outcome.FALSY and e.value.literal is None for e, o in self.exits)


class Analysis:
    def __init__(
        self, fragment: Fragment, context: Context, fails_with_none: Callable[[Function], bool]
    ) -> None:
        self.fragment = fragment
        self.context = context
        self.function = context.function
        self._survey = Survey(context, fragment.node)
        self.results = self._survey.results
        # Helpers whose None on failure this function turns into empty, as `fetch() or []` does.
        self.collapsed: set[Function] = set()
        self.failures: list[Failure] = []
        if self._gives_data():
            found = [*self._exceptions(), *self._failed_replies(fails_with_none)]
            self.failures = [failure for failure in found if failure.exits]

    def caught(self, node: Handler | cst.With) -> list[tuple[cst.BaseExpression | None, Caught]]:
        """Return each exception type that a handler or `suppress` names, with its class."""
        if isinstance(node, cst.With) and self.context.gives_up_quietly(node):
            return [(None, Caught.OPERATIONAL)]
        if isinstance(node, cst.With):
            types = self.context.suppressed(node)
        elif node.type is None:
            return [(None, Caught.ANYTHING)]
        else:
            types = elements(node.type)
        return [(each, self.context.classify_exception(each)) for each in types]

    def value_returned_in(self, name: cst.Name | cst.Attribute) -> Value | None:
        """Return what a variable holds in the `return` that mentions it."""
        return self._survey.returned_variables.get(name)

    def _gives_data(self) -> bool:
        if self.function.is_generator:
            return not self.function.has_decorator(
                "contextmanager", "asynccontextmanager", "fixture"
            )
        return any(value.kind not in BLANK for _, value in self.results)

    def _exceptions(self) -> Iterator[Failure]:
        for guard in self._survey.guards:
            node = guard.node
            for catcher in [node] if isinstance(node, cst.With) else node.handlers:
                if evidence := self._evidence(catcher, guard):
                    exits = self._judged(self._catch(guard, catcher), evidence)
                    yield Failure(catcher, guard, exits=exits)
            if not isinstance(node, cst.With) and node.finalbody and guard.effect:
                caught = [kind for handler in node.handlers for _, kind in self.caught(handler)]
                if Caught.ANYTHING not in caught:
                    exits = self._judged(self._unwind(guard, node.finalbody), guard.effect)
                    yield Failure(node.finalbody, guard, exits=exits)

    def _unwind(self, guard: Guard, block: cst.Finally) -> list[Exit]:
        follower = Follower(self.context, guard.trail)
        follower.react(block, statements(block), losing(guard.state, [guard.node.body]))
        # Falling out of the block raises again. Only a jump out of it drops the failure.
        return follower.carry_on(None)

    def _catch(self, guard: Guard, catcher: Handler | cst.With) -> list[Exit]:
        node, follower = guard.node, Follower(self.context, guard.trail)
        if isinstance(node, cst.With) or isinstance(catcher, cst.With):
            return follower.carry_on(losing(guard.state, [node.body]))
        state = losing(guard.state, [node.body, *statements(node.orelse)])
        if catcher.name:
            state = state.setting({spell(catcher.name.name): ERROR})
        handled = follower.react(catcher, statements(catcher.body), state)
        return follower.carry_on(follower.finish_try(node, handled))

    def _evidence(self, node: Handler | cst.With, guard: Guard) -> Effect:
        """Weigh the exception's type with the guarded code: how surely is this an outage?"""
        caught = max((kind for _, kind in self.caught(node)), default=Caught.ANSWER)
        effect = max(guard.effect, Effect.LIKELY if guard.decodes_reply else Effect.NONE)
        if caught is Caught.OPERATIONAL:
            return Effect.CERTAIN
        if caught is Caught.ANYTHING:
            name = self.function.name
            is_in_memory = names_computation(name) or "extract" in words(name)
            expects_failure = self._raises_alarm(node) or not is_in_memory
            return effect if effect > Effect.UNKNOWN or expects_failure else Effect.NONE
        if caught is Caught.SPECIFIC:
            return Effect.POSSIBLE if effect >= Effect.POSSIBLE else Effect.NONE
        if caught is Caught.BAD_DATA or (caught is Caught.MISSING_KEY and self._raises_alarm(node)):
            # These types mostly come from the function's own handling of the data.
            return Effect.POSSIBLE if effect >= Effect.LIKELY else Effect.NONE
        return Effect.NONE

    @staticmethod
    def _raises_alarm(node: Handler | cst.With) -> bool:
        calls = [spell(n.func) for n in walk(node.body) if isinstance(n, cst.Call)]
        return any(name.endswith(_ALARMS) for name in calls)

    def _failed_replies(self, fails_with_none: Callable[[Function], bool]) -> list[Failure]:
        failures: dict[cst.CSTNode, Failure] = {}
        for reply, place in self._survey.origins.items():
            gives_none = reply.helper is not None and fails_with_none(reply.helper)
            in_loop = any(isinstance(frame.owner, cst.For) for frame in place.trail)
            explained: set[cst.Return | None] = set()
            for fault in possible_faults(reply, helper_returns_none=gives_none):
                follower = Follower(self.context, place.trail, fault)
                found = follower.carry_on(place.state, repeat=True)
                is_weak = fault.trouble is Trouble.WRONG_TYPE
                exits = self._judged(found, Effect.POSSIBLE if is_weak else Effect.CERTAIN)
                for way_out, outcome in exits:
                    blamed = way_out.state.blamed
                    if way_out.node in explained or not self._counts(
                        fault, way_out, outcome, in_loop=in_loop
                    ):
                        continue
                    if blamed is not None:
                        failure = failures.setdefault(blamed, Failure(blamed, fault=fault))
                        failure.exits.append((way_out, outcome))
                        explained.add(way_out.node)
                    elif reply.helper and fault.trouble is Trouble.NONE_FROM_HELPER:
                        self.collapsed.add(reply.helper)
        return list(failures.values())

    @staticmethod
    def _counts(fault: Fault, way_out: Exit, outcome: Outcome, *, in_loop: bool) -> bool:
        if fault.trouble is Trouble.NONE_FROM_HELPER:
            # Such a helper is meant to have its None passed along, or done without.
            is_item = outcome is Outcome.PARTIAL and in_loop
            is_answer = way_out.node is not None and (
                way_out.state.reacting or not way_out.state.blamed
            )
            return is_item or (is_answer and outcome in (Outcome.EMPTY, Outcome.ABSENCE))
        if fault.trouble is Trouble.WRONG_TYPE:
            # `x if isinstance(x, list) else []` is mostly there to satisfy a type checker.
            return isinstance(way_out.state.blamed, cst.If) and way_out.state.reacting
        if isinstance(way_out.state.blamed, cst.If | cst.IfExp | cst.Match):
            return True
        # With no test to go by, only a reply that is known not to raise can be called unchecked.
        return (
            fault.reply.channel is not Channel.OTHER or fault.trouble is Trouble.ERROR_FROM_HELPER
        )

    def _judged(self, exits: list[Exit], evidence: Effect) -> list[tuple[Exit, Outcome]]:
        """Some outcomes need surer evidence that the failure is an outage."""
        doubtful = _OFTEN_MEANT if evidence < Effect.LIKELY else ()
        judged = [(each, self._outcome(each)) for each in exits]
        return [(each, outcome) for each, outcome in judged if outcome and outcome not in doubtful]

    def _outcome(self, way_out: Exit) -> Outcome | None:
        value, state = way_out.value, way_out.state
        if value.kind is Kind.ERROR or REPORTED in state.variables or self._flags_failure(value):
            return Outcome.REPORTED if state.reacting else None
        if not (value.lost or state.reacting or state.skipped_result):
            return None
        if value.kind is Kind.ABSENCE:
            return Outcome.ABSENCE
        if value.kind is Kind.EMPTY or self._is_default_result(way_out):
            return Outcome.EMPTY
        if value.kind is Kind.FALSY:
            return Outcome.FALSY
        return Outcome.PARTIAL if value.lost else None

    def _flags_failure(self, value: Value) -> bool:
        """True of `[], False` where success returns `rows, True`."""
        if not isinstance(value.literal, tuple):
            return False
        return any(
            ours is False and theirs is True
            for _, success in self.results
            if isinstance(success.literal, tuple)
            for ours, theirs in zip(value.literal, success.literal, strict=False)
        )

    def _is_default_result(self, way_out: Exit) -> bool:
        """True of `Page(query=query)`: the function's result type, without what was fetched."""
        maker = way_out.value.maker
        is_result_type = maker in self._result_types or _RESULT_CLASS.search(maker)
        if not maker or not is_result_type or _NOT_A_RESULT.search(maker):
            return False
        if way_out.value.kind in (Kind.GIVEN, Kind.FALSY):
            return True
        # It may hold an earlier call's data, if success passes the same and the rows as well.
        passed = _passed_to(maker, way_out.node)
        is_subset = any(passed < _passed_to(maker, node) for node, _ in self.results)
        return way_out.state.reacting and bool(passed) and "?" not in passed and is_subset

    @cached_property
    def _result_types(self) -> set[str]:
        makers = {value.maker for _, value in self.results if value.is_data}
        return makers | set(re.findall(r"\w+", self.function.annotation))


def _passed_to(maker: str, node: cst.Return | None) -> set[str]:
    """Return the arguments of `return Maker(...)` or `return Maker.from_reply(...)`."""
    call = node.value if node else None
    if isinstance(call, cst.Call) and maker in spell(call.func).split("."):
        return {spell(argument.value) for argument in call.args}
    return set()
