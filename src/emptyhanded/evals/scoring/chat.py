"""One request to an OpenAI-compatible endpoint, tried again where that can help."""

import email.utils
import http.client
import json
import time
import urllib.error
import urllib.parse
import urllib.request
from email.message import Message
from importlib.metadata import version
from typing import Any

_MAX_REPLY = 2**20
_PAUSES = (0.5, 2.0)  # Before the second and the third attempt, unless the server says.
_LONGEST_PAUSE = 60
_DROPPED = (TimeoutError, ConnectionResetError, BrokenPipeError, http.client.IncompleteRead)


class ChatError(Exception):
    """The message completes "the judge ...". It quotes the server, so scrub it."""

    def __init__(
        self, problem: str, *, status: int = 0, may_pass: bool = False, pause: float | None = None
    ) -> None:
        super().__init__(problem)
        self.status, self.may_pass, self.pause = status, may_pass, pause


def completions_url(base_url: str) -> str:
    """Azure's `base_url` has a query, which stays at the end."""
    parts = urllib.parse.urlsplit(base_url)
    return parts._replace(path=f"{parts.path.rstrip('/')}/chat/completions").geturl()


def complete(url: str, payload: dict[str, Any], api_key: str | None, timeout: float) -> Any:
    """Return the reply's JSON, or None if it has none."""
    pauses, temperature = list(_PAUSES), {"temperature": 0}
    while True:
        try:
            return _attempt(url, payload | temperature, api_key, timeout)
        except ChatError as error:
            if error.status == 400 and temperature:
                temperature = {}  # Some models take no temperature but their own.
                continue
            if not (error.may_pass and pauses):
                raise
            usual = pauses.pop(0)
            if error.pause is not None and error.pause > _LONGEST_PAUSE:
                raise ChatError(f"asked for a wait of {error.pause:,.0f} s, and {error}") from None
            time.sleep(usual if error.pause is None else error.pause)


def text_of(reply: Any) -> str:
    try:
        choice = reply["choices"][0]
        content, refusal = choice["message"].get("content"), choice["message"].get("refusal")
        if isinstance(content, list):
            refusal = refusal or " ".join(part.get("refusal", "") for part in content).strip()
            content = "".join(part["text"] for part in content if part.get("type") == "text")
    except (LookupError, TypeError, AttributeError):
        raise ChatError("gave a reply that is not a chat completion") from None
    if refusal:
        raise ChatError(f"refused: {refusal}")
    if not content:
        raise ChatError(f"gave no text (finish_reason: {choice.get('finish_reason') or 'none'})")
    return str(content)


def _attempt(url: str, payload: dict[str, Any], api_key: str | None, timeout: float) -> Any:
    # Some gateways refuse urllib's own User-Agent.
    agent = f"emptyhanded/{version('emptyhanded')}"
    headers = {"Content-Type": "application/json", "User-Agent": agent}
    try:
        request = urllib.request.Request(url, json.dumps(payload).encode(), headers)
        if api_key:  # It must not follow a redirect to another host.
            request.add_unredirected_header("Authorization", f"Bearer {api_key.strip()}")
        try:
            response = urllib.request.urlopen(request, timeout=timeout)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            body = response.read(_MAX_REPLY)
            if response.length and len(body) < _MAX_REPLY:
                raise http.client.IncompleteRead(body, response.length)
    except (OSError, http.client.HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        raise ChatError(f"was unreachable: {cause}", may_pass=isinstance(cause, _DROPPED)) from None
    try:
        reply = json.loads(body)
    except (ValueError, RecursionError):
        reply = None
    if response.status >= 300 or (isinstance(reply, dict) and reply.get("error")):
        raise _refusal(response.status, response.headers, reply)
    return reply


def _refusal(status: int, headers: Message, reply: Any) -> ChatError:
    if isinstance(reply, list) and reply:
        reply = reply[0]  # As Gemini's endpoint sends it.
    error = reply.get("error", reply) if isinstance(reply, dict) else None
    fields = error if isinstance(error, dict) else {"message": error}
    reason = fields.get("message") or fields.get("detail") or fields.get("code")
    problem = f"answered HTTP {status}" + (f": {reason}" if reason else "")
    if status < 300:  # A gateway has sent its 200 before the model behind it fails.
        status = code if isinstance(code := fields.get("code"), int) else 500
    is_spent = "insufficient_quota" in (fields.get("code"), fields.get("type"))
    may_pass = (status in (408, 409, 429) or status >= 500) and not is_spent
    return ChatError(problem, status=status, may_pass=may_pass, pause=_pause(headers))


def _pause(headers: Message) -> float | None:
    """The seconds that the server asks us to wait. `Retry-After` may be a date."""
    for name, unit in (("Retry-After-Ms", 0.001), ("Retry-After", 1)):
        if (given := headers.get(name, "").strip()).replace(".", "", 1).isdecimal():
            return float(given) * unit
    try:
        return max(email.utils.parsedate_to_datetime(given).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None
