"""Lets the index read syntax that is newer than the running Python.

libcst parses the whole file, and each new construct is overwritten with an older one of the same
extent. Only the index sees that text: the rules read the original.
"""

import ast
import re
from collections.abc import Iterator, Mapping

import libcst as cst
from libcst.metadata import CodeRange, MetadataWrapper, PositionProvider

from emptyhanded.lint.analysis.fragment import real_position
from emptyhanded.lint.source.cst import walk
from emptyhanded.lint.source.nesting import refuse_deep
from emptyhanded.lint.source.parse import without_warnings
from emptyhanded.lint.source.text import Source

_CONTINUED = "\0"  # Stands for a backslash and a newline, but keeps the offsets.


def downlevel(text: str) -> str | None:
    """Return `text` in older syntax, or None if no version of Python accepts it."""
    refuse_deep(text)
    try:
        module = cst.parse_module(text)
    except (cst.ParserSyntaxError, cst.CSTValidationError, SyntaxError):
        return None
    ranges = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
    source, printed = Source(text), module.code.split("\n")
    characters = list(text)
    # Inner nodes come first, so that a string is overwritten after those nested in it.
    for node, older in reversed(list(_replacements(module, ranges))):
        first = real_position(ranges[node].start, printed, source.lines, is_end=False)
        last = real_position(ranges[node].end, printed, source.lines, is_end=True)
        start, end = source.offset(first), source.offset(last)
        characters[start:end] = _overwrite("".join(characters[start:end]), older)
    return "".join(characters).replace(_CONTINUED, "\\\n")


def _replacements(
    module: cst.Module, ranges: Mapping[cst.CSTNode, CodeRange]
) -> Iterator[tuple[cst.CSTNode, str]]:
    for node in walk(module, into_functions=True):
        kind = type(node).__name__  # By name, since older libcst lacks the newest classes.
        match node:
            case cst.TypeParameters():
                yield node, "blank"
            case cst.ExceptStarHandler():
                yield node, "except"
            case cst.TypeAlias():
                yield node, "statement"
            case cst.Index(star="*") | cst.Annotation(annotation=cst.StarredElement()):
                yield node, "unstar"
            case cst.ListComp(elt=cst.StarredElement()) | cst.SetComp(elt=cst.StarredElement()):
                yield node, "unstar"
            case cst.GeneratorExp(elt=cst.StarredElement()):
                yield node, "unstar"
            case _ if kind == "StarredDictComp":
                yield node, "unstar"
            case _ if kind in ("LazyImport", "LazyImportFrom"):
                yield node, "eager"
            case _ if kind in ("FormattedString", "TemplatedString"):
                if not _parses(module.code_for_node(node)):
                    yield node, "string"
        if isinstance(node, cst.ExceptHandler | cst.ExceptStarHandler):
            caught = node.type
            if isinstance(caught, cst.Tuple) and not caught.lpar:
                yield caught, "union"


def _overwrite(old: str, how: str) -> str:
    blank = re.sub(r"[^\n]", " ", old)
    if how == "string":
        quote = '"""' if "\n" in old else '"'
        return (
            quote + blank.replace(" ", "", len(quote) * 2).ljust(len(old) - len(quote) * 2) + quote
        )
    if how == "statement":
        return f"({blank[1:-1]})"
    if how == "except":
        return old.replace("*", " ", 1)
    if how == "unstar":
        return re.sub(r"\*+", lambda stars: " " * len(stars.group()), old, count=1)
    if how == "eager":
        return re.sub(r"lazy(\s+)(\w+)", r"\2\1    ", old, count=1)
    if how == "union":
        return old.replace(",", "|")
    return blank.replace("\n", _CONTINUED)


def _parses(expression: str) -> bool:
    try:
        with without_warnings():
            ast.parse(expression)
    except SyntaxError:
        return False
    return True
