"""What `check` says of the tools that it found, and which findings they can reach."""

from collections.abc import Iterator, Sequence

from emptyhanded._text import counted
from emptyhanded.knowledge.frameworks import framework_of, is_model_sdk
from emptyhanded.lint.project.link import Project
from emptyhanded.lint.project.run import Entry
from emptyhanded.lint.source.text import room_to_recurse


def reaching_first(project: Project, found: Sequence[Entry]) -> tuple[list[Entry], int]:
    """Put first the findings that can change a tool's answer, and say how many they are."""
    with room_to_recurse():
        reaches = [reach for tool in project.tools for reach in project.swallows.of(tool)]
    reached = {(project.file_of(each.function), each.finding.span) for each in reaches}

    def is_reaching(entry: Entry) -> bool:
        return bool(entry.finding.chain) or (entry.file, entry.finding.span) in reached

    return sorted(found, key=is_reaching, reverse=True), sum(map(is_reaching, found))


def tool_summary(project: Project) -> Iterator[str]:
    checked = [file for file in project.files if file.is_checked and not file.is_unchecked]
    own = [tool for function, tool in project.tools.items() if project.file_of(function).is_checked]
    dispatchers = sum(tool.is_dispatcher for tool in own)
    counts = [(len(own) - dispatchers, "tool"), (dispatchers, "tool dispatcher")]
    if own:
        yield f"Found {' and '.join(counted(number, noun) for number, noun in counts if number)}."
    elif project.tools:
        yield f"Found {counted(len(project.tools), 'tool')}, in other files of the project."
    elif checked:
        # Most programs that call a model have no tools, so its SDK alone is no reason to ask.
        imported = (name for file in checked for name in project.agent_imports(file))
        name = next((each for each in imported if not is_model_sdk(each)), "")
        if framework := framework_of(name):
            yield (
                f"Found no tools, though {framework.name} is imported. If a decorator of your own "
                "declares them, name it in `tool-decorators` under [tool.emptyhanded]."
            )
        else:
            yield "Found no tools."
