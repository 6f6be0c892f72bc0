"""Reading JSON-like data."""

from collections.abc import Iterator
from typing import Any


def leaves(data: Any) -> Iterator[Any]:
    """Yield the values that are no list or dict, in order, and not the keys."""
    pending = [data]  # Not by recursion, since a tool chooses how deep its text is nested.
    while pending:
        item = pending.pop()
        if isinstance(item, dict | list):
            pending += reversed(item.values() if isinstance(item, dict) else item)
        else:
            yield item
