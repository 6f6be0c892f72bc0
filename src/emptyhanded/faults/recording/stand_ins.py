"""Healthy HTTP replies for an API that we know nothing about.

They are guesses. What a tool makes of one counts only if the tool is seen to read it as data.
"""

import json
import re
from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

from emptyhanded.intercept.hooks.replies import Reply
from emptyhanded.knowledge.fields import role_of

SHAPES = ("records in an object", "strings in an object", "records", "nested", "text")

_TEXT = "example"
_MAX_KEYS = 40
_USUAL_KEYS = ("results", "data", "items", "id", "name", "title", "token", "access_token")
_KEY = re.compile(r"[A-Za-z_][\w-]{0,40}")
_NUMBER = re.compile(r"(?:^|_)(?:lat|latitude|lon|lng|longitude|price|amount|score|in)$")
_SINGLE = re.compile(
    r"(?:id|key|token|name|title|url|uri|link|version|type|text|description|state)$", re.IGNORECASE
)
_SUCCESS: dict[str, Any] = {"ok": True, "success": True, "status": "ok"}


def stand_in(shape: str, words: Iterable[str], *, empty: bool) -> Reply:
    """A reply of this shape, whose keys include those of `words` that could name data."""
    keys = list(filter(_names_data, dict.fromkeys([*_USUAL_KEYS, *words])))[:_MAX_KEYS]
    item: Any = {key: _scalar(key) for key in keys}
    if shape == "strings in an object":
        item = _TEXT
    elif shape == "nested":  # Its records are short, since there are so many of them.
        item = dict.fromkeys(("id", "name", "title"), _TEXT)
    items = [] if empty else [item]
    envelope = {key: _scalar(key) if _is_single(key) else items for key in keys}
    if shape == "nested":
        envelope = {key: _scalar(key) if _is_single(key) else envelope for key in keys}
    body = items if shape == "records" else envelope | _SUCCESS | {"total": len(items)}
    text = _TEXT * len(items) if shape == "text" else json.dumps(body)
    return Reply(HTTPStatus.OK, text.encode())


def _names_data(word: str) -> bool:
    """An API may put its data under the name of the operation, such as `search`."""
    is_data = role_of(word) in ("payload", "identity", "other") or word in ("query", "search")
    return bool(_KEY.fullmatch(word)) and is_data


def _is_single(key: str) -> bool:
    return bool(_SINGLE.search(key) or _NUMBER.search(key))


def _scalar(key: str) -> Any:
    return 1 if _NUMBER.search(key) else _TEXT
