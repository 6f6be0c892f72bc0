"""A spreadsheet's row as the record of a case, which has a column for each grader."""

import difflib
import json
import re
import warnings
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from emptyhanded._text import printable
from emptyhanded._usage import UsageError
from emptyhanded.evals.cases.case import listed
from emptyhanded.evals.cases.records import check_keys, without_repeats

_TEXTS = ("id", "input", "expected_output", "reference_output")
_DATA = ("faults", "graders", "metadata")
_OTHERS = ("turns", "fault", "tool", "fallback_tools", "must_pass")
_TOOL_LISTS = ("calls", "never_calls")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def check_columns(path: Path, names: Iterable[str], graders: Collection[str]) -> None:
    """A sheet may have columns of its own, but one that was meant as a grader must not pass."""
    extra = [name for name in dict.fromkeys(names) if name not in _columns(graders)]
    for name in extra:
        for close in difflib.get_close_matches(name, _columns(graders), n=1, cutoff=0.8):
            raise UsageError(f"{path}: unknown column `{name}`. Did you mean `{close}`?")
    if unexpected := [printable(name) for name in extra if name != "notes"]:
        message = f"these columns are kept as metadata, and check nothing: {', '.join(unexpected)}"
        warnings.warn_explicit(message, UserWarning, str(path), 1)


def _columns(graders: Collection[str]) -> tuple[str, ...]:
    return (*_TEXTS, *_OTHERS, *graders, *_DATA)


def case_record(row: dict[str, Any], graders: Collection[str]) -> dict[str, Any]:
    for name, cells in row.items():
        if isinstance(cells, list) and name in (*_TEXTS, *_DATA, *_OTHERS) and name != "turns":
            raise ValueError(f"the column `{name}` is given twice.")
    record = {name: row[name] for name in _TEXTS if name in row}
    record |= {name: _data(name, row[name]) for name in _DATA if name in row}
    if "turns" in row:
        record["turns"] = listed(row["turns"])
    record["fallback_tools"] = _names(row.get("fallback_tools", ""))
    record["must_pass"] = _truth("must_pass", row.get("must_pass", "no"))
    if isinstance(metadata := record.setdefault("metadata", {}), dict):
        metadata |= {name: row[name] for name in row if name not in _columns(graders)}
    if "fault" in row or "tool" in row:
        check_keys(row, row, "fault", "tool")
        fault = {"kind": row["fault"].lower(), "tool": row["tool"]}
        record["faults"] = [fault, *listed(record.get("faults", []))]
    own = [each for name in row if name in graders for each in _graders(name, listed(row[name]))]
    record["graders"] = [*own, *listed(record.get("graders", []))]
    return record


def _graders(kind: str, cells: Collection[str]) -> list[Any]:
    if kind in _TOOL_LISTS:
        return [{kind: _names(" ".join(cells))}]
    if kind in ("contains", "excludes", "route"):
        return [{kind: list(cells)}]
    if kind == "grounded":
        return [kind for cell in cells if _truth(kind, cell)]
    return [{kind: _data(kind, cell) if kind == "arguments" else cell} for cell in cells]


def _names(cell: str) -> list[str]:
    return re.findall(r"[^\s,;]+", cell)


def _truth(column: str, cell: str) -> bool:
    if cell.lower() not in _TRUTHS:
        raise ValueError(f"`{column}` takes true or false, not {cell!r:.40}.")
    return _TRUTHS[cell.lower()]


def _data(column: str, cell: str) -> Any:
    try:
        return json.loads(cell, object_pairs_hook=without_repeats)
    except (json.JSONDecodeError, RecursionError):
        hint = " For one fault, use the columns `fault` and `tool`." * (column == "faults")
        raise ValueError(f"the column `{column}` takes JSON, not {cell!r:.40}.{hint}") from None
