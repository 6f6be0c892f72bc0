"""Keeping the garbage collector away from syntax trees."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_off(*, keeps_much: bool = False) -> Iterator[None]:
    """A tree is very many small objects that are soon freed, and each collection would scan them.

    With `keeps_much`, what is still alive at the end is spared the next collection too.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if keeps_much:
            gc.freeze()
        if was_enabled:
            gc.enable()
