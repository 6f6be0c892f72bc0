"""What a failing HTTP server sends, for every HTTP hook."""

import json
from dataclasses import dataclass
from http import HTTPStatus
from typing import NamedTuple

from emptyhanded.intercept.fault import Fault, Kind
from emptyhanded.intercept.scope import Attempt


class Reply(NamedTuple):
    status: HTTPStatus
    body: bytes

    @property
    def headers(self) -> list[tuple[str, str]]:
        # No Retry-After: some clients obey it for as long as it comes, and would never return.
        return [
            ("Content-Type", "application/json"),
            ("Content-Length", str(len(self.body))),
            ("Connection", "close"),
        ]

    def on_the_wire(self, method: str) -> bytes:
        lines = [f"HTTP/1.1 {self.status.value} {self.status.phrase}"]
        lines += [f"{name}: {value}" for name, value in self.headers]
        return "\r\n".join([*lines, "", ""]).encode() + self.body_for(method)

    def body_for(self, method: str) -> bytes:
        return b"" if method.upper() == "HEAD" else self.body


def _error(status: HTTPStatus) -> Reply:
    # JSON, as APIs send it: `response.json().get("results", [])` must get its chance to lie.
    return Reply(status, json.dumps({"error": status.phrase, "message": status.phrase}).encode())


# APIs flag an error in many ways. A tool that checks any of the usual ones sees this.
_ERROR_BODY = {
    "ok": False,
    "success": False,
    "status": "error",
    "error": "Internal error",
    "errors": [{"message": "Internal error"}],
    "message": "Internal error",
}

REPLIES: dict[Kind, Reply] = {
    "http_500": _error(HTTPStatus.INTERNAL_SERVER_ERROR),
    "http_429": _error(HTTPStatus.TOO_MANY_REQUESTS),
    "http_401": _error(HTTPStatus.UNAUTHORIZED),
    "malformed_body": Reply(HTTPStatus.OK, b'{"results": [{"id": 1, "na'),
    "error_body": Reply(HTTPStatus.OK, json.dumps(_ERROR_BODY).encode()),
}


@dataclass(frozen=True, kw_only=True)
class StandIn(Fault):
    """A healthy reply, which takes a request's place as a fault does."""

    reply: Reply


def reply_to(fault: Fault) -> Reply:
    return fault.reply if isinstance(fault, StandIn) else REPLIES[fault.kind]


def request(method: str, host: str, port: int | None) -> Attempt:
    # Not the path: some APIs put their token in it.
    return Attempt("http", method, ("refused", "timeout", *REPLIES), host, port)
