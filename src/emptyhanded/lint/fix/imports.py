"""Naming something from inside a function, and adding the import if there is none."""

import re
import sys

from emptyhanded.lint.findings import Edit
from emptyhanded.lint.index.model import Binding, Function, Import, Scope
from emptyhanded.lint.source.text import Position, Source, Span

Spelling = tuple[str, list[Edit]]

PRAGMA = re.compile(r"#\s*(noqa|nosec|type:|pylint:|pyright:|pragma|ruff:)", re.IGNORECASE)
_ATTACHED_COMMENT = re.compile(r"#(?!!|.*coding[:=])")


def lines_before(source: Source, line: int, lines: list[str]) -> Edit:
    at = Position(line, 0)
    return Edit(Span(at, at), "".join(text + source.line_end(line) for text in lines))


def our_package(function: Function, source: Source) -> Spelling:
    """Return a name for emptyhanded that holds in the function and at its decorators."""
    module = function.module
    taken = _local_names(function)
    for name, line in module.plain_imports.items():
        if (
            module.bindings[name] == Import(0, "emptyhanded")
            and name not in taken
            and line < function.first_line
            and source.lasting_line(line, until=function.first_line) == line
        ):
            return name, []
    name = "emptyhanded"
    while name in taken or name in module.bindings:
        name += "_"
    statement = "import emptyhanded" if name == "emptyhanded" else f"import emptyhanded as {name}"
    return name, [_at_slot(function, source, statement)]


def imported(function: Function, source: Source, module: str, name: str) -> Spelling | None:
    """Spell a library's class in the function's body. None if its name is taken or may not hold."""
    package = module.partition(".")[0]
    local = _local_names(function)
    for bound, binding in {**function.module.bindings, **local}.items():
        if not isinstance(binding, Import) or binding.name.partition(".")[0] != package:
            continue
        if bound not in local and not _runs(bound, source):
            continue
        if binding.name.endswith(f".{name}"):
            return bound, []
        if binding.name == package == "urllib":  # Its `request` has imported `error`.
            return f"{bound}.error.{name}", []
        if binding.name == module:
            return f"{bound}.{name}", []
    if name in local or name in function.module.bindings:
        return None
    statement = f"from {module} import {name}"
    line = _beside_its_package(function, source, package, statement)
    edit = (
        lines_before(source, line, [statement]) if line else _at_slot(function, source, statement)
    )
    return name, [edit]


def _local_names(function: Function) -> dict[str, Binding | None]:
    found: dict[str, Binding | None] = {}
    scope: Scope = function
    while scope.parent is not None:
        found = {**scope.bindings, **found}
        scope = scope.parent
    return found


def _runs(name: str, source: Source) -> bool:
    """False for a name that is imported under `if TYPE_CHECKING:`."""
    blocks = re.findall(r"^if .*TYPE_CHECKING.*\n((?:[ \t\r].*\n|\n)*)", source.text, re.MULTILINE)
    return not any(re.search(rf"\b{name}\b", block) for block in blocks)


def _beside_its_package(function: Function, source: Source, package: str, statement: str) -> int:
    """Return the line where the import sorts among its package's others, or 0 if there are none."""
    own = [
        (number, text)
        for number, text in enumerate(source.lines[: function.first_line], 1)
        if re.match(rf"from {package}\b[\w.]* import ", text)
        if source.lasting_line(number, until=function.first_line) == number
    ]
    for number, text in own:
        if text > statement:
            return number
    if not own and package in sys.stdlib_module_names:
        own = [
            (number, text)
            for number, text in enumerate(source.lines[: function.first_line], 1)
            if (found := re.match(r"(?:from|import) (\w+)", text))
            if found[1] in sys.stdlib_module_names
            and source.lasting_line(number, until=function.first_line) == number
        ]
    if not own:
        return 0
    number, text = own[-1]
    return number if re.search(r"[(\\]", text) else number + 1


def _at_slot(function: Function, source: Source, statement: str) -> Edit:
    line, before, after = function.module.import_slot
    if (later := source.lasting_line(line, until=function.first_line)) != line:
        line, before, after = later, 0, 1
    while after == 2 and line > 1 and _ATTACHED_COMMENT.match(source.lines[line - 2]):
        line -= 1  # Do not come between the first definition and its comment.
    return lines_before(source, line, [*[""] * before, statement, *[""] * after])
