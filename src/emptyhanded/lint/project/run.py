"""A whole check: from the paths that the user gave to the findings to show."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from emptyhanded.lint.catalogue import REACHES_SWALLOW, SWALLOW_CODES, Selection
from emptyhanded.lint.discovery import Discovery
from emptyhanded.lint.findings import Finding, Rewrite
from emptyhanded.lint.noqa import Suppressions
from emptyhanded.lint.project import tool_reaches_swallow
from emptyhanded.lint.project.cache import Cache
from emptyhanded.lint.project.link import Project, link
from emptyhanded.lint.project.plan import Plan, Safety
from emptyhanded.lint.project.workspace import File, Progress, Workspace
from emptyhanded.lint.source import room_to_recurse

_WRAP_CODES = ("EH201", "EH204")


@dataclass(frozen=True)
class Entry:
    """A finding, with what the project as a whole says about mending it."""

    file: File
    finding: Finding
    safety: Safety = Safety.BY_HAND
    obstacle: str = ""
    wrap: Rewrite | None = None  # The second half of the mending, for a swallow in a tool.
    function: str = ""  # The qualified name of the function that it is in, if any.


@dataclass
class Request:
    paths: Sequence[Path]
    discovery: Discovery = field(default_factory=Discovery)
    selection: Selection = field(default_factory=Selection)
    buffers: dict[Path, bytes] = field(default_factory=dict)  # In place of what is on disk.
    cache_folder: Path | None = None
    progress: Progress | None = None


def load(request: Request, frozen: Container[Path] = (), *, is_thorough: bool = True) -> Project:
    """Check the requested files, and index the rest of their project and the `frozen` ones."""
    workspace = Workspace(Cache(request.cache_folder), request.progress)
    files = [_file(path, request, is_checked=path not in frozen) for path in request.paths]
    try:
        workspace.index(files)
        if any(file.is_indexed and workspace.module(file).functions for file in files):
            named = set(request.paths)
            others = [p for p in request.discovery.project_files(request.paths) if p not in named]
            context = [_file(path, request, is_checked=False) for path in others]
            workspace.index(context)
            files += context
        return link(workspace, files, is_thorough=is_thorough)
    finally:
        workspace.cache.save()  # Even after Ctrl-C, so that the next run carries on from here.


def _file(path: Path, request: Request, *, is_checked: bool) -> File:
    settings = request.discovery.settings.for_folder(path.parent)
    codes, followed = settings.rules_for(path, request.selection)
    return File(path, codes, followed, settings.conventions, is_checked, request.buffers.get(path))


def entries(project: Project, *, with_suppressed: bool = False) -> list[Entry]:
    """Return the selected findings of the checked files, in order.

    The suppressed ones include each None on failure that a comment hides from EH202.
    """
    plan = Plan(project)
    with room_to_recurse():
        found = [e for file in project.files if file.is_checked for e in _of_file(file, plan)]
        found += _of_tools(plan)
    if project.workspace.cache.is_kept:
        project.remember()
    if with_suppressed:
        for file in (each for each in project.files if each.is_checked):
            found += [Entry(file, f) for f in file.report.none_on_failure if f.is_suppressed]
    else:
        found = [e for e in found if not e.finding.is_suppressed]
    shown = [_named(e, project) for e in found if e.finding.code in e.file.codes]
    return in_order(shown)


def in_order(found: Iterable[Entry]) -> list[Entry]:
    return sorted(found, key=lambda e: (e.file.path, e.finding.span.start, e.finding.code))


def _named(entry: Entry, project: Project) -> Entry:
    if entry.finding.function is None:
        return entry
    return replace(
        entry, function=project.function(entry.file, entry.finding.function).qualified_name
    )


def _of_file(file: File, plan: Plan) -> Iterator[Entry]:
    for finding in file.report.findings:
        if finding.code not in file.codes:
            continue
        if finding.function is None or finding.rewrite is None:
            yield Entry(file, finding)
            continue
        function = plan.project.function(file, finding.function)
        wrap = file.report.wraps.get(finding.function)
        if finding.code in _WRAP_CODES:
            yield Entry(file, finding, *plan.wrap_safety(function))
        elif finding.code in SWALLOW_CODES:
            yield Entry(file, finding, *plan.swallow_safety(function, finding), wrap)
        elif finding.code == "EH205" and not finding.rewrite.by_hand:
            safety, obstacle = plan.wrap_safety(function)
            yield Entry(file, finding, safety if obstacle else Safety.UNSAFE, obstacle, wrap)
        else:
            yield Entry(file, finding, obstacle=finding.rewrite.by_hand)


def _of_tools(plan: Plan) -> Iterator[Entry]:
    suppressions = cache(lambda file: Suppressions(file.source))
    for tool in plan.tools:
        file = plan.project.file_of(tool)
        if REACHES_SWALLOW not in file.codes:
            continue
        for finding, reaches in tool_reaches_swallow.check(plan.project, tool):
            own = [r for r in reaches if not (r.finding.rewrite and r.finding.rewrite.is_in_helper)]
            verdicts = [plan.swallow_safety(r.function, r.finding) for r in own or reaches]
            safety, obstacle = max(verdicts, key=lambda verdict: list(Safety).index(verdict[0]))
            [marked] = suppressions(file).marked([finding])
            yield Entry(file, marked, safety, obstacle, file.report.wraps.get(tool.number))
