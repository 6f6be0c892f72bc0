"""Tell whether a value holds no data.

Calling data empty is the worse mistake, so whatever is not understood counts as data.
"""

import dataclasses
import enum
import itertools
import json
import numbers
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sized
from types import SimpleNamespace
from typing import Any, Literal

from pydantic import BaseModel, RootModel

from emptyhanded.knowledge import phrases
from emptyhanded.knowledge.fields import (
    BAD_STATUS,
    FINISHED_STATUS,
    GOOD_STATUS,
    Role,
    names_completion,
    names_the_total,
    names_trouble,
    role_of,
)
from emptyhanded.runtime.packages import is_from_framework

MAX_JSON_CHARACTERS = 16_000
MAX_DEPTH = 6
MAX_FIELDS = 10_000

# "failed" is an empty collection beside a report of failure.
Content = Literal["data", "empty", "failed"]
Sign = Literal[
    "data",
    "identity",  # Data that makes it a record of something, such as an `id`
    "detail",  # A scalar that is data, unless it stands beside an error in an envelope
    "empty",  # An empty collection
    "envelope",  # ... under a name such as `results`, which no record would give it
    "context",  # Bookkeeping in an envelope, but data anywhere else
    "neutral",
    "doubt",
    "success",
    "bad_status",  # Of the lookup, or else of a job that was found
    "blank_error",  # What `str()` makes of a timeout, and how some services say "no error"
    "error",
]
Fields = Iterable[tuple[object, object]]

_EMPTY_JSON = re.compile(r"\s*(?:\[\s*\]|\{\s*\}|null)\s*")
_JSON_OBJECT = re.compile(r"\s*\{")
_HOLE = re.compile(r"\[\s*\]|\{\s*\}|null")
_SCALARS = frozenset({str, int, float, bool})
_TELLING_METADATA = ("count", "error", "caveat", "success", "status", "message")
_LONGEST_MESSAGE = 2000


def is_empty(value: object) -> bool:
    """Whether `value` holds no data: the usual `empty_when`.

    True for `None`, an empty collection or data frame, an envelope with nothing in it such as
    `{"results": [], "total": 0}` (as a mapping, model or dataclass), and the JSON text of those.
    False for `0`, `False` and `""`, for a record such as `{"name": "Ada", "tags": []}`, and for an
    envelope that reports an error or more pages.
    """
    return content_of(value) == "empty"


def is_plainly_data(value: Any) -> bool:
    """A quick yes for what most calls return. A no settles nothing: ask `content_of`."""
    kind = type(value)
    if kind is list:
        return bool(value)
    if kind is not dict:
        return kind in _SCALARS and (
            kind is not str or not _HOLE.search(value, 0, MAX_JSON_CHARACTERS)
        )
    holes = not value
    for name, field in value.items():
        if type(field) not in _SCALARS:
            if type(field) is list and field and role_of(name) in ("payload", "other"):
                return True
            holes = True
    return not holes


def content_of(value: object, arguments: Collection[object] = ()) -> Content:
    """Judge a value. A field that repeats one of the call's `arguments` is not data."""
    signs: set[Sign] = set()
    for sign in _bounded_signs(value, arguments):
        if sign in ("data", "identity"):
            return "data"
        signs.add(sign)
    if "empty" not in signs:
        return "data"
    if "envelope" in signs and _has_error(signs):
        return "failed"
    if "detail" in signs or ("context" in signs and "envelope" not in signs):
        return "data"
    return _content_beside_empty(signs)


def content_of_declared_empty(value: object) -> Content:
    """Judge a value that its author's predicate calls empty, by what stands beside that."""
    return _content_beside_empty(set(_bounded_signs(value, ())))


def _content_beside_empty(signs: set[Sign]) -> Content:
    if _has_error(signs) or ("bad_status" in signs and "identity" not in signs):
        return "failed"
    return "data" if "doubt" in signs or "bad_status" in signs else "empty"


def _has_error(signs: set[Sign]) -> bool:
    return "error" in signs or ("blank_error" in signs and "success" not in signs)


def _bounded_signs(value: object, arguments: Collection[object]) -> Iterator[Sign]:
    """Every field gives a sign, so this also bounds the work."""
    signs = _signs(_parsed(value), arguments, 0)
    yield from itertools.islice(signs, MAX_FIELDS)
    if next(signs, None):
        yield "doubt"


def _parsed(value: object) -> object:
    """What JSON text stands for, if that could be empty. Any other value is left as it is."""
    if not isinstance(value, str) or len(value) > MAX_JSON_CHARACTERS:
        return value
    if _EMPTY_JSON.fullmatch(value) or (_JSON_OBJECT.match(value) and _HOLE.search(value)):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def _signs(value: Any, arguments: Collection[object], depth: int) -> Iterator[Sign]:
    if isinstance(value, RootModel):
        value = value.root
    fields = fields_of(value)
    if fields is None:
        yield "empty" if is_bare_empty(value) else "data"
    elif depth > MAX_DEPTH:
        yield "data"
    else:
        for name, field in fields:
            yield from _signs_of_field(name, field, arguments, depth + 1)


def fields_of(value: Any) -> Fields | None:
    """The named parts of a value that has some."""
    kind = type(value)
    if kind is list or kind is str:
        return None
    if kind is dict or isinstance(value, Mapping):
        return value.items() if len(value) else None
    if kind is tuple and 0 < len(value) <= 3:  # Such as `rows, total`
        return [("count" if type(item) is int else "", item) for item in value]
    if is_from_framework(value):
        return None
    if isinstance(value, BaseModel):
        return [*vars(value).items(), *(value.model_extra or {}).items()]
    if isinstance(value, SimpleNamespace):
        return vars(value).items()
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return zip(value._fields, value, strict=True)
    declared = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else None
    if declared := declared or getattr(kind, "__attrs_attrs__", None):
        return [(field.name, getattr(value, field.name, None)) for field in declared]
    return None


def is_bare_empty(value: Any) -> bool:
    if value is None or type(value) is list:
        return not value
    if isinstance(value, str | int | float | bytes | bytearray | type | enum.Enum):
        return False
    if isinstance(shape := getattr(value, "shape", None), tuple):
        return 0 in shape
    if hasattr(value, "tag"):  # An XML element's length counts its children, not its text.
        return False
    return isinstance(value, Iterable) and isinstance(value, Sized) and len(value) == 0


def _signs_of_field(
    name: object, value: Any, arguments: Collection[object], depth: int
) -> Iterator[Sign]:
    role = role_of(name)
    if role == "payload":
        yield from _signs(value, arguments, depth)
        if is_bare_empty(value):
            yield "envelope"
    elif value is None or (role == "other" and is_echo(value, arguments)):
        yield "neutral"
    elif value is False and names_completion(name):
        yield "doubt"
    elif role == "other" and type(value) in _SCALARS:
        yield "detail"
        if value and type(value) in (str, bool) and names_trouble(str(name)):
            yield "doubt"
    elif role == "other":
        yield from _signs(value, arguments, depth)
    elif role == "metadata" and depth <= MAX_DEPTH and (fields := fields_of(value)) is not None:
        yield "context"
        for inner, field in fields:
            if role_of(inner) in _TELLING_METADATA:
                yield from _signs_of_field(inner, field, (), depth + 1)
            else:
                yield "neutral"
    else:
        plain = value.value if isinstance(value, enum.Enum) else value
        yield from _signs_of_detail(role, name, plain) or ("neutral",)


def _signs_of_detail(role: Role, name: object, value: Any) -> tuple[Sign, ...]:
    is_scalar = isinstance(value, str | int | float)
    is_blank = not value if is_scalar else is_bare_empty(value)
    match role:
        case "identity":
            return ("identity",)
        case "bookkeeping" if isinstance(value, list) and is_blank:
            return ("empty",)  # `pages` and `filters` can also be what the tool lists.
        case "bookkeeping":
            if is_scalar or is_blank:
                return ()
            return ("context",) if isinstance(value, list | tuple | Mapping) else ("data",)
        case "count":
            return _signs_of_count(name, value)
        case "shards" if isinstance(value, Mapping) and "failed" in value:  # Elasticsearch's
            return ("doubt",) if value["failed"] else ()
        case "error" if isinstance(value, str) and not value.strip():
            return ("blank_error",)
        case "caveat" | "error" | "metadata" if is_blank:
            return ()
        case "caveat":
            return ("doubt",)
        case "error":
            # A list of errors may be what was asked for, as from a linter.
            return ("error", "context") if isinstance(value, list) else ("error",)
        case "success" if isinstance(value, bool):
            return ("success",) if value else ("bad_status",)
        case "status" if is_scalar:
            return _signs_of_status(str(value).lower())
        case "message" if isinstance(value, str):
            is_understood = len(value) <= _LONGEST_MESSAGE and phrases.agrees_with_empty(value)
            return () if is_understood else ("doubt",)
    return ("data",)


def _signs_of_count(name: object, value: Any) -> tuple[Sign, ...]:
    if isinstance(value, Mapping):  # Elasticsearch's {"value": 0, "relation": "eq"}
        value = value.get("value")
    # Some services say -1 for a total that they did not compute.
    if isinstance(value, numbers.Real | str) and value in (0, -1, "0"):
        return ()
    return ("data", "doubt") if names_the_total(name) else ("data",)


def _signs_of_status(status: str) -> tuple[Sign, ...]:
    if GOOD_STATUS.fullmatch(status):
        return ("success",)
    if status == "error":
        return ("bad_status",)
    # "done" and "failed" may be the state of a job that was found.
    if FINISHED_STATUS.fullmatch(status):
        return ("context",)
    return ("bad_status", "context") if BAD_STATUS.fullmatch(status) else ("detail", "doubt")


def is_echo(value: object, arguments: Collection[object]) -> bool:
    # Booleans and zero would match an argument by chance.
    kind = type(value)
    if kind not in (str, int, float) or not value:
        return False
    return any(type(argument) is kind and argument == value for argument in arguments)
