"""A notebook as a `Source`."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

from emptyhanded.lint.source.notebooks.document import Cell, code_cells, with_code
from emptyhanded.lint.source.notebooks.magics import Masks, is_python, is_timed
from emptyhanded.lint.source.notebooks.margins import Margins
from emptyhanded.lint.source.text import (
    MAX_BYTES,
    MAX_NOTEBOOK_BYTES,
    Place,
    Position,
    Source,
    UncheckedError,
)


@dataclass(frozen=True, kw_only=True)
class Notebook(Source):
    """Its text is the Python cells, without margins, magics masked, a divider after each."""

    document: str
    cells: list[Cell]
    margins: list[Margins]
    masks: Masks
    divider: str

    def encoded(self) -> bytes:
        *codes, rest = self.masks.reveal(self.text).split(f"\n{self.divider}\n")
        if rest or len(codes) != len(self.cells):
            raise ValueError("an edit would cross the end of a cell")
        document = self.document
        for cell, margins, code in reversed([*zip(self.cells, self.margins, codes, strict=True)]):
            if code != margins.code:
                document = with_code(document, cell, margins.around(code.removesuffix("\r")))
        return document.encode(self.encoding)

    def place(self, at: Position) -> Place:
        if not self.cells:
            return super().place(at)
        index = min(bisect_left(self._dividers, at.line), len(self.cells) - 1)
        cell, row = self.cells[index], at.line - (self._dividers[index - 1] if index else 0)
        # Jupyter writes each line of code on a line of its own. Other writers use a single one.
        within = min(row, self.document.count("\n", cell.start, cell.end))
        line = self.document.count("\n", 0, cell.start) + 1 + within
        return Place(row, self.margins[index].width(row) + at.column + 1, line, cell.number)

    def lasting_line(self, line: int, *, until: int) -> int:
        index, last = bisect_left(self._dividers, line), bisect_left(self._dividers, until)
        while index < last and is_timed(self.cells[index].code):
            line = self._dividers[index] + 1 + self.margins[index + 1].head_lines
            index += 1
        return line

    def shown(self, line: str) -> str | None:
        return None if line == self.divider else self.masks.reveal(line)

    @cached_property
    def _dividers(self) -> list[int]:
        return [number for number, line in enumerate(self.lines, 1) if line == self.divider]


def decode_notebook(data: bytes) -> Notebook:
    if len(data) > MAX_NOTEBOOK_BYTES:
        raise UncheckedError(f"it is larger than {MAX_NOTEBOOK_BYTES // 1_000_000} MB")
    encoding = "utf-8-sig" if data.startswith(b"\xef\xbb\xbf") else "utf-8"
    try:
        document = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise UncheckedError("it is not UTF-8, which notebooks must be") from error
    every = code_cells(document)
    cells = [cell for cell in every if cell.is_python and is_python(cell.code)]
    code = "".join(cell.code for cell in cells)
    if len(code) > MAX_BYTES:
        raise UncheckedError(f"its code is larger than {MAX_BYTES // 1_000_000} MB")
    mark = "_magic_"
    while mark in code:
        mark += mark
    masks, divider = Masks(mark), f"#!{mark}"
    margins = [Margins(cell.code) for cell in cells]
    text = "".join(f"{masks.hide(each.code)}\n{divider}\n" for each in margins)
    return Notebook(
        text,
        encoding,
        len(every) - len(cells),
        document=document,
        cells=cells,
        margins=margins,
        masks=masks,
        divider=divider,
    )
