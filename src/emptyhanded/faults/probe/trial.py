"""Call a tool that is in this process."""

import inspect
import itertools
from collections.abc import AsyncIterator, Iterator
from typing import Any

from emptyhanded.faults.probe.session import Observation, ToolInfo
from emptyhanded.faults.recording.messages import Instructions
from emptyhanded.faults.recording.recorder import Recorder
from emptyhanded.faults.recording.sites import Progress
from emptyhanded.faults.tools.loop import Loop
from emptyhanded.faults.tools.tool import Tool, python_layers
from emptyhanded.faults.tracing.blame import Location
from emptyhanded.faults.verdicts.replies import Reply, judge_reply
from emptyhanded.faults.verdicts.values import ValueJudge
from emptyhanded.intercept.fault import Kind
from emptyhanded.intercept.injection import armed
from emptyhanded.intercept.scope import Scope
from emptyhanded.runtime.outcome import MAX_ITERATED, AmbiguousEmptyError
from emptyhanded.runtime.render import render
from emptyhanded.runtime.results import BaseResult


def info_of(tool: Tool) -> ToolInfo:
    return ToolInfo(
        name=tool.name,
        parameters=tool.schema,
        side_effects=tool.side_effects,
        hidden=tool.hidden,
        description=inspect.getdoc(tool.function) or "" if tool.function else "",
        unusable=tool.unusable,
        definition=_definition(tool),
    )


def observe(
    tool: Tool,
    arguments: dict[str, Any],
    instructions: Instructions,
    loop: Loop,
    progress: Progress | None = None,
) -> Observation:
    fitting: set[Kind] = set()

    def note(**news: Any) -> None:
        fitting.update(news.get("fits", ()))
        if progress:
            progress(**news)

    recorder = Recorder(instructions, arguments, note)
    with recorder.running():
        reply = _call(tool, arguments, loop)
    record = recorder.record()
    with armed(Scope([], block=True)):  # Looking at a lazy value can run a query.
        answer = judge_reply(reply, ValueJudge(arguments, record.messages))
    return Observation(answer=answer, record=record, fits=fitting)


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


def _definition(tool: Tool) -> Location | None:
    """The tool itself, for when there is no trace."""
    functions = python_layers(tool.function)
    if not functions:
        return None
    code = functions[-1].__code__
    return Location(
        filename=code.co_filename, row=code.co_firstlineno, function=code.co_name, traced=False
    )
