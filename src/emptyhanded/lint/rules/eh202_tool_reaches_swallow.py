from collections import defaultdict
from collections.abc import Iterator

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
    summary="A swallowed failure beneath a tool can empty its answer.",
    scope="tool",
    needs_other_files=True,
)

_LONGEST_WAY = 12  # In the message. The finding holds every step.


def followed(project: Project, reach: Reach) -> bool:
    """Whether the swallow counts under the rules that are on for its file."""
    return (
        reach.finding.is_promoted
        or reach.finding.code in project.file_of(reach.function).rules.followed
    )


def check(project: Project, tool: Function) -> Iterator[tuple[Finding, list[Reach]]]:
    """Yield a finding for each line of the tool that leads to a swallow, with all on that line."""
    by_line: dict[int, list[tuple[tuple[Edge, ...], Reach]]] = defaultdict(list)
    for calls, reach in project.swallows.emptying(tool):
        if reach.function is not tool and followed(project, reach):
            by_line[calls[0].line].append((calls, reach))
    if not by_line:
        return
    source = project.file_of(tool).source
    for found in by_line.values():
        reaches = [reach for _, reach in found]
        calls, nearest = min(found, key=lambda pair: _distance(project, pair[1]))
        chain = tuple(_steps(project, calls, nearest))
        start = source.position(calls[0].line, calls[0].offset)
        end = Position(start.line, len(source.lines[start.line - 1].partition("  #")[0].rstrip()))
        others = len({reach.function for reach in reaches}) - 1
        rewrite = Rewrite(f"Make `{chain[-1].function}` raise, then wrap the tool")
        finding = Finding(
            RULE.code, _message(chain, others), Span(start, end), tool.number, rewrite, chain=chain
        )
        yield finding, reaches


def _distance(project: Project, reach: Reach) -> tuple[object, ...]:
    return len(reach.way), project.file_of(reach.function).path, reach.finding.span


def _steps(project: Project, calls: tuple[Edge, ...], reach: Reach) -> Iterator[Step]:
    for edge in calls:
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
