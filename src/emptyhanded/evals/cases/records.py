"""Read the objects in a JSONL, JSON, YAML, CSV or TSV file, each with its line."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from emptyhanded._usage import UsageError, did_you_mean
from emptyhanded.evals._util import read_bytes
from emptyhanded.evals.cases.table_records import table_records

MAX_BYTES = 256 * 2**20
MAX_DEPTH = 50

_BETWEEN = re.compile(r"[\s,\ufeff\x1a]*")  # Files joined by `cat` keep their byte-order marks.


def read_records(path: Path, what: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield "file:line" and the object there. `what` names the objects, in the plural."""
    data = read_bytes(path, MAX_BYTES)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        form = '"CSV UTF-8"' if is_table(path) else "UTF-8"
        raise UsageError(f"{path}:{line}: this is not UTF-8. Save the file as {form}.") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if path.suffix.lower() in (".yaml", ".yml"):
        from emptyhanded.evals.cases.yaml_records import yaml_records

        found = yaml_records(text, path, what)
    elif is_table(path):
        found = table_records(text, path)
    else:
        found = _json_records(text, path)
    line = 0
    for line, record in found:
        if not isinstance(record, dict):
            raise UsageError(f"{path}:{line}: expected an object with keys, not {record!r:.40}.")
        if _is_deeper(record, MAX_DEPTH):
            raise UsageError(f"{path}:{line}: this is nested more than {MAX_DEPTH} deep.")
        if (version := record.pop("schema_version", 1)) not in (1, "1"):
            raise UsageError(f"{path}:{line}: schema_version {version!r} needs a newer release.")
        yield f"{path}:{line}", record
    if not line:
        raise UsageError(f"{path} holds no {what}.")


def is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv")


def check_keys(record: dict[str, Any], known: Collection[str], *required: str) -> None:
    for key in record:
        if key not in known:
            hint = did_you_mean(str(key), known) or f" The keys are {', '.join(known)}."
            raise ValueError(f"unknown key `{key}`.{hint}")
    for key in required:
        if record.get(key) is None:
            raise ValueError(f"`{key}` is missing.")


def _json_records(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """One object after another, on a line each or not, or the same inside one array."""
    decoder = json.JSONDecoder(object_pairs_hook=without_repeats)
    text = text.rstrip()
    position = counted = _skip(text, 0)
    if text.startswith("[", position) and text.endswith("]"):
        text, position = text[:-1], position + 1
    line = text.count("\n", 0, counted) + 1
    while (position := _skip(text, position)) < len(text):
        line += text.count("\n", counted, position)
        counted = position
        try:
            record, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            # A line that is cut short is noticed only on the next.
            cut_short = error.colno == 1 and text.startswith("{", error.pos)
            where = f"{line}" if cut_short else f"{error.lineno}:{error.colno}"
            problem = "the object is not closed" if cut_short else error.msg.removesuffix(" at")
            problem = _habit(text, error.pos) or problem
            raise UsageError(f"{path}:{where}: this is not valid JSON: {problem}.") from None
        except ValueError as error:
            raise UsageError(f"{path}:{line}: {error}") from None
        except RecursionError:
            raise UsageError(f"{path}:{line}: this is nested more than {MAX_DEPTH} deep.") from None
        yield line, record


def _habit(text: str, position: int) -> str | None:
    """What people often write that JSON lacks."""
    if text.startswith("```", position):
        return "take the Markdown fence out"
    if text.startswith(("#", "//", "/*"), position):
        return "JSON has no comments"
    # Python 3.13 points at the comma, and earlier ones at the bracket.
    if re.match(r",\s*[]}]", text[len(text[:position].rstrip().removesuffix(",")) :]):
        return "take out the comma before the closing bracket"
    return None


def _skip(text: str, position: int) -> int:
    gap = _BETWEEN.match(text, position)
    return gap.end() if gap else position


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if key in record:
            raise ValueError(f"the key `{key}` is given twice.")
        record[key] = value
    return record


def _is_deeper(value: Any, limit: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return limit == 0 or any(_is_deeper(item, limit - 1) for item in items)
