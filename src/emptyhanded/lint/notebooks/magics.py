"""Hiding IPython's own syntax from the parsers, line for line, in a way that can be undone."""

import keyword
import re
from collections.abc import Iterator

_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_RUN_AS_PYTHON = ("time", "capture", "prun", "debug")
_MAGIC = re.compile(
    r"""
    (?P<indent> [ \t]* )
    (?P<target> [\w.,\ ]+ = [ \t]* (?=[%!]) )?
    (?P<magic>
        (?: [%!?] | [\w.*]+ \?+ [ \t]* $ | (?: pip|conda|uv|cd|ls|cat|env|run ) [ ]+ [\w"'~] )
        (?: \\\r?\n | [^\r\n] )*
    )
    """,
    re.VERBOSE | re.MULTILINE,
)
_PIECE = re.compile(
    r"""
      \#[^\n]* | \\\r?\n | [][(){}\n]
    | \"\"\"(?:\\.|[^\\])*?\"\"\" | '''(?:\\.|[^\\])*?'''
    | "(?:\\.|[^\\"\n])*" | '(?:\\.|[^\\'\n])*'
    """,
    re.VERBOSE | re.DOTALL,
)


def is_python(cell: str) -> bool:
    """False of a cell under `%%bash`, `%%writefile` and the like."""
    magic = _CELL_MAGIC.match(cell)
    return magic is None or magic[1] in _RUN_AS_PYTHON


class Masks:
    def __init__(self, mark: str) -> None:
        """`mark` is a name that is nowhere in the code."""
        self._mark = mark
        self._hidden: list[str] = []

    def hide(self, cell: str) -> str:
        return "".join(self._lines(cell))

    def reveal(self, text: str) -> str:
        mask = rf"(?:#!)?{self._mark}(\d+)\([^)]*\)"
        return re.sub(mask, lambda found: self._hidden[int(found[1])], text)

    def _lines(self, cell: str) -> Iterator[str]:
        start = 0
        while start < len(cell):
            if found := _MAGIC.match(cell, start):
                first, *continued = re.split(r"(\r?\n)", found["magic"])
                lead = found["indent"] + (found["target"] or "")
                # At the top level it is a comment, so that a new import is put below it.
                yield lead + self._mask(first, is_comment=not lead)
                for position, part in enumerate(continued):
                    yield self._mask(part, is_comment=True) if position % 2 else part
                start = found.end()
            end = _statement_end(cell, start)
            yield cell[start:end]
            start = end

    def _mask(self, magic: str, *, is_comment: bool) -> str:
        """The variables that it expands stay in sight, so that no fix takes them for unused."""
        names = [n for n in re.findall(r"[{$]([A-Za-z_]\w*)", magic) if not keyword.iskeyword(n)]
        self._hidden.append(magic)
        call = f"{self._mark}{len(self._hidden) - 1}({', '.join(names)})"
        return f"#!{call}" if is_comment else call


def _statement_end(cell: str, start: int) -> int:
    """A `%` or `!` that starts a line within brackets or a string is no magic."""
    depth = 0
    for piece in _PIECE.finditer(cell, start):
        depth += (piece[0] in "([{") - (piece[0] in ")]}")
        if piece[0] == "\n" and depth <= 0:
            return piece.end()
    return len(cell)
