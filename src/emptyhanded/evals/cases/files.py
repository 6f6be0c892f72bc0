"""Cases from JSONL, JSON, YAML, CSV or TSV."""

import dataclasses
import inspect
import pkgutil
from os import PathLike
from pathlib import Path
from typing import Any

from emptyhanded._usage import UsageError, did_you_mean
from emptyhanded.evals.cases import graders
from emptyhanded.evals.cases.case import Case, Grader, listed
from emptyhanded.evals.cases.fault import Fault
from emptyhanded.evals.cases.records import check_keys, is_table, read_records
from emptyhanded.evals.cases.rows import case_record, check_columns

_CASE_KEYS = [field.name for field in dataclasses.fields(Case)]
_FAULT_KEYS = [field.name for field in dataclasses.fields(Fault)]
_GRADERS: dict[str, Any] = {
    "contains": graders.Contains,
    "excludes": graders.Excludes,
    "exact": graders.Exact,
    "regex": graders.Regex,
    "rubric": graders.Rubric,
    "grounded": graders.Grounded,
    "route": graders.Route,
    "calls": graders.Calls,
    "arguments": graders.Arguments,
    "never_calls": graders.NeverCalls,
}


def load_cases(path: str | PathLike[str]) -> list[Case]:
    """Read a JSONL, JSON, YAML, CSV or TSV file. An error names the line and the cause."""
    cases, places = [], dict[str, str]()
    records, are_rows = list(read_records(Path(path), "cases")), is_table(Path(path))
    if are_rows:
        check_columns(Path(path), (name for _, row in records for name in row), _GRADERS)
    for place, record in records:
        try:
            case = _case(case_record(record, _GRADERS) if are_rows else record)
        except (TypeError, ValueError) as error:
            raise UsageError(f"{place}: {error}") from None
        if case.id in places:
            raise UsageError(f"{place}: the id `{case.id}` is already used at {places[case.id]}.")
        places[case.id] = place
        cases.append(case)
    return cases


def _case(record: dict[str, Any]) -> Case:
    check_keys(record, _CASE_KEYS, "id", "turns" if record.get("turns") else "input")
    fields = {key: value for key, value in record.items() if value is not None}
    if type(fields["id"]) is int:
        fields["id"] = str(fields["id"])
    fields["faults"] = [_fault(each) for each in listed(fields.get("faults", []))]
    fields["graders"] = [_grader(each) for each in listed(fields.get("graders", []))]
    return Case(**fields)


def _fault(record: Any) -> Fault:
    if not isinstance(record, dict):
        raise ValueError(f'a fault is written {{"kind": ..., "tool": ...}}, not {record!r:.40}.')
    check_keys(record, _FAULT_KEYS, "kind")
    fields = {key: value for key, value in record.items() if value is not None}
    if isinstance(path := fields.get("error"), str):
        try:
            fields["error"] = pkgutil.resolve_name(path if "." in path else f"builtins.{path}")
        except (ImportError, AttributeError, ValueError):
            raise ValueError(f"cannot find the exception `{path}`.") from None
    return Fault(**fields)


def _grader(record: Any) -> Grader:
    record = {record: None} if isinstance(record, str) else record
    if not isinstance(record, dict) or not record:
        raise ValueError(f'a grader is written as in {{"contains": "text"}}, not {record!r:.40}.')
    kinds = [key for key in record if key in _GRADERS]
    if not kinds:
        first = str(next(iter(record)))
        hint = did_you_mean(first, _GRADERS) or f" Choose from {', '.join(_GRADERS)}."
        raise ValueError(f"unknown grader `{first}`.{hint}")
    if len(kinds) > 1:
        raise ValueError(f"`{kinds[0]}` and `{kinds[1]}` are two graders: make each its own item.")
    kind, value = kinds[0], record[kinds[0]]
    parameters = inspect.signature(_GRADERS[kind]).parameters.values()
    defaults = {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}
    check_keys(record, [kind, *defaults])
    options = {key: option for key, option in record.items() if key != kind}
    for key, option in options.items():
        if type(option) is not type(defaults[key]):
            raise ValueError(f"`{key}` takes a value like {defaults[key]!r}, not {option!r:.40}.")
    if kind == "arguments":
        return _arguments(value)
    values = [] if value is None else [value] if kind == "exact" else listed(value)
    try:
        inspect.signature(_GRADERS[kind]).bind(*values)
    except TypeError:
        raise ValueError(f"`{kind}` needs {'one' if values else 'a'} value.") from None
    grader: Grader = _GRADERS[kind](*values, **options)
    return grader


def _arguments(value: Any) -> Grader:
    if isinstance(value, dict) and len(value) == 1:
        ((tool, arguments),) = value.items()
        if isinstance(arguments, dict):
            return graders.Arguments(tool, **arguments)
    raise ValueError('`arguments` is written {"tool_name": {"argument": value}}.')
