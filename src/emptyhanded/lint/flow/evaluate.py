"""The `Value` of an expression."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import libcst as cst

from emptyhanded.lint.flow import calls, conditions
from emptyhanded.lint.flow.context import Context
from emptyhanded.lint.flow.faults import Fault
from emptyhanded.lint.flow.values import (
    BLANK,
    COLLECTIONS,
    EMPTY,
    NO_LITERAL,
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
from emptyhanded.lint.syntax import children, spell, text_of, walk
from emptyhanded.lint.words import field_name

_KEYWORD_CONSTANTS = {"None": None, "True": True, "False": False}
_BODY_FIELDS = ("text", "content", "body")


@dataclass
class Evaluator:
    """Evaluates the expressions of one statement, and notes what happened on the way."""

    context: Context
    variables: Mapping[str, Value]
    fault: Fault | None = None
    made: list[Reply] = field(default_factory=list)
    assigned: dict[str, Value] = field(default_factory=dict)
    raised: bool = False
    decoded_reply: bool = False
    called_unknown: bool = False
    dropped_at: cst.CSTNode | None = None  # Where the fault turned into a default.

    def value(self, node: cst.CSTNode | None) -> Value:
        found = self._value(node)
        if self.fault is None:
            if node and found.is_result:
                self.context.result_nodes.add(node)
            return found
        read = self.fault.read(found)
        if read.lost and not found.lost and read.literal == "":
            self.drop(node)
        return read

    def drop(self, node: cst.CSTNode | None) -> None:
        self.dropped_at = self.dropped_at or node

    def _value(self, node: cst.CSTNode | None) -> Value:
        match node:
            case None:
                return constant(None)
            case cst.Name(value=name) if name in _KEYWORD_CONSTANTS:
                return constant(_KEYWORD_CONSTANTS[name])
            case cst.Name() | cst.Attribute():
                return self._variable(node)
            case cst.Call():
                return calls.evaluate(self, node, awaited=False)
            case cst.Await(expression=cst.Call() as call):
                return calls.evaluate(self, call, awaited=True)
            case cst.Await():
                return self.value(node.expression)
            case cst.SimpleString():
                return constant(node.raw_value)
            case cst.Integer() | cst.Float():
                return constant(node.evaluated_value if len(node.value) < 20 else 1)
            case cst.FormattedString() | cst.ConcatenatedString():
                holes = [
                    n.expression for n in walk(node) if type(n) is cst.FormattedStringExpression
                ]
                return self.formatted(text(text_of(node) or "{}"), [self.value(h) for h in holes])
            case cst.Subscript():
                return self._subscript(node)
            case cst.List() | cst.Set() | cst.Tuple():
                return self._sequence(node)
            case cst.Dict():
                return self._dict(node)
            case cst.ListComp() | cst.SetComp() | cst.GeneratorExp() | cst.DictComp():
                return self._comprehension(node)
            case cst.Comparison():
                return conditions.compare(self, node)
            case cst.BooleanOperation():
                return conditions.combine(self, node)
            case cst.UnaryOperation(operator=cst.Not()):
                inner = self.value(node.expression)
                return conditions.verdict(None if inner.truth is None else not inner.truth, inner)
            case cst.IfExp():
                return self._choice(node)
            case cst.BinaryOperation():
                return self._arithmetic(node)
            case cst.NamedExpr():
                self.assigned[spell(node.target)] = found = self.value(node.value)
                return found
            case cst.Lambda():
                return derived([self.value(node.body)])
        return derived(self.value(child) for child in children(node))

    def _variable(self, node: cst.Name | cst.Attribute) -> Value:
        reference = spell(node)
        known = self.assigned.get(reference) or self.variables.get(reference)
        if known is not None:
            return known
        literal = self.context.constant(reference)
        if literal is not NO_LITERAL:
            return constant(literal)
        if isinstance(node, cst.Attribute):
            return _by_name(node.attr.value, self.field(self.value(node.value), node.attr.value))
        return _by_name(node.value, UNKNOWN)

    def field(self, owner: Value, name: str) -> Value:
        """Return `owner.name` or `owner["name"]`."""
        if owner.kind is Kind.EMPTY:
            return replace(owner, truth=False) if owner.lost else UNKNOWN
        found = derived([owner])
        if owner.reply is None:
            return found
        name = field_name(name)
        owner.reply.fields.add(name)
        if name in _BODY_FIELDS and owner.reply.channel is Channel.HTTP and not owner.field:
            return owner
        depth = Depth.FIELD if owner.depth is Depth.WHOLE else found.depth
        return replace(found, depth=depth, field=name)

    def _subscript(self, node: cst.Subscript) -> Value:
        owner = self.value(node.value)
        index = node.slice[0].slice
        if not isinstance(index, cst.Index):
            is_sized = owner.kind in (*BLANK, Kind.COLLECTION)
            return owner if is_sized else derived([owner])
        if isinstance(index.value, cst.SimpleString):
            return self.field(owner, index.value.raw_value)
        self.value(index.value)
        is_first = isinstance(index.value, cst.Integer)
        return replace(derived([owner]), lost=False) if is_first else item_of(owner)

    def _sequence(self, node: cst.List | cst.Set | cst.Tuple) -> Value:
        parts = [self.value(element.value) for element in node.elements]
        literals = tuple(part.literal for part in parts)
        is_spread = any(isinstance(e, cst.StarredElement) for e in node.elements)
        if isinstance(node, cst.Tuple) and parts and not is_spread:
            names = [spell(element.value) for element in node.elements]
            if isinstance(node.elements[-1].value, cst.Integer):
                names[-1] = "status"  # As in Flask's `body, 503`.
            found = record([labelled(*pair) for pair in zip(names, parts, strict=True)])
            return replace(found, literal=literals)
        found = EMPTY
        for element, part in zip(node.elements, parts, strict=True):
            found = added(found, part, spread=isinstance(element, cst.StarredElement))
        if len(parts) == 1 and parts[0].kind in (Kind.ABSENCE, Kind.EMPTY):
            return replace(parts[0], truth=not is_spread)
        return (
            replace(found, literal=literals, truth=True, is_written_out=True)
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
        return replace(found, kind=Kind.EMPTY) if is_blank else found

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
                found = replace(EMPTY, lost=source.lost)
            elif any(self.branch(each.test) is False for each in clause.ifs):
                self.drop(node)
                found = Value(Kind.COLLECTION, lost=True)
            clause = clause.inner_for_in
        if found is None:
            item = self.value(node.value if isinstance(node, cst.DictComp) else node.elt)
            found = added(replace(EMPTY, lost=lost), item, spread=False)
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

    def _choice(self, node: cst.IfExp) -> Value:
        test, forced = self.value(node.test), self.branch(node.test)
        taken = test.truth if forced is None else forced
        if taken is None:
            return either(self.value(node.body), self.value(node.orelse))
        found = self.value(node.body if taken else node.orelse)
        if found.kind in BLANK and (forced is not None or test.follows_failure):
            if not test.lost:
                self.drop(node)
            return replace(found, lost=True)
        return found

    def _arithmetic(self, node: cst.BinaryOperation) -> Value:
        left, right = self.value(node.left), self.value(node.right)
        if isinstance(node.operator, cst.FloorDivide) and right.literal == 100:
            literal = left.literal // 100 if isinstance(left.literal, int) else NO_LITERAL
            return replace(derived([left]), literal=literal)
        if isinstance(node.operator, cst.Add | cst.BitOr) and left.kind in COLLECTIONS:
            return added(left, right, spread=True)
        return self.formatted(left, [right])

    @staticmethod
    def formatted(template: Value, parts: list[Value]) -> Value:
        found = derived([template, *parts])
        if found.kind is not Kind.ERROR and template.kind in (Kind.ABSENCE, Kind.EMPTY):
            return replace(template, literal=NO_LITERAL)
        return replace(found, truth=template.truth or None)


def _by_name(name: str, value: Value) -> Value:
    """`Status.FAILED` and an imported `NO_RESULTS` say what they hold."""
    said = text(name.replace("_", " ")) if name.isupper() else UNKNOWN
    return said if said.kind in (Kind.ERROR, Kind.ABSENCE) else value


def item_of(collection: Value) -> Value:
    return replace(derived([collection]), depth=Depth.ITEM, lost=False)


def target_names(target: cst.BaseExpression) -> list[str]:
    if isinstance(target, cst.Tuple | cst.List):
        return [name for element in target.elements for name in target_names(element.value)]
    return [spell(target)]
