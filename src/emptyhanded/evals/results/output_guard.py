"""An output may replace only an earlier output of its own kind."""

import json
import re
from pathlib import Path

from emptyhanded._usage import UsageError

_HEAD = 2**16
_STATUS = "(?:PASSED|FAILED|INCOMPLETE|NOTHING_MEASURED)"
_VERSIONED = r'\{\s*"schema_version":\s*\d+,\s*"status":\s*"\w+",\s*'
# By kind, what it is called and how it begins.
_KINDS = {
    "json": ("an eval's JSON report", _VERSIONED + '"suite":'),
    "validation": ("the JSON of a validation", _VERSIONED + '"passed":'),
    "html": ("an eval's HTML report", rf"<!doctype html>(?s:.*)<title>.*: {_STATUS}</title>"),
    "junit": ("a JUnit report", r"<\?xml.*\s*<testsuites\b"),
    "markdown": ("an eval's Markdown report", rf"## .*{_STATUS}"),
    "text": ("an eval's text report", r"FAIL .*\s+Question |NOT MEASURED |Suite .*: [\d,]+ case"),
}


def check_replaceable(path: Path, kind: str) -> None:
    try:
        if not path.is_file():
            return
        with path.open("rb") as file:
            head = file.read(_HEAD)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}.") from None
    text = head.decode(json.detect_encoding(head), errors="replace").strip()
    name, opening = _KINDS[kind]
    if text and not re.match(opening, text):
        raise UsageError(
            f"{path} exists and is not {name}, so it would be lost. "
            "Choose another name, or delete it first."
        )
