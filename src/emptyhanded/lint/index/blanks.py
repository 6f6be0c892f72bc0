"""The screen's reading of values: could the flow analysis ever call this one empty?"""

import ast
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cached_property

from emptyhanded.lint.index.effects import Effect, Effects
from emptyhanded.lint.index.nodes import Nodes
from emptyhanded.lint.index.references import last_name, spell
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.summary import Function, Scope
from emptyhanded.lint.words import (
    BODY_READERS,
    COLLECTORS,
    PASS_THROUGH,
    SAME_EMPTINESS,
    SPLITTERS,
    mentions_absence,
    mentions_failure,
    names_error_class,
    names_holder,
    names_nothing,
    names_success,
    spells_empty,
    vocabulary,
)

# These may give back an argument, or the object that they are called on.
_KEEPERS = PASS_THROUGH | SAME_EMPTINESS | vocabulary("loads cast get pop getattr")
_RESHAPERS = COLLECTORS | vocabulary("format join")


class Blanks:
    """It ignores the order of statements: a variable may hold whatever it is given anywhere."""

    def __init__(
        self, function: Function, nodes: Nodes, resolver: Resolver, effects: Effects
    ) -> None:
        self._function = function
        self._nodes = nodes
        self._resolver = resolver
        self._effects = effects
        self._never_empty: set[tuple[str, bool]] = set()

    @cached_property
    def assigned(self) -> dict[str, list[ast.expr]]:
        """The values that each variable is given."""
        nodes = self._nodes
        pairs = [(target, node.value) for node in nodes[ast.Assign] for target in node.targets]
        pairs += [(node.target, node.value) for node in nodes.of(ast.AnnAssign, ast.NamedExpr)]
        pairs += [(node.optional_vars, node.context_expr) for node in nodes[ast.withitem]]
        found = defaultdict(list)
        for target, value in pairs:
            if isinstance(target, ast.Tuple | ast.List):
                parts = getattr(value, "elts", [value])
                pairs += [(each, part) for each in target.elts for part in parts]
            elif target and value:
                found[spell(target)].append(value)
        return found

    @cached_property
    def filled(self) -> set[str]:
        """The variables that get their value some other way: from a loop, or by being added to."""
        nodes = self._nodes
        loops = nodes.of(ast.For, ast.AsyncFor, ast.comprehension, ast.AugAssign)
        return {spell(name) for loop in loops for name in ast.walk(loop.target)}

    @cached_property
    def last_empty_return(self) -> int:
        returns = reversed(self._nodes[ast.Return])
        return next((each.end_lineno for each in returns if self.may_be_empty(each.value)), 0)

    def may_be_empty(self, node: ast.expr | None, solid: Container[str] = ()) -> bool:
        """The `solid` variables are known not to be, just here."""
        seen = set(self._never_empty)
        found = self._may_be_empty(node, seen, solid, is_whole=True)
        self._never_empty = self._never_empty if found else seen
        return found

    def _may_be_empty(
        self,
        node: ast.expr | None,
        seen: set[tuple[str, bool]],
        solid: Container[str],
        *,
        is_whole: bool,
    ) -> bool:
        """An object with only its defaults is empty too, but only as the whole result."""
        parts: list[ast.expr]
        match node:
            case ast.Name() | ast.Attribute():
                name = spell(node)
                if name in solid:
                    return False
                if last_name(name).isupper() and self._may_be_empty_constant(last_name(name)):
                    return True
                values = [] if (name, is_whole) in seen else self.assigned.get(name, [])
                seen.add((name, is_whole))
                if any(self._may_be_empty(each, seen, (), is_whole=is_whole) for each in values):
                    return True
                parts = [node.value] if type(node) is ast.Attribute else []
            case ast.Constant() | ast.JoinedStr():
                return _reads_empty(template(node))
            case ast.Call():
                name = self._name_of(node)
                if self._makes_empty(node, name):
                    return True
                is_keeper = name in _KEEPERS
                parts = [node.func.value] if type(node.func) is ast.Attribute else []
                if is_keeper or name in _RESHAPERS or not self._hides_arguments(node):
                    if is_whole and _may_be_default(node, name):
                        return True
                    parts += [*node.args, *(each.value for each in node.keywords)]
                is_whole = is_whole and is_keeper
            case ast.List(elts=parts) | ast.Set(elts=parts) | ast.Tuple(elts=parts):
                if all(type(part) is ast.Starred for part in parts):
                    return True
            case ast.Dict(keys=keys, values=parts):
                if any(map(self._is_error, (getattr(key, "value", "") for key in keys), parts)):
                    return False
                # A record of Nones counts too.
                if not parts or (not any(map(_is_never_falsy, parts)) and self.may_be_none(parts)):
                    return True
                is_whole = False
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                parts = [clause.iter for clause in node.generators]
            case ast.BoolOp(values=parts):
                pass
            case ast.IfExp():
                parts = [node.body, node.orelse]
            case ast.BinOp():
                parts = [node.left]
            case ast.Await() | ast.NamedExpr() | ast.Subscript() | ast.Starred():
                parts = [node.value]
            case _:
                return False
        return any(self._may_be_empty(part, seen, solid, is_whole=is_whole) for part in parts)

    def _may_be_empty_constant(self, name: str) -> bool:
        scope: Scope | None = self._function
        while scope is not None:
            value = scope.constants.get(name, True)
            if not value or type(value) is dict or (type(value) is str and _reads_empty(value)):
                return True
            scope = scope.parent
        return mentions_absence(name.replace("_", " "))

    def _is_error(self, label: object, node: ast.expr) -> bool:
        """True only where the rules are sure to read it as saying that something failed."""
        if type(node) is ast.Constant and node.value is False:
            return isinstance(label, str) and names_success(label)
        if type(node) is ast.Name and node.id not in self._function.parameters:
            values = self.assigned.get(node.id, ()) if node.id not in self.filled else ()
            return bool(values) and all(map(_tells_of_failure, values))
        return _tells_of_failure(node)

    def _hides_arguments(self, call: ast.Call) -> bool:
        """Whether it tells of a failure or reaches outside, and so is never taken for empty."""
        labelled = [(None, each) for each in call.args] + [(k.arg, k.value) for k in call.keywords]
        if any(self._is_error(label, value) for label, value in labelled):
            return True
        has_keywords = any(each.arg for each in call.keywords)
        effect = self._effects.of_call(
            self._function, spell(call.func), awaited=False, has_keywords=has_keywords
        )
        return effect > Effect.UNKNOWN

    def may_be_none(self, nodes: Iterable[ast.expr | None]) -> bool:
        """Whether the rules may see a literal None in any of these."""
        values = list(nodes)
        seen: set[str] = set()
        for value in values:
            match value:
                case None | ast.Constant(value=None) | ast.Subscript():
                    return True
                case ast.Name() | ast.Attribute() if (name := spell(value)) not in seen:
                    if last_name(name).isupper():
                        return True
                    seen.add(name)
                    values += self.assigned.get(name, ())
                case ast.Call():
                    name = self._name_of(value)
                    helpers = self._resolver.functions(self._function, spell(value.func))
                    if helpers or name in _KEEPERS:
                        return True
                case ast.BoolOp() | ast.IfExp() | ast.Await() | ast.NamedExpr():
                    values += [n for n in ast.iter_child_nodes(value) if isinstance(n, ast.expr)]
        return False

    def is_opaque(self, call: ast.Call) -> bool:
        """Whether the rules take it for neither a collection nor a wrapper around one."""
        name = self._name_of(call)
        is_known = name in _KEEPERS or name in _RESHAPERS or name in BODY_READERS
        return not (is_known or name.lstrip("_")[:1].isupper() or self._makes_empty(call, name))

    def _name_of(self, call: ast.Call) -> str:
        reference = spell(call.func)
        imported = self._resolver.external_names(self._function, reference)
        return last_name(imported[0] if len(imported) == 1 else reference)

    def _makes_empty(self, call: ast.Call, name: str) -> bool:
        """Whether it may, even though none of its arguments is empty."""
        if name in COLLECTORS:
            return not call.args
        helpers = self._resolver.functions(self._function, spell(call.func))
        return (
            name in SPLITTERS
            or (names_holder(name) and not (call.args or call.keywords))
            or name in ("none", "defaultdict")
            or names_nothing(name)
            or any(helper.returns_blank for helper in helpers)
        )


def _may_be_default(call: ast.Call, name: str) -> bool:
    if not name.lstrip("_")[:1].isupper() or names_error_class(name):
        return False
    parts = (*call.args, *(each.value for each in call.keywords))
    return not any(_is_never_falsy(p) and getattr(p, "value", None) is not True for p in parts)


def is_own_text(node: ast.expr) -> bool:
    """True of text that is more than an echo of the function's arguments."""
    if type(node) is ast.JoinedStr:
        return mentions_failure(template(node))
    return type(node) is ast.Constant and type(node.value) is str and bool(node.value)


def _tells_of_failure(node: ast.expr) -> bool:
    if type(node) is not ast.JoinedStr and type(node) is not ast.Constant:
        return False
    return (
        mentions_failure(text := template(node)) and not _reads_empty(text) and text.isprintable()
    )


def _is_never_falsy(node: ast.expr) -> bool:
    return is_own_text(node) or (type(node) is ast.Constant and bool(node.value))


def template(node: ast.Constant | ast.JoinedStr) -> str:
    """Return a literal's text, with `{}` for each placeholder."""
    if isinstance(node, ast.Constant):
        return node.value.decode("latin-1") if type(node.value) is bytes else str(node.value)
    return "".join(template(p) if type(p) is ast.Constant else "{}" for p in node.values)


def _reads_empty(text: str) -> bool:
    """The rules read a string as it is written, which may be with escapes."""
    return spells_empty(text) or any(map(mentions_absence, {text, repr(text)[1:-1]}))
