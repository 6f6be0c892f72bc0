"""CSV and TSV, as a spreadsheet saves them. Every cell stays text."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from emptyhanded._usage import UsageError

_DELIMITERS = ",;\t|"
_KEY_COLUMNS = ("id", "answer")  # The header is the first row that has one of these.
_MOST_TITLE_ROWS = 20


def table_records(text: str, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Empty cells are left out. A column that is repeated gives a list."""
    lines = io.StringIO(text.rstrip("\x1a").replace("\ufeff", ""))
    above, delimiter, names = _header(lines, path)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for cells in reader:
            is_header_again = list(map(_column, cells)) == names
            if not is_header_again and (record := _record(names, cells)):
                yield line, record
            line = above + reader.line_num + 1
    except csv.Error as error:
        problem = (
            str(error) if "limit" in str(error) else "a quotation mark is not closed or doubled"
        )
        raise UsageError(f"{path}:{line}: this row cannot be read: {problem}.") from None
    except ValueError as error:
        raise UsageError(f"{path}:{line}: {error}") from None


def _header(lines: Iterator[str], path: Path) -> tuple[int, str, list[str]]:
    """Return its line, the delimiter that it uses, and the columns' names."""
    for number, line in enumerate(itertools.islice(lines, _MOST_TITLE_ROWS), 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            names = list(map(_column, cells))
            if sum(map(bool, names)) > 1 and any(name in _KEY_COLUMNS for name in names):
                return number, delimiter, names
    raise UsageError(f"{path} has no header: a row that names the columns, such as `id,input`.")


def _column(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def _record(names: list[str], cells: list[str]) -> dict[str, Any]:
    found: dict[str, list[str]] = {}
    for name, cell in itertools.zip_longest(names, map(str.strip, cells), fillvalue=""):
        if cell and not name:
            raise ValueError(
                f"the cell {cell!r:.40} is under no column's name. "
                "If it belongs to the cell before it, put quotation marks around the two."
            )
        if cell:
            found.setdefault(name, []).append(cell)
    return {name: values if len(values) > 1 else values[0] for name, values in found.items()}
