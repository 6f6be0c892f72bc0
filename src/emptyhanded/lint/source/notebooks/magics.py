"""Hiding IPython's own syntax from the parsers, line for line, in a way that can be undone."""

import keyword
import re
from collections.abc import Iterator

_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_RUN_AS_PYTHON = ("time", "timeit", "capture", "prun", "debug")
_TIMED = re.compile(r"(?:\s*%%.*\n)*\s*%%timeit\b")
_MAGIC = re.compile(
    r"""
    (?P<indent> [ \t]* )
    (?P<target> [\w.,:\[\]"'\ ]+ = [ \t]* (?=[%!]) )?
    (?P<magic>
        (?: [%!?] | [\w.*]+ \?+ [ \t]* $
          | (?: pip|conda|mamba|micromamba|uv|cd|pushd|ls|ll|cat|cp|mv|rm|mkdir|rmdir|less|more|man
              | env|set_env|run|load|store|reset|who|whos|history|alias|config|precision|xmode|pdb
              | time|timeit|prun|matplotlib|pylab|load_ext|reload_ext|unload_ext|autoreload )
            [ ]+ (?! (?: if|in|is|or|and|not ) \b ) (?: [\w"'~$] | [.*][./] | [/-]\S )
        )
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


def is_timed(cell: str) -> bool:
    """`%%timeit` runs the cell in a function, so its names do not outlive it."""
    return _TIMED.match(cell) is not None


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
                # Where it can be, it is a comment, so that a new import is put below it.
                is_idle = first.startswith("%%") or not _names(first)
                yield lead + self._mask(first, is_comment=is_idle and not lead)
                for position, part in enumerate(continued):
                    yield self._mask(part, is_comment=True) if position % 2 else part
                start = found.end()
            end = _statement_end(cell, start)
            yield cell[start:end]
            start = end

    def _mask(self, magic: str, *, is_comment: bool) -> str:
        self._hidden.append(magic)
        call = f"{self._mark}{len(self._hidden) - 1}({', '.join(_names(magic))})"
        return f"#!{call}" if is_comment else call


def _names(magic: str) -> list[str]:
    """Return what it expands or calls. That stays in sight, so that no fix takes it for unused."""
    found = re.findall(
        r"(?<=[{$])[A-Za-z_]\w*|\b[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*(?=\()", magic, re.A
    )
    return [name for name in found if not any(map(keyword.iskeyword, name.split(".")))]


def _statement_end(cell: str, start: int) -> int:
    """A `%` or `!` that starts a line within brackets or a string is no magic."""
    depth = 0
    for piece in _PIECE.finditer(cell, start):
        depth += (piece[0] in "([{") - (piece[0] in ")]}")
        if piece[0] == "\n" and depth <= 0:
            return piece.end()
    return len(cell)
