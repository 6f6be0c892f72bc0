"""Find the lines of the user's code behind a failure, without keeping its frames alive."""

import ast
import functools
import linecache
import sys
import traceback
from typing import NamedTuple

from emptyhanded.knowledge.libraries import UNTRACED, is_incidental

_MAX_FRAMES = 30
# A handler for only these cannot have caught a failure of I/O.
_UNRELATED = frozenset(
    {"AttributeError", "ImportError", "IndexError", "StopIteration", "TypeError"}
)


class Line(NamedTuple):
    filename: str
    row: int
    function: str

    def __str__(self) -> str:
        return f"{self.filename}:{self.row} in {self.function}"


Stack = list[Line]


class _Guard(NamedTuple):
    """The rows from which an exception goes no further than the handler at `row`."""

    rows: range
    row: int


def callers() -> Stack | None:
    """The user's lines from here up to the tool, or None if this I/O is only incidental."""
    stack = []
    for frame, row in traceback.walk_stack(sys._getframe()):
        module = str(frame.f_globals.get("__name__"))
        if module == "emptyhanded.runtime.wrappers":
            break
        if is_incidental(module):
            return None
        if module.partition(".")[0] not in UNTRACED:
            stack.append(Line(frame.f_code.co_filename, row, frame.f_code.co_name))
    return stack[:_MAX_FRAMES]


def nearest_handler(stack: Stack) -> Line | None:
    """The innermost `except` or `suppress` around these lines that does not raise again."""
    for line in stack:
        around = [guard for guard in _guards(line.filename) if line.row in guard.rows]
        if around:
            return line._replace(row=min(around, key=lambda guard: len(guard.rows)).row)
    return None


@functools.lru_cache(maxsize=64)
def _guards(filename: str) -> list[_Guard]:
    try:
        tree = ast.parse("".join(linecache.getlines(filename)))
    except (SyntaxError, ValueError, RecursionError):  # The file has changed since it was loaded.
        return []
    guards = []
    for node in ast.walk(tree):
        if isinstance(node, ast.With) and "suppress(" in ast.unparse(node.items[0]):
            guards.append(_Guard(_rows(node.body), node.lineno))
        # The last handler is the widest. Those before it often serve a true absence.
        elif dropping := [each for each in getattr(node, "handlers", ()) if _drops(each)]:
            guards.append(_Guard(_rows(vars(node)["body"]), dropping[-1].lineno))
    return guards


def _rows(body: list[ast.stmt]) -> range:
    return range(body[0].lineno, (body[-1].end_lineno or 0) + 1)


def _drops(handler: ast.ExceptHandler) -> bool:
    caught = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    is_unrelated = all(isinstance(each, ast.Name) and each.id in _UNRELATED for each in caught)
    return not is_unrelated and not isinstance(handler.body[-1], ast.Raise)
