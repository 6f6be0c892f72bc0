"""Failures that show only when the program reads or parses an HTTP response."""

import itertools
from collections.abc import Callable
from typing import Any

from emptyhanded.intercept.observing import Describe, Observer, Request, observe_calls, remembered
from emptyhanded.intercept.patches import Patches
from emptyhanded.knowledge import phrases
from emptyhanded.knowledge.fields import role_of

_MOST_FIELDS = 12  # An object with more is a record, whose `error` is data.


class ErrorInBody(ConnectionError):
    """Stands for a 200 whose JSON says that the request failed. It is never raised."""


def reading(response: Any, /, *_: Any, **__: Any) -> Request:
    return remembered(response) or Request("http", "read", "")


def observe_json(
    patches: Patches,
    response_class: type,
    status_attribute: str,
    source: Callable[[Any], Any] = lambda response: response,
) -> None:
    """Watch the program's own call of `json()`. `source` gives the object that a hook has seen."""

    def describe(response: Any, **_: Any) -> Request | None:
        headers = response.headers
        has_body = (
            getattr(response, status_attribute) == 200 and headers.get("Content-Length") != "0"
        )
        # HTML is a login or error page. A program may well try to parse any other text.
        is_due = any(kind in headers.get("Content-Type", "json") for kind in ("json", "html"))
        return remembered(source(response)) if has_body and is_due else None

    observe_calls(patches, response_class, "json", describe, _check_parsed)


def _check_parsed(watching: Observer, describe: Describe, response: Any, body: Any) -> None:
    if type(body) is dict and _reports_error(body) and (request := describe()):
        watching.failed(request, ErrorInBody())


def _reports_error(body: dict[str, Any]) -> bool:
    """As GraphQL, JSON-RPC and Slack do. "Not found" is their 404."""
    if len(body) > _MOST_FIELDS:
        return False
    fields = [(role_of(name), value) for name, value in body.items()]
    errors = [value for role, value in fields if role == "error" and value]
    if not errors and not any(role == "success" and value is False for role, value in fields):
        return False
    if "jsonrpc" not in body and any(role == "identity" for role, _ in fields):
        return False
    messages = (value for role, value in fields if role == "message")
    text = repr([*itertools.chain(errors, messages)])[:2000]
    return not phrases.says_not_found(text)
