"""Each failure that a function can meet, and what the caller gets when it happens."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

import libcst as cst

from emptyhanded.lint.flow import catching
from emptyhanded.lint.flow.catching import Caught
from emptyhanded.lint.flow.context import Context
from emptyhanded.lint.flow.faults import Fault, Trouble, possible_faults
from emptyhanded.lint.flow.follow import REPORTED, Exit, Follower, losing
from emptyhanded.lint.flow.survey import Guard, Survey
from emptyhanded.lint.flow.values import BLANK, ERROR, Channel, Kind, Value
from emptyhanded.lint.index.effects import Effect
from emptyhanded.lint.index.summary import Function
from emptyhanded.lint.syntax import Fragment, Handler, elements, spell, statements, walk

_RESULT_CLASS = re.compile(r"(Results?|Response|Page|List|Output|Collection|Hits|Matches)$")
_NOT_A_RESULT = re.compile(r"Config|Settings|Options|Client|Default|State|Stat(us|s)$|^Http")
_ALARMS = ("error", "exception", "critical", "log_error")


class Outcome(Enum):
    """What the caller gets, the worst first."""

    ABSENCE = auto()
    EMPTY = auto()
    PARTIAL = auto()
    FALSY = auto()
    REPORTED = auto()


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
            if isinstance(node, cst.With):
                if self._is_operational(node, guard):
                    state = losing(guard.state, [node.body])
                    exits = Follower(self.context, guard.trail).carry_on(state)
                    yield Failure(node, guard, exits=self._judged(exits))
                continue
            for handler in node.handlers:
                if self._is_operational(handler, guard):
                    yield Failure(handler, guard, exits=self._judged(self._handle(guard, handler)))
            is_all_caught = any(
                Caught.ANYTHING in dict(self.caught(h)).values() for h in node.handlers
            )
            if node.finalbody and guard.effect and not is_all_caught:
                follower = Follower(self.context, guard.trail)
                state = losing(guard.state, [node.body])
                follower.react(node.finalbody, statements(node.finalbody), state)
                # Falling out of the block raises again. Only a jump out of it drops the failure.
                yield Failure(node.finalbody, guard, exits=self._judged(follower.carry_on(None)))

    def _handle(self, guard: Guard, handler: Handler) -> list[Exit]:
        node = guard.node
        assert not isinstance(node, cst.With)
        follower = Follower(self.context, guard.trail)
        state = losing(guard.state, [node.body, *statements(node.orelse)])
        if handler.name:
            state = state.setting({spell(handler.name.name): ERROR})
        handled = follower.react(handler, statements(handler.body), state)
        return follower.carry_on(follower.finish_try(node, handled))

    def _is_operational(self, node: Handler | cst.With, guard: Guard) -> bool:
        """Weigh the exception's type against how surely the guarded code does I/O."""
        caught = max((kind for _, kind in self.caught(node)), default=Caught.ANSWER)
        if caught is Caught.MISSING_KEY and self._raises_alarm(node):
            caught = Caught.BAD_DATA
        if caught is Caught.OPERATIONAL:
            return True
        if caught is Caught.ANYTHING:
            return guard.decodes_reply or guard.effect >= Effect.POSSIBLE
        return caught is Caught.BAD_DATA and (guard.decodes_reply or guard.effect >= Effect.LIKELY)

    @staticmethod
    def _raises_alarm(node: Handler | cst.With) -> bool:
        calls = [spell(n.func) for n in walk(node.body) if isinstance(n, cst.Call)]
        return any(name.endswith(_ALARMS) for name in calls)

    def _failed_replies(self, fails_with_none: Callable[[Function], bool]) -> list[Failure]:
        failures: dict[cst.CSTNode, Failure] = {}
        for reply, place in self._survey.origins.items():
            gives_none = reply.helper is not None and fails_with_none(reply.helper)
            explained: set[cst.Return | None] = set()
            for fault in possible_faults(reply, helper_returns_none=gives_none):
                follower = Follower(self.context, place.trail, fault)
                exits = self._judged(
                    follower.carry_on(replace(place.state, reacting=False), repeat=True)
                )
                for way_out, outcome in exits:
                    blamed = way_out.state.blamed
                    if way_out.node in explained or not self._counts(fault, way_out, outcome):
                        continue
                    if blamed is not None:
                        failure = failures.setdefault(blamed, Failure(blamed, fault=fault))
                        failure.exits.append((way_out, outcome))
                        explained.add(way_out.node)
                    elif reply.helper and fault.trouble is Trouble.NONE_FROM_HELPER:
                        self.collapsed.add(reply.helper)
        return list(failures.values())

    @staticmethod
    def _counts(fault: Fault, way_out: Exit, outcome: Outcome) -> bool:
        if fault.trouble is Trouble.NONE_FROM_HELPER:
            return outcome not in (Outcome.FALSY, Outcome.REPORTED)  # None is only passed along.
        if isinstance(way_out.state.blamed, cst.If | cst.IfExp | cst.Match):
            return True
        # With no test to go by, only a reply that is known not to raise can be called unchecked.
        return fault.reply.channel is not Channel.OTHER

    def _judged(self, exits: list[Exit]) -> list[tuple[Exit, Outcome]]:
        return [(each, outcome) for each in exits if (outcome := self._outcome(each))]

    def _outcome(self, way_out: Exit) -> Outcome | None:
        value, state = way_out.value, way_out.state
        if value.kind is Kind.ERROR or REPORTED in state.variables or self._flags_failure(value):
            return Outcome.REPORTED if state.reacting else None
        if not (value.lost or state.reacting or state.skipped_result):
            return None
        if value.kind is Kind.ABSENCE:
            return Outcome.ABSENCE
        if value.kind is Kind.EMPTY or self._is_default_result(value):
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

    def _is_default_result(self, value: Value) -> bool:
        """True of `Page(query=query)`: the function's result type, holding nothing fetched."""
        if not value.maker or value.kind not in (Kind.GIVEN, Kind.FALSY):
            return False
        is_result_type = value.maker in self._result_types or _RESULT_CLASS.search(value.maker)
        return bool(is_result_type) and not _NOT_A_RESULT.search(value.maker)

    @cached_property
    def _result_types(self) -> set[str]:
        makers = {value.maker for _, value in self.results}
        return makers | set(re.findall(r"\w+", self.function.annotation))
