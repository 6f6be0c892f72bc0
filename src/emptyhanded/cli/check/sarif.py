"""Findings as SARIF 2.1.0, with what GitHub's code scanning requires of it."""

import os
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from emptyhanded._text import printable
from emptyhanded.cli.check.ci import fingerprints
from emptyhanded.cli.places import repository_path, repository_root
from emptyhanded.lint.catalogue import RULES, UNCHECKED, UNUSED_NOQA, Rule
from emptyhanded.lint.findings import Step
from emptyhanded.lint.project.run import Entry
from emptyhanded.lint.project.workspace import File
from emptyhanded.lint.source.notebooks.notebook import Notebook
from emptyhanded.lint.source.text import Place

Json = dict[str, object]

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LONGEST_DESCRIPTION = 1024
_ROOT = "%SRCROOT%"


def as_sarif(found: Sequence[Entry], files: Sequence[File]) -> Json:
    rules = [_rule(rule) for rule in RULES.values()]
    results = list(map(_result, found, fingerprints(found)))
    return sarif_document(rules, _invocation(found, files), results)


def sarif_document(rules: list[Json], invocation: Json, results: list[Json]) -> Json:
    driver = {"name": "emptyhanded", "version": version("emptyhanded"), "rules": rules}
    run = {
        "tool": {"driver": driver},
        "originalUriBaseIds": {_ROOT: {"uri": f"{repository_root().as_uri().rstrip('/')}/"}},
        "columnKind": "unicodeCodePoints",
        "invocations": [invocation],
        "results": results,
    }
    return {
        "$schema": _SCHEMA,
        "version": "2.1.0",
        "properties": {"schema_version": 1},
        "runs": [run],
    }


def _rule(rule: Rule) -> Json:
    page = rule.page()
    first_paragraph = " ".join(page.split("\n\n")[2].split())
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": first_paragraph[:_LONGEST_DESCRIPTION]},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"enabled": rule.is_default, "level": _level(rule.code)},
    }


def _level(code: str) -> str:
    return "warning" if code == UNUSED_NOQA else "error"


def _invocation(found: Sequence[Entry], files: Sequence[File]) -> Json:
    """An unchecked file is listed even where EH001 is ignored."""
    reasons = {e.file.path: e.finding.message for e in found if e.finding.code == UNCHECKED}
    unchecked = [file.path for file in files if file.is_unchecked]
    notifications = [
        {
            "level": "warning",
            "message": sarif_message(reasons.get(path, "This file was not checked")),
            "associatedRule": {"id": UNCHECKED},
            "locations": [{"physicalLocation": {"artifactLocation": _artifact(path)}}],
        }
        for path in unchecked
    ]
    # GitHub drops every result of an unsuccessful run, which one bad file should not cause.
    is_successful = len(unchecked) < len(files)
    return {"executionSuccessful": is_successful, "toolExecutionNotifications": notifications}


def _result(entry: Entry, fingerprint: str) -> Json:
    finding = entry.finding
    result: Json = {
        "ruleId": finding.code,
        "ruleIndex": list(RULES).index(finding.code),
        "level": _level(finding.code),
        "message": sarif_message(finding.message),
        "locations": [sarif_location(entry.file.path, entry.function, _region(entry))],
        "partialFingerprints": {"emptyhanded/v1": fingerprint},
    }
    if finding.chain:
        result["codeFlows"] = [{"threadFlows": [{"locations": _flow(finding.chain)}]}]
    return result


def _flow(chain: Sequence[Step]) -> list[Json]:
    deeds = [*(f"calls {step.function}" for step in chain[1:]), "drops the failure"]
    return [
        {
            "nestingLevel": depth,
            "location": sarif_location(path, function, _start(place))
            | {"message": sarif_message(f"{function} {deeds[depth]}")},
        }
        for depth, (path, function, place) in enumerate(chain)
    ]


def _region(entry: Entry) -> dict[str, int]:
    """GitHub requires a result's start and end, each with its line and column."""
    start, end = map(entry.file.place, entry.finding.span)
    column = end.column
    if end.cell is not None and isinstance(notebook := entry.file.source, Notebook):
        column = len(notebook.document.split("\n", end.line)[end.line - 1].rstrip("\r")) + 1
    return _start(start) | {"endLine": end.line, "endColumn": column}


def _start(at: Place) -> dict[str, int]:
    """A notebook's columns are not those of its JSON, so there a region is of whole lines."""
    return {"startLine": at.line, "startColumn": at.column if at.cell is None else 1}


def sarif_location(path: Path, function: str, region: dict[str, int]) -> Json:
    location: Json = {"physicalLocation": {"artifactLocation": _artifact(path), "region": region}}
    if function:
        location["logicalLocations"] = [{"fullyQualifiedName": function, "kind": "function"}]
    return location


def _artifact(path: Path) -> Json:
    shown = repository_path(path)
    if shown.is_absolute():
        return {"uri": shown.as_uri()}
    return {"uri": quote(os.fsencode(shown.as_posix())), "uriBaseId": _ROOT}


def sarif_message(text: str) -> Json:
    """In SARIF's plain text, `{0}` is a placeholder and `[a](b)` is a link."""
    text = re.sub(r"[{}]", r"\g<0>\g<0>", printable(text))
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}
