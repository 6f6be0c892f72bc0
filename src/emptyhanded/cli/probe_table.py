"""The table of tools and faults."""

import shutil
import sys
from collections.abc import Iterator

from emptyhanded._text import printable
from emptyhanded.cli.terminal import wants_colour
from emptyhanded.faults.fault import KINDS
from emptyhanded.faults.probe.rows import Row

_STYLES = {"swallowed": "1;31", "surfaced": "32", "masked": "33", "unverified": "35", "bold": "1"}

# For a terminal that is too narrow for the words.
_MARKS = {"swallowed": "X", "surfaced": "ok", "masked": "m", "not_reached": ".", "unverified": "?"}
_SHORT = _MARKS | {
    **{"http_500": "500", "http_429": "429", "http_401": "401", "malformed_body": "malformed"},
    **{"db_error": "db", "nonzero_exit": "exit"},
}


def styled(text: str, style: str) -> str:
    text = printable(text)
    wanted = style in _STYLES and wants_colour(sys.stdout)
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if wanted else text


def table(rows: list[Row]) -> Iterator[str]:
    ran = [row for row in rows if row.verdict != "skipped" and row.fault]
    faults = [kind for kind in KINDS if any(row.fault == kind for row in ran)]
    verdicts = {(row.tool, row.fault): row.verdict for row in ran}
    lines = [["tool", *faults]] if ran else []
    for tool in dict.fromkeys(row.tool for row in ran):
        lines.append([tool, *(verdicts.get((tool, fault), "-") for fault in faults)])
    room = shutil.get_terminal_size().columns
    narrow = sys.stdout.isatty() and sum(width + 2 for width in _widths(lines)) - 2 > room
    shown = [[name, *(_SHORT.get(c, c) if narrow else c for c in rest)] for name, *rest in lines]
    widths = _widths(shown)
    for line, cells in zip(lines, shown, strict=True):
        styles = ["bold"] * len(line) if line is lines[0] else ["", *line[1:]]
        yield (
            (" " if narrow else "  ")
            .join(
                styled(cell, style) + " " * (width - len(cell))
                for cell, style, width in zip(cells, styles, widths, strict=True)
            )
            .rstrip()
        )
    if narrow:
        yield "   ".join(f"{styled(mark, verdict)} {verdict}" for verdict, mark in _MARKS.items())


def _widths(lines: list[list[str]]) -> list[int]:
    return [max(map(len, column)) for column in zip(*lines, strict=True)]
