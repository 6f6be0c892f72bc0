"""What the linter reports."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from emptyhanded.lint.catalogue import UNCHECKED
from emptyhanded.lint.source import Position, Span, UncheckedError


class Edit(NamedTuple):
    span: Span
    content: str


@dataclass(frozen=True)
class Rewrite:
    """How to mend a finding in its own function."""

    advice: str
    edits: tuple[Edit, ...] = ()
    by_hand: str = ""  # Why only the author can decide, if so.


class Step(NamedTuple):
    """One function on the way from a tool down to a swallow, and the line that goes on."""

    path: Path
    function: str
    position: Position


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    span: Span
    function_line: int = 0  # That of the `def` around it.
    rewrite: Rewrite | None = None
    chain: tuple[Step, ...] = ()


def unchecked(error: UncheckedError) -> Finding:
    span = Span(error.position, error.position)
    return Finding(UNCHECKED, f"This file was not checked, because {error}", span)
