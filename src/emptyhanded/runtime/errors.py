"""What an exception means: a failure of some kind, or a signal that is not ours to catch."""

import errno
import re
import traceback
from collections.abc import Iterator
from typing import Any, NamedTuple

from emptyhanded.knowledge import codes, exceptions
from emptyhanded.runtime.packages import lineage
from emptyhanded.runtime.results import ErrorKind


class Diagnosis(NamedTuple):
    kind: ErrorKind
    retryable: bool
    http_status: int | None = None


TIMEOUT = Diagnosis("timeout", True)
RATE_LIMIT = Diagnosis("rate_limit", True)
PERMISSION = Diagnosis("permission", False)
OUTAGE = Diagnosis("upstream", True)
BROKEN = Diagnosis("upstream", False)
INVALID = Diagnosis("invalid_input", False)
NOT_FOUND = Diagnosis("not_found", False)
INTERNAL = Diagnosis("internal", False)

_BY_KIND: dict[exceptions.Kind, Diagnosis] = {
    "timeout": TIMEOUT,
    "rate_limit": RATE_LIMIT,
    "permission": PERMISSION,
    "outage": OUTAGE,
    "broken": BROKEN,
    "invalid_input": INVALID,
    "not_found": NOT_FOUND,
    "internal": INTERNAL,
}
_NETWORK_ERRNOS = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTDOWN, errno.EHOSTUNREACH)
_MAX_CAUSES = 10


def is_signal(error: BaseException) -> bool:
    """Whether the exception steers the run, as a pause for approval does, and must pass."""
    return any(map(_is_signal, _leaves(error)))


def is_written_for_the_model(error: BaseException) -> bool:
    """Whether this is a framework's way for an author to give the model a message."""
    return not exceptions.WRITTEN_FOR_THE_MODEL.isdisjoint(lineage(error))


def diagnose(error: BaseException) -> Diagnosis:
    """The kind of a failure. A group takes its first known kind, and is retryable if all are."""
    found = [_diagnose_chain(leaf) for leaf in _leaves(error)]
    first = next((each for each in found if each != INTERNAL), INTERNAL)
    return first._replace(retryable=all(each.retryable for each in found))


def for_status(status: int) -> Diagnosis:
    """The kind of an HTTP status of 400 or more."""
    return _BY_KIND[codes.kind_of_status(status)]._replace(http_status=status)


def is_conflict(error: BaseException) -> bool:
    """Whether a database refused a write because of a constraint, as when the row is there."""
    return any(name.endswith(".IntegrityError") for name in lineage(error)) or str(
        _attribute(error, "sqlstate")
    ).startswith("23")


def message_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""


def _is_signal(error: BaseException) -> bool:
    return any(
        name in exceptions.SIGNALS
        or (name in codes.SIGNAL_CODES and codes.SIGNAL_CODES[name] == _attribute(error, "code"))
        for name in lineage(error)
    )


def _leaves(error: BaseException) -> Iterator[BaseException]:
    pending = [error]
    while pending:
        each = pending.pop()
        # By name, since Python 3.10 has groups only through a backport.
        if any(base.__name__ == "BaseExceptionGroup" for base in type(each).__mro__):
            pending.extend(reversed(each.exceptions))  # type: ignore[attr-defined]
        else:
            yield each


def _diagnose_chain(error: BaseException) -> Diagnosis:
    links = [*_chain(error)]
    first = _first_diagnosis(links)
    if first != NOT_FOUND:
        return first
    # A class named for an absence proves none if it was raised over a failure.
    beneath = (_first_diagnosis(links[start:]) for start in range(1, len(links)))
    return next((each for each in beneath if each.retryable or each.kind == "permission"), first)


def _first_diagnosis(links: list[BaseException]) -> Diagnosis:
    fallback = INTERNAL
    for link in links:
        diagnosis, certain = _diagnose_one(link)
        if certain:
            return diagnosis
        if fallback in (INTERNAL, INVALID) and diagnosis != INTERNAL:
            fallback = diagnosis
    return fallback


def _chain(error: BaseException) -> Iterator[BaseException]:
    for _ in range(_MAX_CAUSES):
        yield error
        cause = error.__cause__ or _attribute(error, "orig") or _handled_within(error)
        if not isinstance(cause, BaseException):
            return
        error = cause


def _handled_within(error: BaseException) -> BaseException | None:
    """The exception's context, unless that is one which the tool's caller was handling."""
    context = error.__context__
    if context is None or context.__traceback__ is None:
        return None
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    return context if context.__traceback__.tb_frame in frames else None


def _diagnose_one(error: BaseException) -> tuple[Diagnosis, bool]:
    """A diagnosis from this exception alone, and whether it is certain."""
    if isinstance(_attribute(error, "orig"), Exception):  # SQLAlchemy's wrapper of a driver's
        return BROKEN, False
    if diagnosis := _from_code(error) or _from_response(error):
        return diagnosis, True
    if isinstance(error, OSError) and error.errno in _NETWORK_ERRNOS:
        return OUTAGE, True
    if isinstance(error, FileNotFoundError) and _was_starting_a_program(error):
        return BROKEN, True
    for qualified in lineage(error):
        if qualified in exceptions.VAGUE:
            return _BY_KIND[exceptions.VAGUE[qualified]], False
        name = qualified.partition(".")[2]
        if name in exceptions.DATABASE_ERRORS:
            return _BY_KIND[codes.kind_of_database_message(message_of(error))], True
        if kind := exceptions.kind_of(name):
            return _BY_KIND[kind], True
    return INTERNAL, False


def _was_starting_a_program(error: BaseException) -> bool:
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_globals.get("__name__") == "subprocess" for frame, _ in frames)


def _from_code(error: BaseException) -> Diagnosis | None:
    if sqlstate := _attribute(error, "sqlstate") or _attribute(error, "pgcode"):
        return _look_up(codes.SQLSTATE, sqlstate)
    if "grpc.RpcError" in lineage(error) and callable(code := _attribute(error, "code")):
        return _look_up(codes.GRPC, _attribute(code(), "name"))
    return None


def _from_response(error: BaseException) -> Diagnosis | None:
    if "aiohttp.HttpProcessingError" in lineage(error.__cause__):
        return OUTAGE  # aiohttp gives a reply that it cannot parse the status 400.
    response = _attribute(error, "response")
    by_code = None
    if isinstance(response, dict):  # boto3
        by_code = _look_up(codes.AWS, _entry(response, "Error", "Code"))
    statuses = (each for each in _statuses(error, response) if isinstance(each, int))
    status = next((int(each) for each in statuses if 400 <= each < 600), None)
    if status is None:
        return by_code
    if status == 403 and _is_rate_limited(error, response):
        by_code = RATE_LIMIT
    # Not `getattr`: aiohttp warns of its `code`.
    if status == 429 and str(vars(error).get("code")) in codes.SPENT_QUOTA_CODES:
        by_code = RATE_LIMIT._replace(retryable=False)
    return (by_code or for_status(status))._replace(http_status=status)


def _statuses(error: BaseException, response: object) -> Iterator[object]:
    """Each place where a library keeps an HTTP status."""
    if isinstance(response, dict):
        yield _entry(response, "ResponseMetadata", "HTTPStatusCode")
    yield _attribute(response, "status_code")
    yield _attribute(error, "status_code")
    yield _attribute(error, "status")
    names = set(lineage(error))
    if "google.GoogleAPICallError" in names:
        yield _attribute(error, "code")
    # When its retries run out, urllib3 keeps only "too many 503 error responses".
    if "urllib3.MaxRetryError" in names:
        yield from map(int, re.findall(r"too many (\d+) error", str(_attribute(error, "reason"))))


def _is_rate_limited(error: BaseException, response: object) -> bool:
    headers = _attribute(response, "headers") or _attribute(error, "headers")
    if hasattr(headers, "items"):
        found = {str(name).lower(): value for name, value in headers.items()}
        if found.get("x-ratelimit-remaining") == "0" or "retry-after" in found:
            return True
    body = _attribute(response, "_content")  # Only if it has been read already.
    text = message_of(error) + (repr(body[:2000]) if isinstance(body, bytes) else "")
    return bool(codes.RATE_LIMIT_TEXT.search(re.sub(r"\S+://\S+", "", text)))  # Not in the URL.


def _look_up(table: codes.Patterns, code: object) -> Diagnosis | None:
    kind = codes.kind_of_code(table, code)
    return kind and _BY_KIND[kind]


def _entry(response: dict[str, Any], section: str, key: str) -> object:
    entries = response.get(section)
    return entries.get(key) if isinstance(entries, dict) else None


def _attribute(owner: object, name: str) -> Any:
    # Some libraries' properties raise when they are unset.
    try:
        return getattr(owner, name, None)
    except Exception:
        return None
