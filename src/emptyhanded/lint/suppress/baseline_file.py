"""The baseline as it is stored: JSON, sorted, with a line for each finding."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from emptyhanded._files import write_output
from emptyhanded._usage import UsageError

SCHEMA_VERSION = 1
MAX_BYTES = 20_000_000
_KIND = "emptyhanded-check-baseline"
_TEXTS = ("path", "function", "code", "at")
_LISTS = ("calls", "through")


class Record(NamedTuple):
    path: str  # From the baseline's folder, with forward slashes.
    function: str
    code: str
    at: str  # The words of the reported clause.
    calls: tuple[str, ...]  # What the clause guards, or for EH202 what the tool calls.
    through: tuple[str, ...]  # The other files that an EH202 chain runs through.


def read(path: Path) -> list[Record]:
    try:
        if path.exists() and not path.is_file():
            raise UsageError("is not a file")
        with path.open("rb") as file:
            return _records(_document(file.read(MAX_BYTES + 1)))
    except FileNotFoundError:
        cause = "does not exist. `--write-baseline` creates it"
    except OSError as error:
        cause = f"cannot be read: {error.strerror}"
    except UsageError as error:
        cause = str(error)
    raise UsageError(f"the baseline {path} {cause}.")


def encoded(records: Iterable[Record]) -> bytes:
    rows = (
        {key: value for key, value in record._asdict().items() if value}
        for record in sorted(records)
    )
    findings = ",".join(f"\n    {json.dumps(row)}" for row in rows)
    head = f'"schema_version": {SCHEMA_VERSION},\n  "kind": "{_KIND}"'
    return f'{{\n  {head},\n  "findings": [{findings}\n  ]\n}}\n'.encode()


def write(path: Path, records: Iterable[Record]) -> None:
    data = encoded(records)
    if len(data) > MAX_BYTES:
        raise UsageError(f"the baseline {path} would be larger than {MAX_BYTES // 10**6} MB.")
    write_output(path, data)


def _document(data: bytes) -> object:
    if len(data) > MAX_BYTES:
        raise UsageError(f"is larger than {MAX_BYTES // 10**6} MB")
    if not data.strip():
        raise UsageError("is empty. Restore it, or delete it and run `--write-baseline`")
    try:
        return json.loads(data)
    except RecursionError as error:
        raise UsageError("is nested too deeply: a baseline has four levels") from error
    except UnicodeDecodeError as error:
        raise UsageError("is not UTF-8") from error
    except ValueError as error:
        if b"\n<<<<<<< " in b"\n" + data:
            remedy = "Keep the lines of both sides, and `check` drops those that are fixed"
            raise UsageError(f"holds a merge conflict. {remedy}") from error
        raise UsageError(f"is not valid JSON: {error}") from error


def _records(document: object) -> list[Record]:
    if not isinstance(document, dict) or document.get("kind") != _KIND:
        raise UsageError(f'was not written by `emptyhanded check`: its "kind" is not "{_KIND}"')
    version, rows = document.get("schema_version"), document.get("findings")
    if type(version) is not int or version < 1:
        raise UsageError("has no valid `schema_version`")
    if version > SCHEMA_VERSION:
        raise UsageError(
            f"has schema_version {version}, and this release reads up to {SCHEMA_VERSION}. "
            "Upgrade emptyhanded"
        )
    if not isinstance(rows, list):
        raise UsageError("has no list of `findings`")
    return [_record(row, f"is damaged: finding {number}") for number, row in enumerate(rows, 1)]


def _record(row: object, subject: str) -> Record:
    if not isinstance(row, dict) or not (row.get("path") and row.get("code")):
        raise UsageError(f"{subject} must be an object with a `path` and a `code`")
    for key, value in row.items():
        if key not in Record._fields:
            raise UsageError(f"{subject} has the unknown field `{key}`")
        if key in _TEXTS and not isinstance(value, str):
            raise UsageError(f"{subject} needs a string as `{key}`")
        if key in _LISTS and not _is_strings(value):
            raise UsageError(f"{subject} needs a list of strings as `{key}`")
    path, function, code, at = (row.get(key, "") for key in _TEXTS)
    calls, through = (tuple(sorted(set(row.get(key, ())))) for key in _LISTS)
    return Record(path, function, code, at, calls, through)


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
