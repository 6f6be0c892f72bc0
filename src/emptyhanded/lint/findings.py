"""What the linter reports."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from emptyhanded.lint.catalogue import DEFAULT_CODES, UNCHECKED
from emptyhanded.lint.index.model import Gives
from emptyhanded.lint.source.text import Place, Span, UncheckedError


class Edit(NamedTuple):
    span: Span
    content: str


class Rewrite(NamedTuple):
    """How to fix a finding in its own function."""

    advice: str
    edits: tuple[Edit, ...] = ()
    by_hand: str = ""  # Why only the author can decide, if so.
    is_in_helper: bool = False  # The finding goes once a helper's None on failure is fixed.
    unsafe: str = ""  # Why the edits may change more than the outage path, if so.


class Step(NamedTuple):
    """One function on the way from a tool down to a swallow, and the line that goes on."""

    path: Path
    function: str
    place: Place


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    span: Span
    function: int | None = None  # Its position among the module's functions, which edits keep.
    rewrite: Rewrite | None = None
    gives: Gives | None = None  # What a swallow leaves the caller with.
    is_latent: bool = False  # A swallow that counts only if a caller makes an empty answer of it.
    is_promoted: bool = False  # Its rule is opt-in, but it is shown: it empties an answer.
    is_suppressed: bool = False
    chain: tuple[Step, ...] = ()
    is_transient: bool = False  # An EH001 that is no fault of the file, so is not cached.

    @property
    def is_default(self) -> bool:
        return self.is_promoted or self.code in DEFAULT_CODES


def unchecked(error: UncheckedError) -> Finding:
    span = Span(error.position, error.position)
    return Finding(
        UNCHECKED,
        f"This file was not checked, because {error}",
        span,
        is_transient=error.is_transient,
    )
