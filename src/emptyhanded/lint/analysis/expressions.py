"""The `Value` of an expression."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import libcst as cst

from emptyhanded.knowledge.fields import flat_name
from emptyhanded.lint.analysis import calls, conditions, helpers
from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.replies import ReplyFailure, is_failure_phrase
from emptyhanded.lint.analysis.values import (
    BLANK,
    COLLECTIONS,
    EMPTY,
    NO_LITERAL,
    NONE,
    UNKNOWN,
    Channel,
    Depth,
    Kind,
    Reply,
    Value,
    added,
    constant,
    derived,
    either,
    labelled,
    record,
    text,
)
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.names import is_status_field
from emptyhanded.lint.source.cst import children, dotted_name, placeholders, text_of, walk

_KEYWORD_CONSTANTS = {"None": NONE, "True": constant(True), "False": constant(False)}
_BODY_FIELDS = ("text", "content", "body")


@dataclass
class Evaluator:
    """Evaluates the expressions of one statement, and notes what happened on the way."""

    context: Context
    variables: Mapping[str, Value]
    fault: ReplyFailure | None = None
    reacting: bool = False  # The statement runs only because of a failure.
    made: list[Reply] = field(default_factory=list)
    assigned: dict[str, Value] = field(default_factory=dict)
    raised: bool = False
    decoded_reply: bool = False
    decoded_argument: bool = False
    fell_back: bool = False  # As in `cached() or fetch()`.
    met_blank: bool = False  # The helper that is assumed to fail has been called.
    called_unknown: bool = False
    dropped_at: cst.CSTNode | None = None  # Where the fault turned into a default.

    def value(self, node: cst.CSTNode | None) -> Value:
        found = _READERS.get(type(node), Evaluator._other)(self, node)
        if self.fault is None:
            if node and found.is_result:
                self.context.result_nodes.add(node)
            return found
        read = self.fault.read(found)
        if read.lost and not found.lost and read.literal in ("", None):
            self.drop(node)
        return read

    def drop(self, node: cst.CSTNode | None) -> None:
        self.dropped_at = self.dropped_at or node

    def _await(self, node: cst.Await) -> Value:
        if type(node.expression) is cst.Call:
            return calls.evaluate(self, node.expression, awaited=True)
        return self.value(node.expression)

    def _number(self, node: cst.Integer | cst.Float) -> Value:
        if len(node.value) >= 20:
            return constant(1)
        return constant(int(node.value, 0) if type(node) is cst.Integer else float(node.value))

    def _template(self, node: cst.FormattedString | cst.ConcatenatedString) -> Value:
        holes = [self.value(hole) for hole in placeholders(node)]
        return self.formatted(text(text_of(node) or "{}"), holes)

    def _unary(self, node: cst.UnaryOperation) -> Value:
        inner = self.value(node.expression)
        if type(node.operator) is not cst.Not:
            return derived([UNKNOWN, inner])
        return conditions.verdict(None if inner.truth is None else not inner.truth, inner)

    def _walrus(self, node: cst.NamedExpr) -> Value:
        self.assigned[dotted_name(node.target)] = found = self.value(node.value)
        return found

    def _lambda(self, node: cst.Lambda) -> Value:
        found = self.value(node.body)
        return found if found.lost else derived([found])

    def _other(self, node: cst.CSTNode) -> Value:
        return derived([self.value(child) for child in children(node)])

    def _variable(self, node: cst.Name | cst.Attribute) -> Value:
        reference = dotted_name(node)
        if reference in _KEYWORD_CONSTANTS:
            return _KEYWORD_CONSTANTS[reference]
        known = self.assigned.get(reference) or self.variables.get(reference)
        if known is not None:
            return known
        literal = self.context.constant(reference)
        if literal is not NO_LITERAL:
            return constant(literal)
        if isinstance(node, cst.Name):
            return _by_name(node.value, UNKNOWN)
        name = last_name(reference)
        owner = self.value(node.value)
        if self.fault and self.fault.leaves_unset(owner, flat_name(name)):
            self.drop(node)
            return NONE._replace(lost=True)
        found = _by_name(name, self.field(owner, name))
        is_swallowing = reference in self.context.failing_calls
        return helpers.unless_swallowed(self, node, (), found) if is_swallowing else found

    def field(self, owner: Value, name: str) -> Value:
        """Return `owner.name` or `owner["name"]`."""
        if owner.kind is Kind.EMPTY:
            is_rows = owner.lost and not (owner.truth and is_status_field(name))
            return owner._replace(truth=False, literal=NO_LITERAL) if is_rows else UNKNOWN
        found = derived([owner])
        if owner.reply is None:
            return found
        name = flat_name(name)
        owner.reply.fields.add(name)
        if name in _BODY_FIELDS and owner.reply.channel is Channel.HTTP and not owner.field:
            return owner
        depth = Depth.FIELD if owner.depth is Depth.WHOLE else found.depth
        return found._replace(depth=depth, field=name)

    def contains(self, searched: Value, phrase: object) -> bool | None:
        """Evaluate a search of a reply's text, as in `"rate limit" in reply.text`."""
        if searched.reply is None or not isinstance(phrase, str):
            return None
        searched.reply.is_searched_for_failure |= is_failure_phrase(phrase)
        return self.fault.says(searched, phrase) if self.fault else None

    def _subscript(self, node: cst.Subscript) -> Value:
        owner = self.value(node.value)
        index = node.slice[0].slice
        if not isinstance(index, cst.Index):
            is_sized = owner.kind in (*BLANK, Kind.COLLECTION)
            return owner if is_sized else derived([owner])
        if isinstance(index.value, cst.SimpleString):
            key = flat_name(index.value.raw_value)
            self.raised |= self.fault is not None and self.fault.lacks(owner, key)
            return self.field(owner, index.value.raw_value)
        self.value(index.value)
        is_first = isinstance(index.value, cst.Integer)
        return derived([owner])._replace(lost=False) if is_first else item_of(owner)

    def _sequence(self, node: cst.List | cst.Set | cst.Tuple) -> Value:
        parts = [self.value(element.value) for element in node.elements]
        literals = tuple(part.literal for part in parts)
        is_spread = any(isinstance(e, cst.StarredElement) for e in node.elements)
        if isinstance(node, cst.Tuple) and parts and not is_spread:
            names = [dotted_name(element.value) for element in node.elements]
            if isinstance(node.elements[-1].value, cst.Integer):
                names[-1] = "status"  # As in Flask's `body, 503`.
            found = record([labelled(*pair) for pair in zip(names, parts, strict=True)])
            return found._replace(literal=literals)
        if parts and all(part.kind is Kind.GIVEN for part in parts) and not is_spread:
            return Value(Kind.GIVEN, truth=True)  # It only echoes arguments.
        found = EMPTY
        for element, part in zip(node.elements, parts, strict=True):
            found = added(found, part, spread=isinstance(element, cst.StarredElement))
        if len(parts) == 1 and parts[0].kind in (Kind.ABSENCE, Kind.EMPTY):
            return parts[0]._replace(truth=not is_spread)
        return (
            found._replace(literal=literals, truth=True, is_written_out=True)
            if parts and not is_spread
            else found
        )

    def _dict(self, node: cst.Dict) -> Value:
        parts = []
        for element in node.elements:
            key = text_of(element.key) if isinstance(element, cst.DictElement) else None
            parts.append(labelled(key or "", self.value(element.value)))
        found = record(parts) if parts else EMPTY
        # A record of Nones is an empty result. One that holds False may be reporting something.
        is_blank = (
            found.kind is Kind.FALSY
            and any(part.literal is None for part in parts)
            and all(part.literal is not False for part in parts)
        )
        return found._replace(kind=Kind.EMPTY) if is_blank else found

    def _comprehension(
        self, node: cst.ListComp | cst.SetComp | cst.GeneratorExp | cst.DictComp
    ) -> Value:
        outer, self.assigned = self.assigned, dict(self.assigned)
        clause: cst.CompFor | None = node.for_in
        found, lost = None, False
        while clause is not None and found is None:
            source = self.value(clause.iter)
            lost = lost or source.lost
            self.assigned.update(dict.fromkeys(target_names(clause.target), item_of(source)))
            if source.kind is Kind.EMPTY:
                found = EMPTY._replace(lost=source.lost)
            elif any(_rules_out_all(self.value(each.test)) for each in clause.ifs):
                found = EMPTY._replace(lost=True)
            elif any(self.branch(each.test) is False for each in clause.ifs):
                self.drop(node)
                is_total = self.fault is not None and self.fault.is_total
                found = (EMPTY if is_total else Value(Kind.COLLECTION))._replace(lost=True)
            clause = clause.inner_for_in
        if found is None:
            item = self.value(node.value if isinstance(node, cst.DictComp) else node.elt)
            lost = lost or (item.lost and item.literal is False)  # As in `key in found`.
            found = added(EMPTY._replace(lost=lost), item, spread=False)
        self.assigned = outer
        return found

    def branch(self, test: cst.BaseExpression) -> bool | None:
        """Return the way that `test` goes because of the fault, if that differs from normal."""
        failing = self.value(test)
        if self.fault is None:
            return None
        normal = self._normally(test)
        if failing.truth != normal:
            return not normal if failing.truth is None else failing.truth
        # A verdict that was stored earlier, as in `ok = status == 200`, reads the same both times.
        bare = test.expression if isinstance(test, cst.UnaryOperation) else test
        is_stored = isinstance(bare, cst.Name) and isinstance(self.value(bare).literal, bool)
        if failing.lost or (is_stored and failing.follows_failure):
            return failing.truth
        return None

    def is_only_for_failure(self, test: cst.BaseExpression, outcome: bool) -> bool:
        """Whether no healthy reply makes the test go this way, nor a 404 that it names."""
        if self.fault and any(type(n) is cst.Integer and n.value == "404" for n in walk(test)):
            absent = replace(self, fault=replace(self.fault, status=404), made=[])
            if absent.value(test).truth is outcome:
                return False
        return self._normally(test) is (not outcome)

    def _normally(self, test: cst.BaseExpression) -> bool | None:
        """Return the way that `test` goes when the reply has not failed."""
        healthy = self.fault and replace(self.fault, failing=False)
        return replace(self, fault=healthy, made=[]).value(test).truth

    def option(self, node: cst.BaseExpression) -> tuple[Value, bool]:
        """Evaluate one of two alternatives. If it holds the failed call, it is the one that ran."""
        before, self.met_blank = self.met_blank, False
        value, is_failed = self.value(node), self.met_blank
        self.met_blank |= before
        return value, is_failed

    def _choice(self, node: cst.IfExp) -> Value:
        test, forced = self.value(node.test), self.branch(node.test)
        taken = test.truth if forced is None else forced
        if taken is None:
            options = []
            for option in (node.body, node.orelse):
                value, is_failed = self.option(option)
                if is_failed:
                    return value
                options.append(value)
            found = either(*options)
            return found._replace(lost=True) if test.lost and options[0].lost else found
        found = self.value(node.body if taken else node.orelse)
        if found.kind in BLANK and (forced is not None or test.follows_failure):
            if not test.lost:
                self.drop(node)
            return found._replace(lost=True)
        return found

    def _arithmetic(self, node: cst.BinaryOperation) -> Value:
        left, right = self.value(node.left), self.value(node.right)
        if isinstance(node.operator, cst.FloorDivide) and right.literal == 100:
            literal = left.literal // 100 if isinstance(left.literal, int) else NO_LITERAL
            return derived([left])._replace(literal=literal)
        if isinstance(node.operator, cst.Add | cst.BitOr) and left.kind in COLLECTIONS:
            return added(left, right, spread=True)
        return self.formatted(left, [right])

    @staticmethod
    def formatted(template: Value, parts: list[Value]) -> Value:
        found = derived([template, *parts])
        if found.kind is not Kind.ERROR and any(p.lost and p.kind is Kind.EMPTY for p in parts):
            return record([template, *parts])  # As in f"{len(rows)} orders".
        if found.kind is not Kind.ERROR and template.kind in (Kind.ABSENCE, Kind.EMPTY):
            return template._replace(literal=NO_LITERAL)
        return found._replace(truth=template.truth or None)


_READERS: dict[type, Callable[[Evaluator, Any], Value]] = {
    type(None): lambda evaluator, node: NONE,
    cst.Name: Evaluator._variable,
    cst.Attribute: Evaluator._variable,
    cst.Call: lambda evaluator, node: calls.evaluate(evaluator, node, awaited=False),
    cst.Await: Evaluator._await,
    cst.SimpleString: lambda evaluator, node: constant(node.raw_value),
    cst.Integer: Evaluator._number,
    cst.Float: Evaluator._number,
    cst.FormattedString: Evaluator._template,
    cst.ConcatenatedString: Evaluator._template,
    cst.Subscript: Evaluator._subscript,
    cst.List: Evaluator._sequence,
    cst.Set: Evaluator._sequence,
    cst.Tuple: Evaluator._sequence,
    cst.Dict: Evaluator._dict,
    cst.ListComp: Evaluator._comprehension,
    cst.SetComp: Evaluator._comprehension,
    cst.GeneratorExp: Evaluator._comprehension,
    cst.DictComp: Evaluator._comprehension,
    cst.Comparison: conditions.compare,
    cst.BooleanOperation: conditions.combine,
    cst.UnaryOperation: Evaluator._unary,
    cst.IfExp: Evaluator._choice,
    cst.BinaryOperation: Evaluator._arithmetic,
    cst.NamedExpr: Evaluator._walrus,
    cst.Lambda: Evaluator._lambda,
}


def _by_name(name: str, value: Value) -> Value:
    """`Status.FAILED` and an imported `NO_RESULTS` say what they hold."""
    said = text(name.replace("_", " ")) if name.isupper() else UNKNOWN
    return said if said.kind in (Kind.ERROR, Kind.ABSENCE) else value


def _rules_out_all(test: Value) -> bool:
    """True of the filter `if key in found`, when the failure left `found` empty."""
    return test.lost and test.truth is False


def item_of(collection: Value) -> Value:
    return derived([collection])._replace(depth=Depth.ITEM, lost=False)


def target_names(target: cst.BaseExpression) -> list[str]:
    if isinstance(target, cst.Tuple | cst.List):
        return [name for element in target.elements for name in target_names(element.value)]
    return [dotted_name(target)]
