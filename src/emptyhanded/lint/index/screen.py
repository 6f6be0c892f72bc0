"""Which functions are worth parsing with libcst. It may pass too many, but never too few."""

import ast
from collections.abc import Mapping

from emptyhanded.lint.index.blanks import Blanks
from emptyhanded.lint.index.effects import Effects
from emptyhanded.lint.index.handlers import Handlers
from emptyhanded.lint.index.nodes import Nodes
from emptyhanded.lint.index.replies import quiet_calls, reply_tests
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.shapes import ends
from emptyhanded.lint.index.summary import Function, Risk, Use


def mark(bodies: Mapping[Function, Nodes], resolver: Resolver) -> None:
    """Set each function's `risk`."""
    effects = Effects(resolver)
    readings = {
        function: Blanks(function, nodes, resolver)
        for function, nodes in bodies.items()
        if function.is_generator or any(node.value for node in nodes[ast.Return])
    }
    for function, blanks in readings.items():
        nodes = bodies[function]
        risk = Handlers(function, nodes, blanks, resolver, effects).risk()
        if risk < Risk.EMPTY:
            lines = quiet_calls(function, resolver) + reply_tests(function, nodes, blanks, effects)
            risk = max([risk, *map(blanks.risk_from, lines)])
        function.risk = risk
        if risk and not function.is_generator:
            function.may_fail_with_none = not ends(nodes.body) or blanks.may_return_none()

    suspects = {f for f in readings if f.may_fail_with_none or f.returns_error_dict}
    for function, blanks in readings.items() if suspects else ():
        lines = [
            call.line
            for call in (function.calls if function.risk < Risk.EMPTY else ())
            if call.use is not Use.HANDED
            and not suspects.isdisjoint(resolver.functions(function, call.reference))
        ]
        function.risk = max([function.risk, *map(blanks.risk_from, lines)])
