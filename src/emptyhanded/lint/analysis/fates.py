"""What a function makes of the blank value that a helper gives it in place of an exception."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import libcst as cst

from emptyhanded.knowledge.exceptions import is_absence
from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.expressions import Evaluator
from emptyhanded.lint.analysis.failure_pass import Exit, FailurePass, losing
from emptyhanded.lint.analysis.helpers import blank_for
from emptyhanded.lint.analysis.normal_pass import Point
from emptyhanded.lint.analysis.outcomes import ExitClassifier, Outcome, gives_of
from emptyhanded.lint.analysis.replies import FailureMode, ReplyFailure
from emptyhanded.lint.analysis.statements import State
from emptyhanded.lint.analysis.values import UNKNOWN, Kind, Reply, Value
from emptyhanded.lint.facts import Flow
from emptyhanded.lint.index.effects import Effect, Effects
from emptyhanded.lint.index.model import Fate, Gives
from emptyhanded.lint.names import names_write
from emptyhanded.lint.source.cst import Loop, Statement, dotted_name, walk


def flows(
    context: Context,
    node: cst.FunctionDef,
    origins: Mapping[Reply, Point],
    classifier: ExitClassifier,
) -> list[Flow]:
    """Follow each failing helper's value from each of its calls."""
    found: dict[tuple[str, Gives], set[Fate]] = defaultdict(set)
    for reply, place in origins.items():
        for (reference, gives), blank in reply.blanks.items():
            if gives != "error":
                found[reference, gives].update(_fates(context, reply, blank, place, classifier))
    for reference, gives in context.told.failing_calls:
        if gives != "error" and (reference, gives) not in found:
            found[reference, gives] = {_unseen(context, node, reference, gives)}
    return sorted(Flow(*key, fate) for key, fates in found.items() for fate in fates)


def _unseen(context: Context, node: cst.FunctionDef, reference: str, gives: Gives) -> Fate:
    """With no call to start from, as under a decorator, the value is taken to pass through."""
    if gives not in ("default", "unparsed"):
        return gives
    calls = [d.decorator for d in node.decorators if dotted_name(d.decorator) == reference]
    evaluator = Evaluator(context, {})
    arguments = [evaluator.value(a.value) for call in calls for a in getattr(call, "args", ())]
    does_io = Effects(context.resolver).of_function(context.function) >= Effect.POSSIBLE
    return "empty" if blank_for(gives, arguments, does_io).lost else "fallback"


def _fates(
    context: Context, reply: Reply, blank: Value, place: Point, classifier: ExitClassifier
) -> Iterator[Fate]:
    if not blank.lost:
        yield "fallback"
        return
    fault = ReplyFailure(reply, FailureMode.BLANK_FROM_HELPER, blank=blank)
    walker = _FatePass(context, place.trail, fault)
    exits = walker.carry_on(place.state, repeat=True)
    if walker.raised_absence:
        yield "absence"
    # Every way on raises, or the value is only a detail of an error that is being built.
    if all(e.value.kind is Kind.ERROR and e.node in place.trail[-1].block for e in exits):
        yield "handled"
        return
    for way_out in exits:
        fate = _fate(way_out, blank, classifier)
        # The second attempt replaces the value, or fills in what it lacks.
        yield "fallback" if walker.fell_back and fate in ("unused", "partial") else fate


def _fate(way_out: Exit, blank: Value, classifier: ExitClassifier) -> Fate:
    outcome, value = classifier.outcome(way_out), way_out.value
    if classifier.function.name == "__init__":
        kept = (v for name, v in way_out.state.variables.items() if name.startswith("self."))
        return "partial" if any(each.lost and each.may_be_empty for each in kept) else "unused"
    if value.kind is Kind.ERROR or outcome is Outcome.REPORTED:
        return "handled" if way_out.state.reacting or way_out.state.blamed else "unused"
    if outcome is not None and (outcome is not Outcome.FALSY or classifier.gives_data):
        return gives_of(way_out, outcome)
    # Text that answers only `if not rows:` says that there are none, in whatever language.
    is_text = isinstance(value.literal, str) and value.kind is Kind.CONSTANT
    return "absence" if is_text and way_out.state.reacting and blank.may_be_empty else "unused"


class _FatePass(FailurePass):
    fell_back = False
    raised_absence = False
    _missed_key = False  # As in `if key in found: continue`, before a fetch of that key.

    def evaluated(self, evaluator: Evaluator, state: State) -> State:
        assert self.fault is not None
        tries = (_is_lookup(reply) for reply in evaluator.made if reply is not self.fault.reply)
        is_instead = state.reacting or self._missed_key
        self.fell_back |= evaluator.fell_back or (is_instead and any(tries))
        return super().evaluated(evaluator, state)

    def returned(self, node: cst.Return | None, value: Value, state: State) -> None:
        """Note `if rows: return rows`, followed by a return of other data."""
        self.fell_back |= state.skipped_result and value.is_data and not value.lost
        super().returned(node, value, state)

    def stored(self, name: str, value: Value, state: State) -> Value:
        """Note `if not rows: rows = other()`."""
        is_replaced = state.reacting and state.variables.get(name, UNKNOWN).lost
        self.fell_back |= is_replaced and value.kind in (Kind.UNKNOWN, Kind.GIVEN)
        return super().stored(name, value, state)

    def if_(self, node: cst.If, state: State) -> State | None:
        """What is built under a test of a short value is short as well."""
        test = Evaluator(self.context, state.variables, self.fault).value(node.test)
        self._missed_key |= test.lost and _tests_membership(node.test)
        if test.lost and test.truth is None:
            state = losing(state, [node])._replace(skipped_result=state.skipped_result)
        return super().if_(node, state)

    def statement(self, node: Statement, state: State) -> State | None:
        if type(node) is cst.Raise and state.reacting:
            raised = Evaluator(self.context, state.variables).value(node.exc)
            self.raised_absence |= raised.kind is Kind.ABSENCE or is_absence(dotted_name(node.exc))
        return super().statement(node, state)

    def entering(self, node: Loop, header: Value, state: State) -> State | None:
        """What the helper left empty is still so in the loop's first turn."""
        inside = super().entering(node, header, state)
        blanks = {k: v for k, v in state.variables.items() if v.lost and v.kind is Kind.EMPTY}
        return inside and inside.setting(blanks)


def _is_lookup(reply: Reply) -> bool:
    return reply.effect >= Effect.POSSIBLE and not names_write(reply.name)


def _tests_membership(test: cst.BaseExpression) -> bool:
    is_comparison = isinstance(test, cst.Comparison) and not isinstance(test.left, cst.BaseString)
    return is_comparison and any(type(node) in (cst.In, cst.NotIn) for node in walk(test))
