"""One tool under one fault: one row."""

import inspect
import itertools
import re
from collections.abc import AsyncIterator, Iterator
from typing import Any

from emptyhanded.faults.probe.rows import Row, Verdict
from emptyhanded.faults.tools.loop import Loop
from emptyhanded.faults.tools.tool import Reply, Tool, python_layers
from emptyhanded.faults.tracing.blame import Location, find_drops
from emptyhanded.faults.tracing.tracer import Trace, tracing
from emptyhanded.faults.verdicts import prose
from emptyhanded.faults.verdicts.values import ValueJudge
from emptyhanded.intercept.hooks import blind_spots
from emptyhanded.intercept.injection import armed
from emptyhanded.intercept.scope import Scope
from emptyhanded.runtime.outcome import MAX_ITERATED, AmbiguousEmptyError
from emptyhanded.runtime.render import render, to_plain
from emptyhanded.runtime.results import BaseResult
from emptyhanded.runtime.scrub import excerpt

_CALLS_SHOWN = 20
# From these, `False` means "that did not work", where from a lookup it means "there is none".
_REPORTS_SUCCESS = re.compile(
    r"(?:^|_)(?:send|post|create|add|update|delete|remove|save|write|upload|set|ping|connect"
    r"|health|healthy|alive|reachable|up|connection|login)(?:_|$)"
)


def run_trial(tool: Tool, arguments: dict[str, Any], scope: Scope, loop: Loop) -> Row:
    """Call the tool inside `scope`, which must be new."""
    trace = Trace(scope)
    with armed(scope), tracing(trace):
        reply = _call(tool, arguments, loop)
    calls = dict.fromkeys(f"{call} ({call.outcome})" for call in scope.ledger.calls)
    row = Row(
        tool=tool.name,
        fault=scope.faults[0].kind,
        verdict="not_reached",
        model_text=excerpt(reply.text),
        arguments=_scrubbed(arguments),
        calls=[excerpt(call) for call in calls][:_CALLS_SHOWN],
    )
    if scope.own_hits:
        with armed(Scope([], block=True)):  # Looking at a lazy value can run a query.
            _judge(row, tool, reply, ValueJudge(arguments, trace.messages), trace)
    else:
        row.verdict, row.reason = _why_not_fired(scope, reply)
    return row


def _call(tool: Tool, arguments: dict[str, Any], loop: Loop) -> Reply:
    try:
        value = tool.call(arguments)
        while inspect.isawaitable(value):
            value = loop.wait(_awaited(value))
        if isinstance(value, AsyncIterator):
            value = loop.wait(_drained(value))
        elif isinstance(value, Iterator):
            value = list(itertools.islice(value, MAX_ITERATED))
    except Exception as error:
        # Strict mode objects to an empty value, so the failure beneath it was swallowed.
        failed = not isinstance(error, AmbiguousEmptyError)
        return Reply(None, f"{type(error).__name__}: {error}".removesuffix(": "), failed)
    if isinstance(value, Reply):
        return value
    if isinstance(value, BaseResult):
        return Reply(value, value.to_model())
    return Reply(value, value if isinstance(value, str) else render(value))


async def _awaited(pending: Any) -> Any:
    return await pending


async def _drained(items: AsyncIterator[Any]) -> list[Any]:
    drained = []
    async for item in items:
        drained.append(item)
        if len(drained) == MAX_ITERATED:
            break
    return drained


def _judge(row: Row, tool: Tool, reply: Reply, judge: ValueJudge, trace: Trace) -> None:
    is_false = reply.text.lower() == "false"
    says_no = is_false and (tool.side_effects or _REPORTS_SUCCESS.search(tool.name))
    row.verdict = "surfaced" if reply.failed or says_no else judge.verdict(reply.value)
    if row.verdict == "swallowed":
        drops = find_drops(trace, judge)
        row.location, row.other_drops = drops[0] if drops else _definition(tool), drops[1:]
    elif row.verdict == "masked" and (unseen := blind_spots()):
        row.reason = f"its data may have come through {', '.join(unseen)}, which has no seam"
    elif row.verdict == "surfaced" and prose.says_not_found(reply.text):
        row.reason = "it reports an error, but one that says the data does not exist"


def _definition(tool: Tool) -> Location | None:
    """The tool itself, for when there is no trace."""
    functions = python_layers(tool.function)
    if not functions:
        return None
    code = functions[-1].__code__
    return Location(
        filename=code.co_filename, row=code.co_firstlineno, function=code.co_name, traced=False
    )


def _why_not_fired(scope: Scope, reply: Reply) -> tuple[Verdict, str]:
    if scope.ledger.hits:
        return "unverified", (
            f"only a thread or task from outside the call did I/O ({scope.ledger}), "
            "so the fault may have nothing to do with this tool"
        )
    if scope.ledger.calls:
        return "not_reached", excerpt(f"the fault fitted none of its I/O: {scope.ledger}")
    if unseen := blind_spots():
        return "unverified", f"no I/O was seen, but {', '.join(unseen)} is loaded and has no seam"
    if reply.failed or ValueJudge({}).verdict(reply.value) == "surfaced":
        return (
            "not_reached",
            f"it failed before any I/O: {excerpt(' '.join(reply.text.split()), 200)}",
        )
    return "not_reached", "no I/O on a covered channel"


def _scrubbed(arguments: dict[str, Any]) -> dict[str, Any]:
    def clean(name: str, value: Any) -> Any:
        # With its name, which is how a secret is known.
        labelled = f"{name}={render(value)}"
        scrubbed = excerpt(labelled)
        return to_plain(value) if scrubbed == labelled else scrubbed.removeprefix(f"{name}=")

    return {name: clean(name, value) for name, value in arguments.items()}
