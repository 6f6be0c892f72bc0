"""A loader with no result of its own, whose failure leaves `self.rows` empty for later readers."""

from collections.abc import Iterator

from emptyhanded.lint.analysis.context import Context
from emptyhanded.lint.analysis.failure_pass import Exit
from emptyhanded.lint.analysis.values import Kind


def left_empty(exits: list[Exit], context: Context) -> Iterator[Exit]:
    """Yield the exits as if they returned the attribute, unless another records the failure."""
    prefix = f"{context.function.receiver}."
    for way_out in exits:
        held = {k: v for k, v in way_out.state.variables.items() if k.startswith(prefix)}
        if any(value.kind is Kind.ERROR or value.literal is False for value in held.values()):
            continue
        for name in context.empty_attributes:
            if name in held and held[name].lost and held[name].kind is Kind.EMPTY:
                yield Exit(way_out.node, held[name], way_out.state)
                break
