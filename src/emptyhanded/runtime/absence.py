"""Tell whether a reader would take a value for "there is nothing".

This is asked only after a failure was seen, so it is far readier to say yes than `is_empty`.
"""

import enum
import itertools
import json
import numbers
from collections.abc import Collection
from typing import Any

from emptyhanded.knowledge import phrases
from emptyhanded.knowledge.fields import names_provenance, role_of, tells_of_failure
from emptyhanded.runtime.emptiness import (
    MAX_DEPTH,
    MAX_FIELDS,
    MAX_JSON_CHARACTERS,
    fields_of,
    is_bare_empty,
    is_echo,
)
from emptyhanded.runtime.packages import is_from_framework

_LONGEST_CLAIM = 500  # A longer text is a document, even if "no results" occurs in it.
_BESIDE_THE_ANSWER = ("bookkeeping", "metadata", "success", "status", "shards", "caveat", "error")
_CARRIERS = ("text", "content", "return_value")  # Of a framework's message or block


def reads_as_nothing(value: object, arguments: Collection[object]) -> bool:
    """True of an empty value, zero, `False`, a claim of absence, and a holder of only those."""
    return _holds_data(value, arguments, 0) is False


def owns_up(value: object) -> bool:
    """Whether an envelope with no data in it also tells of the failure, and so hides nothing."""
    for name, field in itertools.islice(fields_of(value) or (), MAX_FIELDS):
        if isinstance(field, str) and _claims_absence(field):
            continue
        if isinstance(field, str | int | list) and tells_of_failure(str(name), field):
            return True
        if role_of(name) == "message" and isinstance(field, str) and _admits_failure(field):
            return True
    return False


def _holds_data(value: Any, arguments: Collection[object], depth: int) -> bool | None:
    """None if the value says neither, as `{"success": true}` does."""
    if depth > MAX_DEPTH or isinstance(value, enum.Enum):
        return True
    if isinstance(value, str):
        return _text_holds_data(value, arguments, depth)
    if isinstance(value, numbers.Number | bytes):
        return bool(value)
    if is_from_framework(value):
        carried = (getattr(value, name) for name in _CARRIERS if hasattr(value, name))
        return _holds_data(next(carried, True), arguments, depth + 1)
    if type(value) is list and len(value) == 1:
        return _item_holds_data(value[0], arguments, depth + 1)
    if (fields := fields_of(value)) is None:
        return not is_bare_empty(value)
    verdict = None
    for number, (name, field) in enumerate(fields):
        holds = _field_holds_data(name, field, arguments, depth + 1)
        if holds or number >= MAX_FIELDS:
            return True
        if holds is False:
            verdict = False
    return verdict


def _text_holds_data(text: str, arguments: Collection[object], depth: int) -> bool | None:
    if len(text) > MAX_JSON_CHARACTERS:
        return True
    try:
        parsed = json.loads(text.strip() or "null")
    except (ValueError, RecursionError):
        is_printed_empty = text.strip() in ("None", "()", "set()")
        return not (is_printed_empty or _claims_absence(text))
    return _holds_data(parsed, arguments, depth + 1)


def _item_holds_data(item: Any, arguments: Collection[object], depth: int) -> bool:
    """A list of one holds data, unless that is a text block or a placeholder for "nothing"."""
    if type(item) is dict and item.get("type") == "text":
        item = item.get("text")
    if isinstance(item, numbers.Number):
        return True
    return _holds_data(item, arguments, depth) is not False


def _field_holds_data(
    name: object, field: Any, arguments: Collection[object], depth: int
) -> bool | None:
    role = role_of(name)
    if role in ("message", "error") and isinstance(field, str):
        return False if _claims_absence(field) else None
    if role in _BESIDE_THE_ANSWER:
        return False if isinstance(field, list) and not field else None
    if isinstance(field, str | bool) and (names_provenance(name) or _is_recased(field, arguments)):
        return None
    if is_echo(field, arguments) or (role == "count" and str(field) == "-1"):
        return None
    return _holds_data(field, arguments, depth)


def _is_recased(field: str | bool, arguments: Collection[object]) -> bool:
    texts = (each.strip().casefold() for each in arguments if isinstance(each, str))
    return bool(field) and str(field).casefold() in texts


def _admits_failure(text: str) -> bool:
    return phrases.admits_failure(phrases.without_guesses(text[:_LONGEST_CLAIM]))


def _claims_absence(text: str) -> bool:
    return len(text) <= _LONGEST_CLAIM and phrases.claims_absence(text)
