"""Tell whether a value holds no data.

Calling data empty is the worse mistake, so whatever is not understood counts as data.
"""

import dataclasses
import enum
import json
import re
from collections.abc import Collection, Iterable, Mapping, Sized
from types import SimpleNamespace
from typing import Any

from pydantic import BaseModel, RootModel

from emptyhanded.runtime.fields import Role, role_of
from emptyhanded.runtime.packages import is_from_framework

MAX_JSON_CHARACTERS = 16_000
MAX_DEPTH = 6

_EMPTY_JSON = re.compile(r"\s*(?:\[\s*\]|null)\s*")
_JSON_OBJECT = re.compile(r"\s*\{")
_GOOD_STATUS = re.compile(
    r"ok|success(ful)?|succeeded|completed?|done|empty|(no|zero)[_ ](results?|data|match(es)?)"
    r"|not[_ ]found|0|20[04]"
)
_BAD_STATUS = re.compile(
    r"(\w+_)?(error|fail(ed|ure)?|timeout|timed_out|denied|unavailable)|5\d\d|40[0138]|429"
)
_TROUBLE = re.compile(
    r"error|exception|fail|time[d ]*out|unavailable|unreachable|unable|invalid|denied|forbidden"
    r"|unauthori[sz]ed|refused|rate.?limit|too many|quota|expired|try again|went wrong|offline"
    r"|\bdown\b|not (?:configured|connected|available|supported)|(?:could|can) ?n[o']?t(?! find)",
    re.IGNORECASE,
)


class Content(enum.Enum):
    DATA = enum.auto()
    EMPTY = enum.auto()
    FAILED = enum.auto()  # An empty collection beside a report of failure
    NEUTRAL = enum.auto()  # Says nothing either way, like a page number
    ERROR = enum.auto()  # A report of failure alone


DATA, EMPTY, FAILED, NEUTRAL, ERROR = Content


def is_empty(value: object) -> bool:
    """Whether `value` holds no data: the usual `empty_when`.

    True for `None`, an empty collection or data frame, an envelope with nothing in it such as
    `{"results": [], "total": 0}` (as a mapping, model or dataclass), and the JSON text of those.
    False for `0`, `False` and `""`, for a record such as `{"name": "Ada", "tags": []}`, and for an
    envelope that reports an error or more pages.
    """
    return content_of(value) is EMPTY


def content_of(value: Any, arguments: Collection[object] = (), depth: int = 0) -> Content:
    """Judge a value. A field that repeats one of the call's `arguments` is not data."""
    kind = type(value)
    if kind is list:
        return DATA if value else EMPTY
    if value is None:
        return EMPTY
    if isinstance(value, str):
        return _of_text(value, arguments) if depth == 0 else DATA
    if depth > MAX_DEPTH:
        return DATA
    if kind is dict or isinstance(value, Mapping):
        return _of_envelope(value.items(), arguments, depth) if len(value) else EMPTY
    if isinstance(value, int | float | bytes | bytearray | type | enum.Enum):
        return DATA
    if kind is tuple and 0 < len(value) <= 3:  # Such as `rows, total`
        names = ("count" if type(item) is int else "" for item in value)
        return _of_envelope(zip(names, value, strict=True), (), depth)
    if isinstance(value, RootModel):
        return content_of(value.root, arguments, depth + 1)
    if (fields := _fields(value)) is not None:
        return DATA if is_from_framework(value) else _of_envelope(fields, arguments, depth)
    if isinstance(shape := getattr(value, "shape", None), tuple):
        return EMPTY if 0 in shape else DATA
    # An XML element's length counts its children, not its text.
    if isinstance(value, Sized) and isinstance(value, Iterable) and not hasattr(value, "tag"):
        return DATA if len(value) else EMPTY
    return DATA


def _of_text(text: str, arguments: Collection[object]) -> Content:
    if len(text) > MAX_JSON_CHARACTERS:
        return DATA
    if not _JSON_OBJECT.match(text):
        return EMPTY if _EMPTY_JSON.fullmatch(text) else DATA
    try:
        return content_of(json.loads(text), arguments)
    except (ValueError, RecursionError):
        return DATA


def _fields(value: Any) -> Iterable[tuple[object, object]] | None:
    if isinstance(value, BaseModel):
        return [*vars(value).items(), *(value.model_extra or {}).items()]
    if isinstance(value, SimpleNamespace):
        return vars(value).items()
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return zip(value._fields, value, strict=True)
    declared = dataclasses.fields(value) if dataclasses.is_dataclass(value) else None
    if declared := declared or getattr(type(value), "__attrs_attrs__", None):
        return [(field.name, getattr(value, field.name, None)) for field in declared]
    return None


def _of_envelope(
    fields: Iterable[tuple[object, object]], arguments: Collection[object], depth: int
) -> Content:
    empty = failed = False
    for name, value in fields:
        content = _of_field(role_of(name), value, arguments, depth + 1)
        if content is DATA:
            return DATA
        empty = empty or content is EMPTY or content is FAILED
        failed = failed or content is ERROR or content is FAILED
    if failed:
        return FAILED if empty else ERROR
    return EMPTY if empty else NEUTRAL


def _of_field(role: Role, value: Any, arguments: Collection[object], depth: int) -> Content:
    if value is None:
        return EMPTY if role is Role.PAYLOAD else NEUTRAL
    if role is Role.PAYLOAD:
        return content_of(value, arguments, depth)
    if role is Role.OTHER:
        return NEUTRAL if _is_echo(value, arguments) else content_of(value, arguments, depth)
    if isinstance(value, enum.Enum):
        value = value.value
    match role:
        case Role.BOOKKEEPING:
            return _of_bookkeeping(value)
        case Role.METADATA:
            return _of_metadata(value, depth)
        case Role.COUNT:
            return _of_count(value)
        case Role.MORE | Role.CAVEAT:
            return DATA if _is_set(value) else NEUTRAL
        case Role.ERROR:
            return _of_error(value)
        case Role.SUCCESS if isinstance(value, bool):
            return NEUTRAL if value else ERROR
        case Role.STATUS if isinstance(value, str | int):
            status = str(value).lower()
            if _GOOD_STATUS.fullmatch(status):
                return NEUTRAL
            return ERROR if _BAD_STATUS.fullmatch(status) else DATA
        case Role.MESSAGE if isinstance(value, str):
            return DATA if _TROUBLE.search(value) else NEUTRAL
    return DATA


def _is_echo(value: object, arguments: Collection[object]) -> bool:
    # Booleans and zero would match an argument by chance.
    kind = type(value)
    if kind not in (str, int, float) or not value:
        return False
    return any(type(argument) is kind and argument == value for argument in arguments)


def _is_set(value: object) -> bool:
    if isinstance(value, str | int | float):
        return bool(value)
    return not isinstance(value, Sized) or len(value) > 0


def _of_error(value: object) -> Content:
    return ERROR if _is_set(value) else NEUTRAL


def _of_bookkeeping(value: object) -> Content:
    # `pages`, `filters` and `links` can also be what the tool lists.
    if isinstance(value, list):
        return DATA if value else NEUTRAL
    return NEUTRAL


def _of_count(value: object) -> Content:
    if isinstance(value, Mapping):  # Elasticsearch's {"value": 0, "relation": "eq"}
        value = value.get("value")
    # Some services say -1 for a total that they did not compute.
    return NEUTRAL if isinstance(value, int | str) and value in (0, -1, "0") else DATA


def _of_metadata(value: object, depth: int) -> Content:
    fields = value.items() if isinstance(value, Mapping) else _fields(value)
    if fields is None or depth > MAX_DEPTH:
        return DATA
    telling = (Role.COUNT, Role.MORE, Role.ERROR, Role.CAVEAT, Role.STATUS, Role.MESSAGE)
    return _of_envelope([pair for pair in fields if role_of(pair[0]) in telling], (), depth)
