"""Each failure that a function can meet, and what the caller gets when it happens."""

import libcst as cst

from emptyhanded.lint.analysis.caught import CaughtFailures
from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.fates import flows
from emptyhanded.lint.analysis.fragment import Fragment
from emptyhanded.lint.analysis.normal_pass import NormalPass
from emptyhanded.lint.analysis.outage_pass import OutagePass
from emptyhanded.lint.analysis.outcomes import ExitClassifier, Failure, Outcome
from emptyhanded.lint.analysis.returned import ReturnedFailures
from emptyhanded.lint.analysis.statements import Frame
from emptyhanded.lint.analysis.values import Depth, Value
from emptyhanded.lint.index.model import Gives
from emptyhanded.lint.source.cst import Handler, dotted_name, statements, walk


class Analysis:
    def __init__(self, fragment: Fragment, context: Context) -> None:
        self.fragment = fragment
        self.context = context
        self.function = context.function
        self._normal = NormalPass(context, fragment.node)
        self.results = self._normal.results
        self._classifier = ExitClassifier(self.function, self.results)
        self.failures = self._find_failures()
        self._find_total_losses()
        self.flows = flows(context, fragment.node, self._normal.origins, self._classifier)

    @property
    def gives(self) -> set[Gives]:
        """What a caller may get in place of an exception, and has to test for."""
        found: set[Gives] = {"none"} if any(f.returns_none for f in self.failures) else set()
        replies = (v.reply for _, v in self.results if v.reply and v.depth is Depth.WHOLE)
        passes_error = any(r.gives_error and not r.fields and not r.passed_on for r in replies)
        if passes_error or any(failure.returns_error_record for failure in self.failures):
            found.add("error")
        return found

    def value_returned_in(self, name: cst.Name | cst.Attribute) -> Value | None:
        """Return what a variable holds in the `return` that mentions it."""
        for node, state in self._normal.returning.items() if type(name) is cst.Name else ():
            if name in walk(node):
                return state.variables.get(dotted_name(name))
        return None

    def _find_failures(self) -> list[Failure]:
        caught = CaughtFailures(self.context, self._normal, self._classifier)
        returned = ReturnedFailures(self.context, self._normal, self._classifier)
        if self.function.is_loader:
            found = list(caught.of_attributes())
        elif self._classifier.gives_data:
            found = [*caught.of_result(), *returned.of_replies(), *returned.of_guards()]
        else:
            return []
        by_node: dict[cst.CSTNode, Failure] = {}
        for failure in found:
            if failure.exits:
                by_node.setdefault(failure.node, failure)
        return list(by_node.values())

    def _find_total_losses(self) -> None:
        """Mark each failure that drops one item, but in an outage leaves the result empty."""
        if not any(failure.outcome is Outcome.PARTIAL for failure in self.failures):
            return
        catchers: dict[cst.CSTNode, Handler | cst.With] = {
            failure.guard.node: failure.node
            for failure in reversed(self.failures)
            if failure.guard and failure.guard.is_remote(self.context)
            if isinstance(failure.node, Handler | cst.With)
        }
        node = self.fragment.node
        for failure in self.failures:
            if failure.outcome is Outcome.PARTIAL and not (failure.fault and failure.fault.blank):
                walker = OutagePass(self.context, {} if failure.fault else catchers, failure.fault)
                walker.trail.append(Frame(node, statements(node.body), 0))
                exits = walker.carry_on(self._normal.start, repeat=True)
                failure.can_be_empty = any(
                    self._classifier.outcome(each) in (Outcome.EMPTY, Outcome.ABSENCE)
                    and failure.node in (each.state.blamed, *walker.reached)
                    for each in exits
                )
