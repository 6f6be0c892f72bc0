"""A whole check: from the paths that the user gave to the findings to show."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from pathlib import Path

from emptyhanded.lint.catalogue import RULES, SWALLOW_CODES, WRAP_CODES, Selection
from emptyhanded.lint.findings import Finding, Rewrite
from emptyhanded.lint.fix.safety import Plan, Safety
from emptyhanded.lint.fix.verdicts import Verdicts
from emptyhanded.lint.project.cache import Cache
from emptyhanded.lint.project.link import Project
from emptyhanded.lint.project.workspace import File, Progress, Workspace
from emptyhanded.lint.source.discovery import Discovery
from emptyhanded.lint.source.text import room_to_recurse
from emptyhanded.lint.suppress.noqa import Suppressions


@dataclass(frozen=True)
class Entry:
    """A finding, with what the project as a whole says about fixing it."""

    file: File
    finding: Finding
    safety: Safety = Safety.BY_HAND
    obstacle: str = ""  # Why the fix is not safe.
    wrap: Rewrite | None = None  # The second half of the fixing, for a swallow in a tool.
    function: str = ""  # The qualified name of the function that it is in, if any.


@dataclass
class Request:
    paths: Sequence[Path]
    discovery: Discovery = field(default_factory=Discovery)
    selection: Selection = field(default_factory=Selection)
    buffers: dict[Path, bytes] = field(default_factory=dict)  # In place of what is on disk.
    cache_folder: Path | None = None
    progress: Progress | None = None
    wrap: bool | None = None  # In place of the `wrap` setting.


def load(request: Request, frozen: Container[Path] = ()) -> Project:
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
        return Project(workspace, files)
    finally:
        workspace.cache.save()  # Even after Ctrl-C, so that the next run carries on from here.


def _file(path: Path, request: Request, *, is_checked: bool) -> File:
    settings = request.discovery.settings.for_folder(path.parent)
    rules = settings.rules_for(path, request.selection)
    data, may_wrap = (
        request.buffers.get(path),
        settings.wrap if request.wrap is None else request.wrap,
    )
    return File(path, rules, settings.conventions, is_checked, data, may_wrap)


def entries(project: Project, *, with_suppressed: bool = False) -> list[Entry]:
    """Return the selected findings of the checked files, in order.

    The suppressed ones include each None on failure that a comment hides from EH202.
    """
    plan, verdicts = Plan(project), Verdicts(project)
    with room_to_recurse():
        checked = (file for file in project.files if file.is_checked)
        found = [entry for file in checked for entry in _of_file(file, plan, verdicts)]
        found += _of_tools(plan, verdicts)
    if project.workspace.cache.is_kept:
        verdicts.store()
        project.remember()
    if not with_suppressed:
        found = [e for e in found if not e.finding.is_suppressed]
    shown = [_named(e, project) for e in found if e.file.rules.shows(e.finding)]
    return in_order(shown)


def in_order(found: Iterable[Entry]) -> list[Entry]:
    return sorted(found, key=lambda e: (e.file.path, e.finding.span.start, e.finding.code))


def _named(entry: Entry, project: Project) -> Entry:
    if entry.finding.function is None:
        return entry
    return replace(
        entry, function=project.function(entry.file, entry.finding.function).qualified_name
    )


def _of_file(file: File, plan: Plan, verdicts: Verdicts) -> Iterator[Entry]:
    for finding in file.findings:
        if not file.rules.shows(finding) or (finding.is_latent and not finding.is_suppressed):
            continue
        if finding.is_latent or finding.function is None or finding.rewrite is None:
            yield Entry(file, finding)
            continue
        function = plan.project.function(file, finding.function)
        wrap = plan.needed_wrapper(function)
        if finding.code in WRAP_CODES:
            yield Entry(
                file,
                finding,
                *verdicts.of(function, finding, lambda tool, _: plan.wrap_safety(tool)),
            )
        elif finding.code in SWALLOW_CODES:
            yield Entry(file, finding, *verdicts.of(function, finding, plan.swallow_safety), wrap)
        elif RULES[finding.code].fix == "raise-and-wrap":
            yield Entry(file, finding, *verdicts.of(function, finding, plan.flag_safety), wrap)
        else:
            yield Entry(file, finding, obstacle=finding.rewrite.by_hand)


def _of_tools(plan: Plan, verdicts: Verdicts) -> Iterator[Entry]:
    suppressions = cache(lambda file: Suppressions(file.source))
    rules = [rule for rule in RULES.values() if rule.scope == "tool"]
    for rule, tool in product(rules, plan.tools):
        file = plan.project.file_of(tool)
        if rule.code not in file.codes:
            continue
        for finding, reaches in rule.load().check(plan.project, tool):
            own = [r for r in reaches if not (r.finding.rewrite and r.finding.rewrite.is_in_helper)]
            each = [verdicts.of(r.function, r.finding, plan.swallow_safety) for r in own or reaches]
            safety, obstacle = max(each, key=lambda verdict: list(Safety).index(verdict[0]))
            [marked] = suppressions(file).marked([finding])
            yield Entry(file, marked, safety, obstacle, plan.needed_wrapper(tool))
