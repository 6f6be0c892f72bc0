"""The table of tools and faults."""

import shutil
import sys
from collections.abc import Iterator

from emptyhanded._terminal import columns, paint, wants_colour, width
from emptyhanded.faults.probe.rows import Row
from emptyhanded.intercept.fault import KINDS, MADE_UP_BODIES

_STYLES = {
    "swallowed": "bad",
    "surfaced": "green",
    "masked": "warning",
    "caught": "warning",
    "unverified": "unsure",
    "bold": "bold",
}

# For a terminal that is too narrow for the words.
_MARKS = {"swallowed": "X", "surfaced": "ok", "masked": "m", "not_reached": ".", "unverified": "?"}
_SHORT = _MARKS | {
    **{"http_500": "500", "http_429": "429", "http_401": "401", "malformed_body": "malformed"},
    **{"db_error": "db", "nonzero_exit": "exit"},
}


def styled(text: str, style: str) -> str:
    return paint(text, _STYLES.get(style, ""), wants_colour(sys.stdout))


def cells(rows: list[Row]) -> list[list[str]]:
    """The heading, then a line for each tool that ran."""
    ran = [row for row in rows if row.verdict != "skipped" and row.fault]
    faults = [kind for kind in KINDS if any(row.fault == kind for row in ran)]
    faults.sort(key=MADE_UP_BODIES.__contains__)
    verdicts = {(row.tool, row.fault): "caught" if row.caught else row.verdict for row in ran}
    lines = [["tool", *faults]] if ran else []
    for tool in dict.fromkeys(row.tool for row in ran):
        lines.append([tool, *(verdicts.get((tool, fault), "-") for fault in faults)])
    return lines


def table(rows: list[Row]) -> Iterator[str]:
    lines = cells(rows)
    widest = max(map(width, columns(lines)), default=0)
    narrow = sys.stdout.isatty() and widest > shutil.get_terminal_size().columns
    painted = []
    for line in lines:
        texts = [line[0], *(_SHORT.get(text, text) if narrow else text for text in line[1:])]
        styles = ["bold"] * len(line) if line is lines[0] else ["", *line[1:]]
        painted.append(
            [(text, _STYLES.get(style, "")) for text, style in zip(texts, styles, strict=True)]
        )
    yield from columns(painted, gap=" " if narrow else "  ", colour=wants_colour(sys.stdout))
    if narrow:
        yield "   ".join(f"{styled(mark, verdict)} {verdict}" for verdict, mark in _MARKS.items())
