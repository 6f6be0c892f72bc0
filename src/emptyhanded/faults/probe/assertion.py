"""The probe as one line of a test."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

from emptyhanded._usage import did_you_mean
from emptyhanded.faults.probe.arguments import make_arguments
from emptyhanded.faults.probe.examination import Examination
from emptyhanded.faults.probe.rows import Plan, Row
from emptyhanded.faults.probe.trial import info_of, observe
from emptyhanded.faults.recording.messages import Instructions
from emptyhanded.faults.tools.discovery import find_tools
from emptyhanded.faults.tools.loop import Loop
from emptyhanded.faults.tools.tool import Tool
from emptyhanded.intercept.fault import Fault, Kind
from emptyhanded.intercept.hooks import installed
from emptyhanded.intercept.injection import as_fault


def assert_no_swallow(
    tool: object,
    arguments: Mapping[str, Any] | None = None,
    *,
    faults: Iterable[Fault | Kind] | None = None,
    name: str | None = None,
    context: object = None,
    block: bool = True,
    allow: Iterable[str] = (),
) -> None:
    """Fail unless every fault fires beneath the tool, and none comes back as "nothing found".

    Args:
        tool: A function or a framework's tool; or an MCP server, agent or list that holds one.
        arguments: What to call it with. Whatever else it requires is made from its schema.
        faults: Each is tried in a call of its own. By default, every kind that fits its I/O.
        name: Which tool, where `tool` holds several.
        context: Pydantic AI's `deps`, or the OpenAI Agents SDK's `context`.
        block: Fail the I/O that the fault is not aimed at. If false, that I/O really happens.
        allow: Hosts that are neither faulted nor blocked.
    """
    __tracebackhide__ = True
    chosen = None if faults is None else _as_faults(faults)
    allow = [allow] if isinstance(allow, str) else list(allow)
    with installed(), closing(Loop()) as loop:
        found = _one(find_tools(tool, loop, context).tools, name)
        if unknown := _unknown_arguments(found, arguments or {}):
            hint = did_you_mean(unknown[0], found.schema["properties"])
            raise ValueError(f"`{found.name}` takes no argument `{unknown[0]}`.{hint}")
        values = {**make_arguments(found.schema), **(arguments or {})}
        instructions = Instructions(block=block, allow=allow)
        aims: list[Fault | None] = [*chosen] if chosen else [None]
        rows: list[tuple[object, Row]] = [
            (fault or row.fault, row)
            for fault in aims
            for row in _examine(found, values, fault, instructions, loop)
        ]
    if problems := _problems(rows):
        raise AssertionError("\n".join(problems))


def _examine(
    tool: Tool, arguments: dict[str, Any], aimed: Fault | None, base: Instructions, loop: Loop
) -> list[Row]:
    """Try the tool as the probe would: under this fault, or else under each that fits."""
    plan = Plan(target=tool.name)
    if aimed:
        plan.faults, plan.nth, plan.once = [aimed.kind], aimed.nth, aimed.once
    steps = Examination(info_of(tool), plan, [arguments], "timeout").steps()
    try:
        trial = next(steps).trial
        while True:
            faults = [replace(aimed or Fault("timeout"), kind=trial.fault)] if trial.fault else []
            instructions = replace(base, faults=faults, spared=trial.spared, words=trial.words)
            trial = steps.send(observe(tool, arguments, instructions, loop)).trial
    except StopIteration as done:
        rows: list[Row] = done.value
        return rows


def _as_faults(faults: Iterable[Fault | Kind]) -> list[Fault]:
    several: Any = [faults] if isinstance(faults, str | Fault) else faults
    if not (chosen := [as_fault(fault) for fault in several]):
        raise ValueError("`faults` is empty, so nothing would be tested.")
    return chosen


def _one(tools: dict[str, Tool], name: str | None) -> Tool:
    if name is None and len(tools) == 1:
        return next(iter(tools.values()))
    if name in tools:
        return tools[name]
    if not tools:
        raise ValueError("that is not a tool, and holds none.")
    if name is None:
        raise ValueError(f"choose one tool with `name=`: {', '.join(tools)}.")
    raise ValueError(f"there is no tool `{name}`.{did_you_mean(name, tools)}")


def _unknown_arguments(tool: Tool, arguments: Mapping[str, Any]) -> list[str]:
    if tool.schema.get("additionalProperties") or "properties" not in tool.schema:
        return []
    return [name for name in arguments if name not in tool.schema["properties"]]


def _problems(rows: list[tuple[object, Row]]) -> list[str]:
    unfired = []
    swallows: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for fault, row in rows:
        if row.verdict == "swallowed":
            where = ""
            if place := row.location:
                where = (
                    f" {'at' if place.traced else 'somewhere under'} {place.filename}:{place.row}"
                )
            swallows[row.tool, f"{where}; the model would read {row.model_text!r}"].append(
                str(fault)
            )
        elif not row.fired:
            fired = any(call.endswith("(faulted)") for call in row.calls)
            outcome = "proved nothing about" if fired else "never fired beneath"
            unfired.append(f"the fault {fault} {outcome} {row.tool}: {row.reason}")
    return [
        *(
            f"{tool} swallowed {', '.join(faults)}{rest}"
            for (tool, rest), faults in swallows.items()
        ),
        *unfired,
    ]
