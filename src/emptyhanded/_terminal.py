"""Colour and table layout for every command."""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from emptyhanded._text import printable

Cell = str | tuple[str, str]  # Text, or text and its style.

_STYLES = {
    "bold": "1",
    "bad": "1;31",
    "good": "1;32",
    "margin": "1;34",
    "help": "1;36",
    "red": "31",
    "green": "32",
    "warning": "33",
    "unsure": "35",
}


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR"):
        return True
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def paint(text: str, style: str, colour: bool) -> str:
    """Make `text` safe to print, and style it if `colour` is on. The style "" is plain."""
    text = printable(text)
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour and style else text


def width(text: str) -> int:
    """Return how many terminal cells the text fills."""
    shown = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in shown)


def columns(
    rows: Iterable[Sequence[Cell]], indent: str = "", *, gap: str = "  ", colour: bool = False
) -> Iterator[str]:
    """Yield a line for each row, with the columns aligned on the left."""
    table = [[(cell, "") if isinstance(cell, str) else cell for cell in row] for row in rows]
    widths = [max(width(text) for text, _ in column) for column in zip(*table, strict=True)]
    for row in table:
        cells = (
            paint(text, style, colour) + " " * (room - width(text))
            for (text, style), room in zip(row, widths, strict=True)
        )
        yield (indent + gap.join(cells)).rstrip()
