"""A file's text, and the reasons why a file cannot be checked."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

MAX_BYTES = 5_000_000
MAX_NOTEBOOK_BYTES = 30_000_000  # With its outputs.
# libcst's parser recurses in native code, and a few thousand levels crash the process.
MAX_DEPTH = 500
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep, counting each `elif` and operator"

LINE_END = re.compile(r"\r\n|\r|\n")


class Position(NamedTuple):
    """Lines count from 1. Columns count characters, from 0."""

    line: int
    column: int


class Span(NamedTuple):
    start: Position
    end: Position


class Place(NamedTuple):
    """A position as users are told it. All count from 1."""

    row: int  # In a notebook, within the cell.
    column: int
    line: int  # In the file as it is stored.
    cell: int | None = None

    @property
    def label(self) -> str:
        return str(self.row) if self.cell is None else f"cell {self.cell}:{self.row}"


class UncheckedError(Exception):
    """The file could not be read, parsed or analysed. The message completes "because ..."."""

    def __init__(
        self, reason: str, line: int = 1, column: int = 0, *, is_transient: bool = False
    ) -> None:
        super().__init__(reason)
        self.is_transient = is_transient
        self.position = Position(line, column)

    @classmethod
    def from_crash(cls, error: Exception) -> "UncheckedError":
        if isinstance(error, RecursionError):
            return cls("it is nested too deeply", is_transient=True)
        if isinstance(error, MemoryError):
            return cls("memory ran out", is_transient=True)
        detail = f"{type(error).__name__}: {error}".partition("\n")[0][:200]
        return cls(f"of a bug in emptyhanded; please report it ({detail})", is_transient=True)


@dataclass(frozen=True)
class Source:
    text: str
    encoding: str = "utf-8"
    skipped_cells: int = 0  # Those of a notebook that are not Python, and so not in the text.

    @cached_property
    def lines(self) -> list[str]:
        """Lines as Python counts them: `str.splitlines` also breaks at form feeds."""
        return LINE_END.split(self.text) if "\r" in self.text else self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        if "\r" in self.text:
            return [0, *(end.end() for end in LINE_END.finditer(self.text))]
        return [0, *accumulate(len(line) + 1 for line in self.lines[:-1])]

    def offset(self, at: Position) -> int:
        is_past_end = at.line > len(self._starts)
        return len(self.text) if is_past_end else self._starts[at.line - 1] + at.column

    def slice(self, span: Span) -> str:
        return self.text[self.offset(span.start) : self.offset(span.end)]

    def line_end(self, line: int) -> str:
        """Return the line's own ending, or the file's first if it has none."""
        own = LINE_END.search(self.text, self.offset(Position(line, 0)))
        found = own or LINE_END.search(self.text)
        return found.group() if found else "\n"

    def edited(self, edits: Iterable[tuple[Span, str]]) -> "Source":
        parts, done = [], 0
        for span, content in sorted(dict.fromkeys(edits), key=lambda edit: edit[0]):
            start = self.offset(span.start)
            if start < done:
                raise ValueError("edits overlap")
            parts += [self.text[done:start], content]
            done = self.offset(span.end)
        return replace(self, text="".join([*parts, self.text[done:]]))

    def encoded(self) -> bytes:
        return self.text.encode(self.encoding)

    def place(self, at: Position) -> Place:
        return Place(at.line, at.column + 1, at.line)

    def lasting_line(self, line: int, *, until: int) -> int:
        """Return `line`, or a later one if a name that it binds would be gone by line `until`."""
        return line

    def shown(self, line: str) -> str | None:
        """Return one of `lines` as its author wrote it, or None if it is ours."""
        return line

    def position(self, line: int, byte_offset: int) -> Position:
        """Convert a position from `ast`, which counts UTF-8 bytes."""
        prefix = self.lines[line - 1].encode(errors="replace")[:byte_offset]
        return Position(line, len(prefix.decode(errors="ignore")))


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """Let trees of up to `MAX_DEPTH` levels be walked: each level costs several frames."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, 12 * MAX_DEPTH))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
