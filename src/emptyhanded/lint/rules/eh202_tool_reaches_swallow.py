from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from emptyhanded.lint.catalogue import Rule
from emptyhanded.lint.findings import Finding, Rewrite, Step
from emptyhanded.lint.index.model import Function
from emptyhanded.lint.project.call_graph import Edge
from emptyhanded.lint.project.link import Project
from emptyhanded.lint.project.reach import Reach
from emptyhanded.lint.source.text import Position, Span

RULE = Rule(
    code="EH202",
    name="tool-reaches-swallow",
    summary="A tool calls a function that swallows a failure.",
    scope="tool",
    needs_other_files=True,
)

_LONGEST_WAY = 12  # In the message. The finding holds every step.


def followed(project: Project, reach: Reach) -> bool:
    """Whether the swallow counts under the rules that are on for its file."""
    return reach.is_collapsed or reach.finding.code in project.file_of(reach.function).followed


def check(project: Project, tool: Function) -> Iterator[tuple[Finding, list[Reach]]]:
    """Yield a finding for each line of the tool that leads to a swallow, with all on that line."""
    by_line: dict[int, list[tuple[Edge, Reach]]] = defaultdict(list)
    for call, reaches in project.swallows.by_call(tool):
        for reach in reaches:
            if reach.function is not tool and followed(project, reach):
                by_line[call.line].append((call, reach))
    if not by_line:
        return
    source = project.file_of(tool).source
    for found in by_line.values():
        reaches = [reach for _, reach in found]
        call, nearest = min(found, key=lambda pair: len(pair[1].way))
        chain = tuple(_steps(project, call, nearest))
        start = source.position(call.line, call.offset)
        end = Position(start.line, len(source.lines[start.line - 1].partition("  #")[0].rstrip()))
        others = len({reach.function for reach in reaches}) - 1
        rewrite = Rewrite(f"Make `{chain[-1].function}` raise, then wrap the tool")
        finding = Finding(
            RULE.code, _message(chain, others), Span(start, end), tool.number, rewrite, chain=chain
        )
        yield finding, reaches


def _steps(project: Project, first: Edge, reach: Reach) -> Iterator[Step]:
    onward = (
        next(edge for edge in project.graph.edges(caller) if edge.callee == callee)
        for caller, callee in pairwise(reach.way)
    )
    for edge in (first, *onward):
        caller = project.index.scope(edge.caller.scope)
        file = project.file_of(caller)
        position = file.source.position(edge.line, edge.offset)
        yield Step(file.path, caller.qualified_name, file.place(position))
    file = project.file_of(reach.function)
    yield Step(file.path, reach.function.qualified_name, file.place(reach.finding.span.start))


def _message(chain: tuple[Step, ...], others: int) -> str:
    names = [step.function for step in chain[1:]]
    way = " -> ".join(names if len(names) <= _LONGEST_WAY else [*names[:4], "...", *names[-4:]])
    place = f"{chain[-1].path.name}:{chain[-1].place.label}"
    more = f", and {others} more" if others else ""
    return (
        f'Tool `{chain[0].function}` can report a failure as "no results": '
        f"{way} drops it at {place}{more}; make that raise"
    )
