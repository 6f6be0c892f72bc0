"""Removing what a fix has left idle: imports, variables, and a `return` that cannot be reached."""

import ast
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from emptyhanded.lint.findings import Edit
from emptyhanded.lint.fix.imports import PRAGMA
from emptyhanded.lint.project.workspace import File
from emptyhanded.lint.source.newer_syntax import downlevel
from emptyhanded.lint.source.parse import without_warnings
from emptyhanded.lint.source.reading import is_notebook
from emptyhanded.lint.source.text import Position, Source, Span

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_HARMLESS_CALLS = ("str", "repr", "list", "dict", "set", "tuple", "defaultdict", "json.dumps")

Unused = dict[tuple[int, str], list[Edit]]  # By the scope's number, and the name.


def without_dead_code(before: Source, after: Source, file: File, project: Sequence[File]) -> Source:
    path = file.path
    kept = set(_unused(before, path))
    # One at a time, since two may share a statement, and each may leave another unused.
    while fresh := [each for each in _unused(after, path).items() if each[0] not in kept]:
        key, edits = fresh[0]
        scope, what = key
        if scope == 0 and _is_used_elsewhere(what.rpartition(" ")[2], file, project):
            kept.add(key)
        else:
            after = after.edited(edits[:1])
    return after


def _is_used_elsewhere(name: str, file: File, project: Sequence[File]) -> bool:
    """Whether another file imports the name from this module, or reaches or patches it there."""
    module, word = re.escape(file.path.stem), re.escape(name)
    for other in project:
        data = other.data or b""
        if other is file or file.path.stem.encode() not in data:
            continue
        text = data.decode(errors="replace")
        names = "|".join([module, *re.findall(rf"\b{module} as (\w+)", text)])
        listed = re.findall(rf"from [\w.]*\b{module} import (\([^)]*|(?:.*\\\r?\n)*.*)", text)
        if any(re.search(rf"\*|\b{word}\b", each) for each in listed) or re.search(
            rf"""\b({names})(\.|,\s*["']){word}\b""", text
        ):
            return True
    return False


def _parse(source: Source) -> tuple[ast.Module, set[str]]:
    """Return the tree, and any names that it may lack because they are in newer syntax."""
    text = "\n".join(source.lines)
    with without_warnings():
        try:
            return ast.parse(text), set()
        except SyntaxError:
            older = downlevel(text) or text
            changed = set(source.lines) - set(older.split("\n"))
            return ast.parse(older), set(re.findall(r"\w+", " ".join(changed)))


def _unused(source: Source, path: Path) -> Unused:
    tree, hidden = _parse(source)
    scopes: list[ast.AST] = [tree]
    scopes += sorted(
        (n for n in ast.walk(tree) if isinstance(n, _FUNCTIONS)), key=lambda n: n.lineno
    )
    found: Unused = {}
    # A package's imports are its public names, and a notebook's may be used by magics.
    keeps_imports = path.name == "__init__.py" or is_notebook(path)
    for number, scope in list(enumerate(scopes))[keeps_imports:]:
        used = _used_names(scope) | hidden
        for block, statement in _statements(scope):
            for name, edit in _removals(source, block, statement, used, is_local=scope is not tree):
                found.setdefault((number, name), []).append(edit)
            for handler in getattr(statement, "handlers", ()):
                if handler.name and handler.name not in _used_names(handler) | hidden:
                    key = (number, f"{ast.dump(handler.type)} as {handler.name}")
                    found.setdefault(key, []).extend(_without_name(source, handler))
    return {key: edits for key, edits in found.items() if edits}


def _used_names(scope: ast.AST) -> set[str]:
    used = set()
    for node in ast.walk(scope):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            used.add(node.id)
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            used.add(node.target.id)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            used.update(node.names)
        elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            used.update(_quoted_names(node))
        for annotation in (getattr(node, "annotation", None), getattr(node, "returns", None)):
            used.update(_quoted_names(annotation) if annotation else ())
    return used


def _quoted_names(node: ast.AST) -> list[str]:
    texts = [n.value for n in ast.walk(node) if isinstance(n, ast.Constant)]
    return re.findall(r"\w+", " ".join(text for text in texts if isinstance(text, str)))


def _statements(node: ast.AST) -> Iterator[tuple[list[ast.stmt], ast.stmt]]:
    """Yield the scope's own statements, each with its block."""
    for name in ("body", "orelse", "finalbody", "handlers", "cases"):
        block = getattr(node, name, [])
        for child in block:
            if isinstance(child, ast.stmt):
                yield block, child
            if not isinstance(child, (*_FUNCTIONS, ast.ClassDef)):
                yield from _statements(child)


def _removals(
    source: Source, block: list[ast.stmt], statement: ast.stmt, used: set[str], *, is_local: bool
) -> Iterator[tuple[str, Edit]]:
    match statement:
        case ast.Return() if statement is block[-1] and len(block) > 1 and _ends(block[:-1]):
            yield f"unreachable {ast.dump(statement)}", _deletion(source, block, statement)
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            for alias in aliases:
                name = alias.asname or alias.name.partition(".")[0]
                if name not in used and alias.asname != alias.name:
                    is_alone = len(aliases) == 1
                    edit = (
                        _deletion(source, block, statement)
                        if is_alone
                        else _unlisted(source, aliases, alias)
                    )
                    yield f"import {alias.name} as {name}", edit
        case (
            ast.Assign(targets=[ast.Name(id=name)], value=value)
            | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
        ) if is_local and name not in used:
            if _is_harmless(value):
                yield name, _deletion(source, block, statement)
            else:
                code = source.slice(_span(source, statement))
                target = re.match(r"[^=]*=\s*", code)
                yield name, Edit(_span(source, statement), code[target.end() if target else 0 :])


def _is_harmless(value: ast.expr) -> bool:
    return not any(
        isinstance(node, ast.Await | ast.Yield | ast.YieldFrom | ast.NamedExpr)
        or (isinstance(node, ast.Call) and ast.unparse(node.func) not in _HARMLESS_CALLS)
        for node in ast.walk(value)
    )


def _span(source: Source, node: ast.stmt | ast.expr | ast.alias) -> Span:
    end = source.position(node.end_lineno or node.lineno, node.end_col_offset or 0)
    return Span(source.position(node.lineno, node.col_offset), end)


def _deletion(source: Source, block: list[ast.stmt], statement: ast.stmt) -> Edit:
    start, end = span = _span(source, statement)
    before, after = (
        source.lines[start.line - 1][: start.column],
        source.lines[end.line - 1][end.column :],
    )
    if len(block) == 1 or before.strip() or after.strip().startswith(";"):
        return Edit(span, "pass")
    is_import = isinstance(statement, ast.Import | ast.ImportFrom)
    if after.strip() and not (is_import or PRAGMA.search(after)):  # The comment may still hold.
        return Edit(Span(start, Position(end.line, end.column + after.index("#"))), "")
    return Edit(Span(Position(start.line, 0), Position(end.line + 1, 0)), "")


def _unlisted(source: Source, aliases: list[ast.alias], alias: ast.alias) -> Edit:
    """Remove one name from an import of several."""
    start, end = _span(source, alias)
    if (
        source.lines[start.line - 1].partition("#")[0].strip().rstrip(",")
        == source.slice(Span(start, end))
        and start.line == end.line
    ):
        return Edit(Span(Position(start.line, 0), Position(end.line + 1, 0)), "")
    position = aliases.index(alias)
    if position + 1 < len(aliases):
        return Edit(Span(start, _span(source, aliases[position + 1]).start), "")
    return Edit(Span(_span(source, aliases[position - 1]).end, end), "")


def _without_name(source: Source, handler: ast.ExceptHandler) -> Iterator[Edit]:
    assert handler.type is not None
    end = _span(source, handler.type).end
    if found := re.compile(rf"\s+as\s+{handler.name}\b").search(
        source.lines[end.line - 1], end.column
    ):
        yield Edit(Span(Position(end.line, found.start()), Position(end.line, found.end())), "")


def _ends(block: Sequence[ast.stmt]) -> bool:
    """True only where it is plain that the block cannot run off its end."""
    match block[-1] if block else None:
        case ast.If(body=body, orelse=orelse):
            return _ends(body) and _ends(orelse)
        case ast.Try(body=body, handlers=handlers, orelse=orelse):
            return (_ends(body) or _ends(orelse)) and all(_ends(each.body) for each in handlers)
        case last:
            return isinstance(last, ast.Raise | ast.Return)
