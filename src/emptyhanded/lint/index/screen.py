"""Which functions are worth parsing with libcst. It may pass too many, but never too few."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from emptyhanded.lint.index.aftermath import Lapse, may_end_empty
from emptyhanded.lint.index.blanks import Blanks
from emptyhanded.lint.index.effects import Effects
from emptyhanded.lint.index.handlers import Handlers
from emptyhanded.lint.index.nodes import Nodes
from emptyhanded.lint.index.prose import returns_prose
from emptyhanded.lint.index.quiet import quiet_calls
from emptyhanded.lint.index.references import called_name, spell
from emptyhanded.lint.index.replies import reply_tests
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.shapes import ends
from emptyhanded.lint.index.summary import Alias, Function, Module, Risk

_MOST_WALKS = 100  # In one function: each may take as long as the function is.


def mark(bodies: Mapping[Function, Nodes], resolver: Resolver) -> None:
    """Set each function's `risk`, and what it may return."""
    effects = Effects(resolver)
    readings = {
        function: Blanks(function, nodes, resolver, effects)
        for function, nodes in bodies.items()
        if function.is_generator or any(node.value for node in nodes[ast.Return])
    }
    for function, blanks in readings.items():
        nodes = bodies[function]
        lapses = chain(
            Handlers(function, nodes, blanks, resolver, effects).lapses(),
            quiet_calls(function, nodes, resolver),
            reply_tests(function, nodes, blanks, effects),
        )
        _raise_risk(function, nodes, blanks, lapses)
        if function.risk and not function.is_generator:
            values = (node.value for node in nodes[ast.Return])
            function.may_fail_with_none = not ends(nodes.body) or blanks.may_be_none(values)
        function.returns_prose = function.annotation == "str" and returns_prose(nodes, blanks)

    suspects = {f for f in readings if f.may_fail_with_none or f.returns_error_dict}
    names = {f.name for f in suspects} | _aliases(next(iter(suspects)).module) if suspects else ()
    for function, blanks in readings.items() if suspects else ():
        nodes = bodies[function]
        calls = (call for call in nodes[ast.Call] if called_name(call) in names)
        _raise_risk(function, nodes, blanks, _calls_to(suspects, function, calls, resolver))


def _raise_risk(function: Function, nodes: Nodes, blanks: Blanks, lapses: Iterator[Lapse]) -> None:
    for count, lapse in enumerate(lapses if function.risk < Risk.EMPTY else ()):
        is_followed_by_empty = function.is_generator or blanks.last_empty_return >= lapse.line
        if is_followed_by_empty and (
            count > _MOST_WALKS or may_end_empty(function, nodes, blanks, lapse)
        ):
            function.risk = Risk.EMPTY
            return
        if not lapse.is_doubtful:
            function.risk = Risk.OPT_IN


def _aliases(module: Module) -> set[str]:
    """Return the names, other than its own, by which a function may be called. One is none."""
    bindings = (each for scope in module.scopes for each in scope.bindings.items())
    return {"", *(name for name, binding in bindings if type(binding) is Alias)}


def _calls_to(
    suspects: set[Function], function: Function, calls: Iterable[ast.Call], resolver: Resolver
) -> Iterator[Lapse]:
    for call in calls:
        helpers = resolver.functions(function, spell(call.func))
        if not suspects.isdisjoint(helpers):
            needs_test = not any(helper.returns_error_dict for helper in helpers)
            yield Lapse(call.lineno, needs_test=needs_test)
