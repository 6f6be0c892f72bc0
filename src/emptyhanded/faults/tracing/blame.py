"""Find the line that dropped a failure, from the trace of the call."""

import ast
import functools
import inspect
import linecache
import re
import traceback
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from emptyhanded.faults.tracing.tracer import Return, Segment, Trace, is_traced
from emptyhanded.faults.verdicts.values import ValueJudge
from emptyhanded.intercept.fault import MADE_UP_BODIES

_STATUS_TEST = re.compile(
    r"\b(status(_?code)?|ok|(is_)?(success|errors?)|return_?code|exit_code)\b|Exception|\.code\b",
    re.IGNORECASE,
)
_NOT_FOUND = re.compile("404")
_HTTP_STATUS = re.compile(r"status_code|\b[2-5]\d\d\b")
_STATUS_ATTRIBUTES = ("status_code", "status", "returncode")


@dataclass
class Location:
    filename: str
    row: int
    function: str
    traced: bool = True  # If not, this is only where the tool is defined.
    # Other lines that a linter could fairly blame for the same drop.
    nearby_rows: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class _Drop:
    location: Location
    decided: bool  # It caught the failure or tested for it, and did not merely pass a value on.
    answered: bool  # It gave an answer, where best-effort work such as an audit log just ends.
    failures: int


def find_drops(trace: Trace, judge: ValueJudge) -> list[Location]:
    """The likeliest line first, then the others that turned a failure into nothing."""
    witnesses = [returned for returned in trace.returns if _saw_failure(returned)]
    drops = [_describe(each, trace) for each in witnesses if _is_nothing(each.value, judge)]
    if not drops:  # A library caught it, and asked a callback of the user's what to return.
        last = [each for each in trace.returns[-1:] if each.value is not None]
        drops = [_describe(each, trace) for each in last if _is_nothing(each.value, judge)]
    # The sort is stable, so among equals the innermost function, which returned first, leads.
    drops.sort(key=lambda drop: (not drop.decided, not drop.answered, -drop.failures))
    chosen = drops[:1] + [drop for drop in drops[1:] if drop.answered]
    unique = {(drop.location.filename, drop.location.row): drop.location for drop in chosen}
    return list(unique.values())


def find_handler(trace: Trace, judge: ValueJudge) -> Location | None:
    """The line that dealt with the failure, for an answer that is not itself empty."""
    for error in trace.errors:
        frames = [each for each in traceback.walk_tb(error.__traceback__) if is_traced(each[0])]
        if frames and judge.blames_absence(str(error)):
            frame, row = frames[-1]
            return Location(frame.f_code.co_filename, row, _name_of(frame.f_code))
    drops = (_describe(each, trace) for each in trace.returns if _saw_failure(each))
    return next((drop.location for drop in drops if drop.decided), None)


def _name_of(code: CodeType) -> str:
    return getattr(code, "co_qualname", code.co_name)


def _saw_failure(returned: Return) -> bool:
    if returned.arguments is None:
        return True
    # It began later, but was handed the response, as a parser is. A `False` there is a test.
    is_answer = returned.value is not None and not isinstance(returned.value, int | str)
    return (is_answer or bool(returned.segments[0].raised_at)) and any(
        map(_is_response, returned.arguments)
    )


def _is_response(value: Any) -> bool:
    if type(value).__module__ == "builtins" or isinstance(value, type):
        return False
    return any(inspect.getattr_static(value, name, None) is not None for name in _STATUS_ATTRIBUTES)


def _is_nothing(value: Any, judge: ValueJudge) -> bool:
    is_raw = _is_response(value) and type(value).__name__.endswith(("Response", "Process"))
    return not is_raw and judge.verdict(value) == "swallowed"


def _describe(returned: Return, trace: Trace) -> _Drop:
    code, last_row = returned.code, returned.segments[-1].rows[-1]
    nodes = _nodes(code)
    kinds = {fault.kind for fault in trace.scope.faults}
    was_200 = bool(kinds) and kinds.issubset(MADE_UP_BODIES)
    beside_the_point = _HTTP_STATUS if was_200 else _NOT_FOUND
    # The latest failure first: a handler that went on to try something else dropped nothing.
    for segment in reversed(returned.segments):
        caught = _catching_row(nodes, segment, code.co_filename) if segment.raised_at else None
        decided = caught or _testing_row(nodes, segment.rows, beside_the_point)
        if row := decided or _defaulting_row(nodes, segment.rows):
            break
    location = Location(
        filename=code.co_filename,
        row=row or _guarding_row(nodes, last_row),
        function=_name_of(code),
        nearby_rows=[] if caught else _rows_taken(nodes, segment.rows),
    )
    explicit = any(isinstance(node, ast.Return) and _spans(node, last_row) for node in nodes)
    return _Drop(location, bool(decided), returned.value is not None or explicit, returned.failures)


def _catching_row(nodes: list[ast.AST], segment: Segment, filename: str) -> int | None:
    handlers = [node for node in nodes if isinstance(node, ast.ExceptHandler)]
    raised = {node.lineno for node in nodes if isinstance(node, ast.Raise)} & set(segment.rows)
    for row in dict.fromkeys(segment.rows):
        for handler in handlers:
            passed_on = any(_spans(handler, line) for line in raised)
            if _spans(handler.body[0], row) and not passed_on:
                return handler.lineno
    around = [node for node in nodes if _spans(node, segment.raised_at or 0)]
    for node in reversed(around):
        if isinstance(node, ast.With | ast.AsyncWith) and "suppress" in ast.unparse(node.items[0]):
            return node.lineno
        if isinstance(node, ast.Try) and any(_spans(s, segment.rows[-1]) for s in node.finalbody):
            return _finally_row(filename, node.finalbody[0].lineno)
    return None


def _finally_row(filename: str, body_row: int) -> int:
    # The tree does not record where the keyword is.
    lines = linecache.getlines(filename)[:body_row]
    return max(row for row, line in enumerate(lines, 1) if line.lstrip().startswith("finally"))


def _testing_row(nodes: list[ast.AST], rows: list[int], ignored: re.Pattern[str]) -> int | None:
    """The last test of a status to run. Earlier ones, such as for a 404, did not apply."""
    ran = set(rows)
    tests = [
        node.lineno
        for node in nodes
        if isinstance(node, ast.If | ast.IfExp | ast.Match)
        and (test := node.subject if isinstance(node, ast.Match) else node.test).lineno in ran
        and _STATUS_TEST.search(ast.unparse(test))
        and not ignored.search(ast.unparse(test))
    ]
    return max(tests, default=None)


def _defaulting_row(nodes: list[ast.AST], rows: list[int]) -> int | None:
    """The first `.get(key, default)` to run: it reads an error's body as if it were data."""
    lookups = {
        node.func.end_lineno
        for node in nodes
        if isinstance(node, ast.Call)
        and isinstance(node.func, ast.Attribute)
        and node.func.attr == "get"
        and len(node.args) == 2
        and not isinstance(node.args[1], ast.Name)
    }
    return next((row for row in rows if row in lookups), None)


def _rows_taken(nodes: list[ast.AST], rows: list[int]) -> list[int]:
    """The lines that ran, less the tests whose branch did not."""
    ran = set(rows)
    branches = (node for node in nodes if isinstance(node, ast.If | ast.ExceptHandler))
    idle = {node.lineno for node in branches if not any(_spans(node.body[0], row) for row in ran)}
    return sorted(ran - idle)


def _guarding_row(nodes: list[ast.AST], returning_row: int) -> int:
    """The `if` that leads straight to the `return`, or else the `return`."""
    guards = (
        node.lineno
        for node in nodes
        if isinstance(node, ast.If)
        and isinstance(node.body[-1], ast.Return)
        and _spans(node.body[-1], returning_row)
    )
    return next(guards, returning_row)


def _spans(node: ast.AST, row: int) -> bool:
    return getattr(node, "lineno", row + 1) <= row <= (getattr(node, "end_lineno", None) or 0)


def _nodes(code: CodeType) -> list[ast.AST]:
    """The syntax nodes that begin within the function."""
    linecache.checkcache(code.co_filename)
    last = max(row or 0 for _, _, row in code.co_lines())
    nodes = _parsed("".join(linecache.getlines(code.co_filename)))
    return [node for row, node in nodes if code.co_firstlineno <= row <= last]


@functools.lru_cache(maxsize=32)
def _parsed(source: str) -> list[tuple[int, ast.AST]]:
    """Statements and expressions with their lines, the outer ones first."""
    try:
        nodes: Any = ast.walk(ast.parse(source))
        return [(node.lineno, node) for node in nodes if hasattr(node, "lineno")]
    except (SyntaxError, ValueError):
        return []  # The file has changed since it was imported.
