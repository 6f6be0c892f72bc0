"""Finding each cell's source in a notebook's JSON, so that nothing else in it need be rewritten."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from emptyhanded.lint.source.text import UncheckedError

_GAP = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class Cell(NamedTuple):
    number: int  # Counted from 1 among all cells, as ruff does.
    code: str
    start: int  # Where its source begins and ends in the JSON.
    end: int
    is_python: bool  # By its metadata, and the notebook's.


def code_cells(text: str) -> list[Cell]:
    try:
        notebook = json.loads(text)
        if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
            raise UncheckedError("it is not a notebook in format 4")
        return list(_code_cells(text, is_python=_is_python(notebook.get("metadata"))))
    except RecursionError as error:
        raise UncheckedError("its JSON is nested too deeply") from error
    except ValueError as error:
        raise UncheckedError(f"it is not valid JSON: {error}") from error


def with_code(text: str, cell: Cell, code: str) -> str:
    """Return the notebook with this code in the cell, laid out as the old code was."""
    old = text[cell.start : cell.end]
    is_ascii = old.isascii()
    if old.startswith('"'):
        new = json.dumps(code, ensure_ascii=is_ascii)
    else:
        inside = old[1:-1]
        before, after = inside[: -len(inside.lstrip())], inside[len(inside.rstrip()) :]
        lines = [json.dumps(line, ensure_ascii=is_ascii) for line in re.findall(r".*\n|.+", code)]
        new = f"[{before}{(',' + (before or ' ')).join(lines)}{after}]"
    return text[: cell.start] + new + text[cell.end :]


def _is_python(metadata: Any) -> bool:
    match metadata:
        case (
            {"language_info": {"name": str(name)}}
            | {"kernelspec": {"language": str(name)}}
            | {"vscode": {"languageId": str(name)}}
        ):
            return not name or "py" in name.lower()  # As in `ipython3` and `pyspark`.
    return True


def _code_cells(text: str, *, is_python: bool) -> Iterator[Cell]:
    _, cells, _ = _members(text, text.index("{"))["cells"]
    for number, (cell, start, _) in enumerate(_values(text, cells), 1):
        if not isinstance(cell, dict):
            raise UncheckedError(f"its cell {number} is not an object")
        if cell.get("cell_type") == "code" and "source" in cell:
            source, start, end = _members(text, start)["source"]
            lines = source if isinstance(source, list) else [source]
            if not all(isinstance(line, str) for line in lines):
                raise UncheckedError(f"the source of its cell {number} is not text")
            yield Cell(
                number, "".join(lines), start, end, is_python and _is_python(cell.get("metadata"))
            )


def _members(text: str, opening: int) -> dict[str, tuple[Any, int, int]]:
    values = _values(text, opening)
    return {key: value for (key, _, _), value in zip(values, values, strict=True)}


def _values(text: str, opening: int) -> Iterator[tuple[Any, int, int]]:
    """Yield what a valid array or object holds, keys included, with where each starts and ends."""
    end = opening + 1
    while (gap := _GAP.match(text, end)) and text[gap.end()] not in "]}":
        value, end = _decode(text, gap.end())
        yield value, gap.end(), end
