"""What is known of a value, and how values combine."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

import libcst as cst

from emptyhanded.knowledge.fields import EXIT_STATUS_FIELDS, FAILED, flat_name
from emptyhanded.knowledge.phrases import claims_absence, hints_at_failure
from emptyhanded.lint.index.effects import Effect
from emptyhanded.lint.index.model import Function, Gives
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.names import (
    names_error,
    names_success,
    spells_empty,
    vocabulary,
    words,
)
from emptyhanded.lint.source.cst import dotted_name


class Kind(IntEnum):
    UNKNOWN = auto()
    GIVEN = auto()  # An argument, or made from arguments alone.
    CONSTANT = auto()
    FALSY = auto()  # None, "", 0 or False.
    EMPTY = auto()  # An empty collection, or an envelope around one.
    ABSENCE = auto()  # Text saying that there is nothing.
    COLLECTION = auto()
    ERROR = auto()  # It says, or may say, that something failed.


class Channel(Enum):
    OTHER = auto()
    HTTP = auto()  # A raw response: an error status does not raise.
    PROCESS = auto()  # Nor does a bad exit code.
    GATHERED = auto()  # Exceptions arrive as items.
    RESULT = auto()  # Our own Ok, Empty or Err.


class Depth(Enum):
    WHOLE = auto()
    FIELD = auto()
    DERIVED = auto()
    ITEM = auto()


@dataclass(eq=False)
class Reply:
    """What a call gave back or a parameter holds, and how the function goes on to examine it."""

    node: cst.CSTNode
    effect: Effect
    channel: Channel = Channel.OTHER
    helper: Function | None = None
    # What a helper's failure looks like here, by the helper's reference and what it gives.
    blanks: dict[tuple[str, Gives], Value] = dataclasses.field(default_factory=dict)
    fields: set[str] = dataclasses.field(default_factory=set)
    compared_with: set[int] = dataclasses.field(default_factory=set)
    type_tested: set[str] = dataclasses.field(default_factory=set)
    is_searched_for_failure: bool = False  # As by `"rate limit" in reply.text`.
    is_graphql: bool = False
    passed_on: bool = False  # To a function that may check it.

    @property
    def name(self) -> str:
        """That of the function or the property that gave it: `get`, for `self.api.get(...)`."""
        return last_name(dotted_name(self.node).removesuffix(".()"))

    @property
    def is_file(self) -> bool:
        """Whether it is what a file holds. An "error" in that is data."""
        return self.name in ("open", "read_text")

    @property
    def gives_error(self) -> bool:
        return any(gives == "error" for _, gives in self.blanks)


_ERROR_STATUSES = range(400, 600)
_PAGING_WORDS = vocabulary("total count cursor next page more offset limit")
_FLAGS = (*FAILED, 404)
NO_LITERAL = object()
YIELDED = "<yielded>"  # The variable that stands for all that a generator has yielded.
BLANK = (Kind.FALSY, Kind.EMPTY, Kind.ABSENCE)
COLLECTIONS = (Kind.EMPTY, Kind.COLLECTION)


class Value(NamedTuple):
    kind: Kind = Kind.UNKNOWN
    truth: bool | None = None
    literal: object = NO_LITERAL
    lost: bool = False  # But for the failure, it would hold more.
    reply: Reply | None = None
    depth: Depth = Depth.WHOLE
    field: str = ""
    is_written_out: bool = False
    maker: str = ""  # The class that was called to make it.

    @property
    def effect(self) -> Effect:
        return self.reply.effect if self.reply else Effect.NONE

    @property
    def is_data(self) -> bool:
        return self.kind is Kind.COLLECTION or (self.kind is Kind.UNKNOWN and bool(self.effect))

    @property
    def is_flag(self) -> bool:
        return isinstance(self.literal, bool) or self.literal in _FLAGS

    @property
    def is_raw_reply(self) -> bool:
        return self.effect >= Effect.LIKELY and self.depth is not Depth.ITEM

    @property
    def is_result(self) -> bool:
        is_whole = self.depth is Depth.WHOLE and self.kind is Kind.UNKNOWN
        return is_whole and self.reply is not None and self.reply.channel is Channel.RESULT

    @property
    def may_be_empty(self) -> bool:
        """True of a collection, unless its items are written out."""
        return self.kind in COLLECTIONS and not self.is_written_out

    @property
    def follows_failure(self) -> bool:
        return self.lost or self.kind is Kind.ERROR


UNKNOWN = Value()
EMPTY = Value(Kind.EMPTY, truth=False)
ERROR = Value(Kind.ERROR, truth=True)
NONE = Value(Kind.FALSY, truth=False, literal=None)


def constant(literal: object) -> Value:
    if isinstance(literal, str):
        return text(literal)._replace(literal=literal)
    if isinstance(literal, dict) and literal:
        return record([labelled(str(key), constant(part)) for key, part in literal.items()])
    if literal:
        return Value(Kind.CONSTANT, truth=True, literal=literal)
    if isinstance(literal, list | tuple | set | dict):
        return EMPTY
    return Value(Kind.FALSY, truth=False, literal=literal)


@lru_cache(maxsize=10_000)
def text(said: str) -> Value:
    if not said:
        return Value(Kind.FALSY, truth=False)
    if claims_absence(said.replace("{}", "1")):
        return Value(Kind.ABSENCE, truth=True)
    if hints_at_failure(said) or said.lower().strip() in ("unknown", "retry"):
        return ERROR
    if spells_empty(said):
        return Value(Kind.EMPTY, truth=True)
    return Value(Kind.CONSTANT, truth=True)


def labelled(name: str, value: Value) -> Value:
    """Read a value by the name it goes under: `error="x"` and `success=False` are errors."""
    if not name or value.kind is Kind.ABSENCE:
        return value
    if names_error(name) and value.truth is not False and value.kind is not Kind.GIVEN:
        return value._replace(kind=Kind.ERROR)
    if names_success(name) and value.literal is False:
        return value._replace(kind=Kind.ERROR)
    if words(name)[-1:] in (("status",), ("code",)) and value.literal in _ERROR_STATUSES:
        return value._replace(kind=Kind.ERROR)
    if flat_name(name) in EXIT_STATUS_FIELDS and type(value.literal) is int and value.literal:
        return value._replace(kind=Kind.ERROR)
    if value.kind is Kind.UNKNOWN and _PAGING_WORDS.intersection(words(name)):
        return Value(Kind.GIVEN)  # It describes the rows, and is no data of its own.
    return value


def record(parts: Sequence[Value], maker: str = "") -> Value:
    """Return the value of a dict, tuple or object with these parts."""
    kinds = {part.kind for part in parts}
    lost = any(part.lost for part in parts)
    # Beside "not found", a bare flag such as `status="error"` does not say that anything broke.
    if Kind.ABSENCE in kinds and all(p.is_flag for p in parts if p.kind is Kind.ERROR):
        return Value(Kind.ABSENCE, True, lost=lost)
    if Kind.ERROR in kinds:
        return ERROR
    if any(part.is_data for part in parts):
        lost = any(part.lost and part.kind is not Kind.FALSY for part in parts)
        # An envelope holds rows and nothing else that was fetched. Anything more is a record.
        is_envelope = all(part.may_be_empty for part in parts if part.is_data)
        kind = Kind.COLLECTION if is_envelope else Kind.UNKNOWN
        return derived(parts)._replace(kind=kind, truth=True, lost=lost, maker=maker)
    if Kind.EMPTY in kinds:
        lost = any(part.lost and part.kind is Kind.EMPTY for part in parts)
        return Value(Kind.EMPTY, True, lost=lost, maker=maker)
    if Kind.FALSY in kinds and kinds <= {Kind.FALSY, Kind.GIVEN}:
        return Value(Kind.FALSY, True, lost=lost, maker=maker)
    return Value(Kind.GIVEN if kinds <= {Kind.GIVEN} else Kind.UNKNOWN, True, maker=maker)


def derived(inputs: Iterable[Value]) -> Value:
    """Return what is left to know of something computed from `inputs` in an unknown way."""
    kinds: set[Kind] = set()
    origin, strongest, lost = UNKNOWN, -1, False
    for each in inputs:
        kinds.add(each.kind)
        lost = lost or (each.lost and each.kind not in BLANK)
        if (effect := each.reply.effect if each.reply else 0) > strongest:
            origin, strongest = each, effect
    depth = Depth.ITEM if origin.depth is Depth.ITEM else Depth.DERIVED
    kind = Kind.UNKNOWN
    if Kind.ERROR in kinds:
        kind = Kind.ERROR
    elif Kind.GIVEN in kinds and kinds <= {Kind.GIVEN, Kind.CONSTANT, Kind.FALSY}:
        kind = Kind.GIVEN
    return Value(kind, lost=lost, reply=origin.reply, depth=depth)


def added(container: Value, item: Value, *, spread: bool) -> Value:
    """Return the container with the item in it. `spread` is `extend`, not `append`."""
    if Kind.ERROR in (container.kind, item.kind):
        return ERROR if item.kind is Kind.ERROR else container
    if spread and item.kind in (Kind.EMPTY, Kind.FALSY):
        return container._replace(lost=container.lost or (item.lost and item.kind is Kind.EMPTY))
    lost = container.lost or (item.lost and item.kind is not Kind.FALSY)
    if container.kind in COLLECTIONS:
        return Value(Kind.COLLECTION, lost=lost, reply=item.reply, depth=Depth.DERIVED)
    return container._replace(kind=Kind.UNKNOWN, truth=None, literal=NO_LITERAL, lost=lost)


def either(first: Value, second: Value) -> Value:
    """Return what holds of a value that is one or the other."""
    if first is second or first == second:
        return first
    truth = first.truth if first.truth == second.truth else None
    kinds = {first.kind, second.kind}
    origin = first if first.reply and first.effect >= second.effect else second
    if len(kinds) == 1:
        kind = first.kind
    elif Kind.ERROR in kinds:
        kind = Kind.ERROR
    elif kinds <= {*BLANK}:
        kind = Kind.ABSENCE if Kind.ABSENCE in kinds else Kind.EMPTY
    else:
        kind = Kind.COLLECTION if kinds.intersection(COLLECTIONS) else Kind.UNKNOWN
    # One that was refilled on either path has a fallback, so it is not known to be short.
    is_refilled = any(not each.lost and each.kind not in BLANK for each in (first, second))
    lost = (first.lost or second.lost) and not is_refilled
    return origin._replace(kind=kind, truth=truth, literal=NO_LITERAL, lost=lost)
