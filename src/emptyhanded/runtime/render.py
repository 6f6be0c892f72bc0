"""Turn any value into text of a bounded size, without raising."""

import dataclasses
import datetime
import enum
import json
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sized
from itertools import chain
from operator import length_hint
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from emptyhanded.runtime.log import logger
from emptyhanded.runtime.scrub import REDACTED, is_secret_name

MAX_CHARACTERS = 64_000
MAX_DEPTH = 32
_MAX_INTEGER_BITS = 14_000  # Python refuses to print much more.
_MAX_FLAT_ROWS = 1000
_FLAT = frozenset({str, int, float, bool, type(None)})

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def render(
    value: object, limit: int = MAX_CHARACTERS, custom: Callable[[Any], str] | None = None
) -> str:
    """Text as it is and anything else as JSON, in at most `limit` characters.

    What does not fit is cut, under a line that says so.
    """
    text = _custom_text(value, custom) if custom else _flat_rows(value, limit)
    if text is None:
        # Not `isinstance`, which runs the code of a proxy object.
        is_text = issubclass(type(value), str)
        text = (is_text and str.__str__(value)) or _encode(to_plain(value, limit))
    text = text[: limit + 1].encode(errors="backslashreplace").decode()
    if len(text) <= limit:
        return text
    size = f" of {len(value):,} items" if type(value) in (list, tuple, set) else ""  # type: ignore[arg-type]
    notice = (
        f"TRUNCATED: This result{size} was cut at {limit:,} characters. More data exists than is "
        "shown, so do not count or total it, or treat what is absent as not existing.\n"
    )
    return notice + text[: max(limit - len(notice) - 1, 0)] + "…"


def _flat_rows(value: Any, limit: int) -> str | None:
    """A short list of flat rows, the usual result, as JSON without a walk in Python."""
    if type(value) is not list or len(value) > _MAX_FLAT_ROWS or set(map(type, value)) != {dict}:
        return None
    cells = [*chain.from_iterable(map(dict.values, value))]
    if not _FLAT.issuperset(map(type, cells)) or sum(map(length_hint, cells)) > limit:
        return None
    if not all(type(name) is str for name in set().union(*value)):
        return None
    try:
        data = to_json(value)
    except ValueError:  # A lone surrogate
        return None
    return None if b"NaN" in data or b"Infinity" in data else data.decode()


def _custom_text(value: object, custom: Callable[[Any], str]) -> str | None:
    try:
        return str(custom(value))
    except Exception:
        logger.exception("The renderer failed, so the value is shown as JSON.")
        return None


def to_plain(value: object, room: float = math.inf) -> Any:
    """Convert to JSON's types, stopping once their text is sure to pass `room` characters."""
    return _Converter(room).convert(value)


class _Converter:
    def __init__(self, room: float) -> None:
        self.room = room
        self.ancestors: list[int] = []

    def convert(self, value: Any) -> Any:
        kind = type(value)
        if kind is str:
            self.room -= len(value)
            return value
        if value is None or kind is bool:
            return value
        if kind is int:
            return value if value.bit_length() < _MAX_INTEGER_BITS else "<a huge integer>"
        if kind is float:
            return value if math.isfinite(value) else None if math.isnan(value) else str(value)
        if id(value) in self.ancestors:
            return "<circular reference>"
        if len(self.ancestors) >= MAX_DEPTH:
            return "<nested too deeply to show>"
        self.ancestors.append(id(value))
        try:
            if kind is dict:
                return self.pairs(value.items())
            return self.items(value) if kind is list else self.other(value)
        except Exception:
            return f"<{kind.__name__} that could not be shown>"
        finally:
            self.ancestors.pop()

    def items(self, items: Iterable[object]) -> list[object]:
        converted = []
        for item in items:
            if self.room < 0:
                break
            self.room -= 2
            converted.append(self.convert(item))
        return converted

    def pairs(self, pairs: Iterable[tuple[object, object]]) -> dict[str, object]:
        converted: dict[str, object] = {}
        for key, item in pairs:
            if self.room < 0:
                break
            name = self.convert(key)
            if type(name) is not str:
                name = _encode(name)
            # A join can give two columns one name, and 1 and "1" are two keys.
            if name in converted:
                name = f"{name} ({len(converted) + 1})"
            self.room -= 4
            converted[name] = self.convert(item)
        return converted

    def other(self, value: Any) -> Any:
        if isinstance(value, BaseException):
            return f"<failed: {type(value).__name__}>"  # Its message may hold secrets.
        if isinstance(value, enum.Enum):
            return self.convert(value.value)
        if isinstance(value, bytes | bytearray | memoryview):
            return self.convert(_decoded(bytes(value)))
        if type(value).__name__ in ("NaTType", "NAType"):
            return None
        if isinstance(value, datetime.date | datetime.time):
            return self.convert(value.isoformat())
        for base in (str, int, float):
            if isinstance(value, base):
                return self.convert(base(value))
        if isinstance(value, BaseModel):
            return self.convert(value.model_dump(warnings=False))
        if (fields := _named_fields(value)) is not None:
            return self.pairs(fields)
        if isinstance(getattr(value, "shape", None), tuple):
            return self.array(value)
        if isinstance(value, set | frozenset) and len(value) < self.room:
            return sorted(self.items(value), key=_encode)
        if isinstance(value, Iterator):
            return f"<unread {type(value).__name__}>"  # Reading would use it up, or never end.
        if isinstance(value, Sized) and isinstance(value, Iterable):
            return self.items(value)
        kind: Any = type(value)
        if kind.__str__ is object.__str__ and kind.__repr__ is object.__repr__:
            public = [  # An ORM's row, say. Its author did not choose to show every attribute.
                (name, REDACTED if is_secret_name(name) else attribute)
                for name, attribute in getattr(value, "__dict__", {}).items()
                if not name.startswith("_")
            ]
            return self.pairs(public) if public else f"<{kind.__name__}>"
        return self.convert(str.__str__(str(value)))

    def array(self, value: Any) -> Any:
        """numpy, pandas, polars and pyarrow, told apart by what they offer."""
        if not value.shape:
            is_time = getattr(getattr(value, "dtype", None), "kind", None) in ("M", "m")
            return self.convert(str(value) if is_time else value.item())
        if hasattr(type(value), "itertuples"):
            if type(value.index).__name__ != "RangeIndex" and (
                any(value.index.names) or value.index.dtype.kind != "i"
            ):
                value = value.reset_index(allow_duplicates=True)
            rows = value.itertuples(index=False, name=None)
            return self.items(_Row(zip(value.columns, row, strict=True)) for row in rows)
        if hasattr(type(value), "iter_rows"):
            return self.items(value.iter_rows(named=True))
        if hasattr(type(value), "to_pylist"):
            return self.items(value.to_pylist())
        if hasattr(type(value), "items") and type(value.index).__name__ != "RangeIndex":
            return self.pairs(value.items())
        return self.items(value)


class _Row(list[tuple[object, object]]):
    """Names and values, where a name may repeat."""


def _named_fields(value: Any) -> Iterable[tuple[object, object]] | None:
    kind = type(value)
    if isinstance(value, _Row):
        return value
    if isinstance(value, Mapping):
        return value.items()
    if hasattr(kind, "_fields") and issubclass(kind, Collection):  # Named tuples, SQLAlchemy rows
        return zip(value._fields, value, strict=True)
    if kind.__name__ in ("Row", "Record") and hasattr(kind, "keys"):  # sqlite3, asyncpg
        return zip(value.keys(), value, strict=True)
    declared = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else None
    if declared := declared or getattr(kind, "__attrs_attrs__", None):
        # `repr=False` is how authors keep a secret out of sight.
        return ((field.name, getattr(value, field.name)) for field in declared if field.repr)
    return None


def _decoded(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return f"<{len(data):,} bytes of binary data>"
