"""How `check` shows a finding."""

import difflib
import sys
from collections.abc import Iterator, Sequence

from emptyhanded._terminal import paint, wants_colour, width
from emptyhanded.cli.places import shown_path
from emptyhanded.lint.catalogue import RULES
from emptyhanded.lint.findings import Edit
from emptyhanded.lint.fix.safety import Safety
from emptyhanded.lint.project.run import Entry
from emptyhanded.lint.project.workspace import File
from emptyhanded.lint.source.text import Place, Position, Source, Span, UncheckedError

Line = list[tuple[str, str]]  # Pieces of text, each with its style.

_DIFF_STYLES = {"-": "red", "+": "green", " ": ""}
_WIDEST = 160
_LONGEST_DIFF = 24


def as_json(entry: Entry) -> dict[str, object]:
    file, finding, rewrite = entry.file, entry.finding, entry.finding.rewrite
    fix = rewrite and {
        "applicability": entry.safety.value,
        "message": _advice(entry),
        "edits": [{"content": content, **_extent(file, span)} for span, content in _edits(entry)],
    }
    return {
        "schema_version": 1,
        "code": finding.code,
        "name": RULES[finding.code].name,
        "message": finding.message,
        "filename": str(file.path),
        "cell": None,
        **_extent(file, finding.span),
        "noqa_row": file.place(finding.span.start).row,
        "url": None,
        "fix": fix,
        "chain": [
            {"filename": str(path), "function": name, "cell": at.cell, "location": _location(at)}
            for path, name, at in finding.chain
        ],
    }


def _extent(file: File, span: Span) -> dict[str, object]:
    start, end = map(file.place, span)
    cell = {} if start.cell is None else {"cell": start.cell}
    return {**cell, "location": _location(start), "end_location": _location(end)}


def _location(at: Place) -> dict[str, int]:
    return {"row": at.row, "column": at.column}


def print_entries(found: Sequence[Entry], *, is_full: bool) -> None:
    colour = wants_colour(sys.stdout)
    for entry in found:
        for line in _full(entry) if is_full else [_headline(entry)]:
            print("".join(paint(text, style, colour) for text, style in line))


def _headline(entry: Entry) -> Line:
    finding = entry.finding
    at = entry.file.place(finding.span.start)
    return [
        (shown_path(entry.file.path), "bold"),
        (f":{at.label}:{at.column}: ", ""),
        (finding.code, "bad"),
        (f"{' [*]' if entry.safety is Safety.SAFE else ''} {finding.message}", ""),
    ]


def _full(entry: Entry) -> Iterator[Line]:
    yield _headline(entry)
    finding = entry.finding
    try:
        source = entry.file.source
    except UncheckedError:
        source = Source("")
    margin = " " * len(str(finding.span.start.line + 2))
    if source.text and (finding.function is not None or finding.span.start != (1, 0)):
        yield from _excerpt(source, finding.span, margin)
    for depth, (path, function, place) in enumerate(finding.chain[1:], 1):
        verb = "drops the failure" if depth == len(finding.chain) - 1 else "calls on"
        where = f"{shown_path(path)}:{place.label}"
        yield [(f"{margin} = ", "margin"), (f"{where}: {function} {verb}", "")]
    if finding.rewrite:
        yield [("help: ", "help"), (_advice(entry), "bold")]
        yield from _diff(source, _edits(entry), margin)
    yield []


def _advice(entry: Entry) -> str:
    assert entry.finding.rewrite is not None
    advice = entry.finding.rewrite.advice
    if entry.wrap and entry.wrap.edits and not entry.wrap.by_hand and not entry.finding.chain:
        advice += ", and wrap the tool"
    verdict = "Unsafe" if entry.safety is Safety.UNSAFE else "By hand"
    return f"{advice}. {verdict}, because {entry.obstacle}" if entry.obstacle else advice


def _edits(entry: Entry) -> list[Edit]:
    own = entry.finding.rewrite.edits if entry.finding.rewrite else ()
    wrap = entry.wrap.edits if entry.wrap and not entry.wrap.by_hand else ()
    return sorted(dict.fromkeys([*wrap, *own]), key=lambda edit: edit.span)


def _excerpt(source: Source, span: Span, margin: str) -> Iterator[Line]:
    start, end = span
    yield [(f"{margin} |", "margin")]
    last = len(source.lines) - (source.lines[-1] == "")
    for number in range(max(start.line - 2, 1), min(start.line + 2, last) + 1):
        text, place = source.shown(source.lines[number - 1]), source.place(Position(number, 0))
        if text is None or place.cell != source.place(start).cell:
            continue
        row = place.row
        yield [(f"{row:>{len(margin)}} |", "margin"), (f" {_clipped(text)}".rstrip(), "")]
        before = _width(text[: start.column])
        if number == start.line and before < _WIDEST:
            length = min(_width(text[: end.column]), _WIDEST) - before
            yield [(f"{margin} | ", "margin"), (" " * before + "^" * max(length, 1), "bad")]
    yield [(f"{margin} |", "margin")]


def _diff(source: Source, edits: Sequence[Edit], margin: str) -> Iterator[Line]:
    if not edits:
        return
    rows = [row for group in _near_each_other(edits) for row in _hunks(source, group)][1:]
    if len(rows) > _LONGEST_DIFF:  # A long block that only moves left.
        rows = [*rows[: _LONGEST_DIFF // 2], "@", *rows[-_LONGEST_DIFF // 2 :]]
    for row in filter(lambda row: row.strip(), rows):
        if row.startswith("@"):
            yield [(f"{margin} ...", "margin")]
        elif (text := source.shown(row[1:])) is not None:
            yield [(f"{margin} {row[0]} {_clipped(text)}".rstrip(), _DIFF_STYLES[row[0]])]


def _near_each_other(edits: Sequence[Edit]) -> list[list[Edit]]:
    groups: list[list[Edit]] = []
    for edit in edits:
        if groups and edit.span.start.line <= groups[-1][-1].span.end.line + 3:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    return groups


def _hunks(source: Source, edits: Sequence[Edit]) -> list[str]:
    """Compare only the lines around the edits: a diff of the whole file is slow."""
    skipped = max(edits[0].span.start.line - 2, 0)
    part = Source("\n".join(source.lines[skipped : edits[-1].span.end.line + 1]))
    moved = [
        (Span(*(Position(line - skipped, column) for line, column in span)), content)
        for span, content in edits
    ]
    return list(difflib.unified_diff(part.lines, part.edited(moved).lines, n=1, lineterm=""))[2:]


def _clipped(text: str) -> str:
    text = text.replace("\f", "").expandtabs(4)
    return text if len(text) <= _WIDEST else f"{text[:_WIDEST]}..."


def _width(text: str) -> int:
    return width(_clipped(text))
