"""Writing the `# noqa` comments that suppress a file's findings, and changing no other byte."""

import ast
import os
import re
from collections import defaultdict
from collections.abc import Sequence

from emptyhanded._files import replace_atomically
from emptyhanded.lint.findings import Edit, Finding
from emptyhanded.lint.project.workspace import File
from emptyhanded.lint.source.parse import parse
from emptyhanded.lint.source.reading import size_limit
from emptyhanded.lint.source.text import Position, Source, Span, UncheckedError, room_to_recurse
from emptyhanded.lint.suppress.noqa import INLINE, LogicalLine, Suppressions, logical_lines

# flake8 also takes a reason such as "http2 only" for a code, and ours should not land within it.
_PLAIN_CODES = re.compile(r"[A-Z]+\d+\b(?:[,\s]+[A-Z]+\d+\b)*")


class LeftAloneError(Exception):
    """The file was not changed. The message completes "because ..."."""


def add_noqa(file: File, findings: Sequence[Finding]) -> int:
    """Return how many of the findings are now suppressed."""
    source = file.source
    if file.is_unchecked:
        raise LeftAloneError("it could not be checked")
    if _encoded(source) != file.data:
        raise LeftAloneError("its text cannot be written back byte for byte")
    edited = source.edited(_edits(source, findings))
    suppressed = sum(finding.is_suppressed for finding in Suppressions(edited).marked(findings))
    if not suppressed:
        raise LeftAloneError("flake8 would not read a comment there; is `# noqa` in a string?")
    if not _is_same_program(source, edited):
        raise LeftAloneError("a comment there would change the code")
    _write(file, _encoded(edited))
    return suppressed


def _encoded(source: Source) -> bytes:
    try:
        return source.encoded()
    except ValueError as error:
        raise LeftAloneError("its text cannot be written back byte for byte") from error


def _edits(source: Source, findings: Sequence[Finding]) -> list[Edit]:
    by_line = {
        n: each for each in logical_lines(source.lines) for n in range(each.first, each.last + 1)
    }
    wanted: dict[LogicalLine, set[str]] = defaultdict(set)
    for finding in findings:
        if logical := by_line.get(finding.span.start.line):
            wanted[logical].add(finding.code)
    edits = (_edit(source.lines, each, ", ".join(sorted(codes))) for each, codes in wanted.items())
    return [edit for edit in edits if edit]


def _edit(lines: Sequence[str], logical: LogicalLine, codes: str) -> Edit | None:
    text = logical.text(lines)

    def insert(offset: int, content: str) -> Edit:
        position = Position(logical.last, max(logical.column(lines, offset), 0))
        return Edit(Span(position, position), content)

    noqa = INLINE.search(text)
    if noqa is None:
        return insert(len(text.rstrip(" \t\f")), f"  # noqa: {codes}")
    if logical.comment is None or logical.column(lines, noqa.start()) < logical.comment:
        return None  # It is in a string, and flake8 reads no second one.
    plain = _PLAIN_CODES.match(text, noqa.start("codes"))
    return insert(plain.end(), f", {codes}") if plain else insert(noqa.start("codes"), f"{codes}, ")


def _is_same_program(source: Source, edited: Source) -> bool:
    """The tokenizer can misread syntax that is newer than this Python."""
    try:
        with room_to_recurse():
            return ast.dump(parse(source)) == ast.dump(parse(edited))
    except UncheckedError:
        return False
    except RecursionError as error:
        raise LeftAloneError("it is nested too deeply") from error


def _write(file: File, data: bytes) -> None:
    if len(data) > size_limit(file.path):
        raise LeftAloneError("it would grow too large to be checked")
    try:
        if not file.path.is_file() or file.path.read_bytes() != file.data:
            raise LeftAloneError("it changed while it was being checked")
        if not os.access(file.path, os.W_OK):
            raise LeftAloneError("it is read-only")
        replace_atomically(file.path, data)
    except OSError as error:
        raise LeftAloneError(f"it cannot be written: {error.strerror}") from error
