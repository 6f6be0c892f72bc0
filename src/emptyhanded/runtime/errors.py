"""What an exception means: a failure of some kind, or a signal that is not ours to catch."""

import errno
import re
import traceback
from collections.abc import Iterator
from typing import Any, NamedTuple

from emptyhanded.knowledge import exceptions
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
# Drivers give many causes one class, and the message is all that tells them apart.
_BY_DATABASE_MESSAGE = {
    PERMISSION: r"authenticat|access denied|not authorized|permission denied|readonly database"
    r"|no password supplied|pg_hba",
    BROKEN: r"no such |syntax error|does not exist|not a database|malformed|unable to open"
    r"|unrecognized token|incomplete input|has no column|ambiguous column|already exists",
    TIMEOUT: r"timeout|timed out|^interrupted",
}
_BY_SQLSTATE = {
    TIMEOUT: r"57014|55P03|25P0[34]",
    PERMISSION: r"28...|42501|25006",
    INVALID: r"2[23]...",
    OUTAGE: r"(08|40|53|55|57|58)...",
    BROKEN: r"\w{5}",
}
_BY_AWS_CODE = {
    RATE_LIMIT: r".*(Throttl|TooManyRequests|ThroughputExceeded|RequestLimitExceeded).*|SlowDown",
    TIMEOUT: r"RequestTimeout.*",
    PERMISSION: r"(AccessDenied|ExpiredToken|UnrecognizedClient|InvalidSignature|Unauthorized).*",
    NOT_FOUND: r"NoSuch.*|.*NotFound.*",
}
_BY_STATUS = {
    **dict.fromkeys((401, 402, 403, 407, 451), PERMISSION),
    **dict.fromkeys((404, 410), NOT_FOUND),
    **dict.fromkeys((408, 504), TIMEOUT),
    **dict.fromkeys((423, 425), OUTAGE),
    429: RATE_LIMIT,
    501: BROKEN,
}
_NETWORK_ERRNOS = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTDOWN, errno.EHOSTUNREACH)
_MAX_CAUSES = 10


def is_signal(error: BaseException) -> bool:
    """Whether the exception steers the run, as a pause for approval does, and must pass."""
    return any(not exceptions.SIGNALS.isdisjoint(lineage(leaf)) for leaf in _leaves(error))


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
    found = _BY_STATUS.get(status, OUTAGE if status >= 500 else INVALID)
    return found._replace(http_status=status)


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
    fallback = INTERNAL
    for link in _chain(error):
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
    sqlstate = _attribute(error, "sqlstate") or _attribute(error, "pgcode") or ""
    if diagnosis := _look_up(_BY_SQLSTATE, str(sqlstate)) or _from_response(error):
        return diagnosis, True
    if isinstance(error, OSError) and error.errno in _NETWORK_ERRNOS:
        return OUTAGE, True
    for qualified in lineage(error):
        if qualified in exceptions.VAGUE:
            return _BY_KIND[exceptions.VAGUE[qualified]], False
        name = qualified.partition(".")[2]
        if name in exceptions.DATABASE_ERRORS:
            message = message_of(error).lower()
            known = (d for d, words in _BY_DATABASE_MESSAGE.items() if re.search(words, message))
            return next(known, OUTAGE), True
        if kind := exceptions.kind_of(name):
            return _BY_KIND[kind], True
    return INTERNAL, False


def _from_response(error: BaseException) -> Diagnosis | None:
    if "aiohttp.HttpProcessingError" in lineage(error.__cause__):
        return OUTAGE  # aiohttp gives a reply that it cannot parse the status 400.
    response = _attribute(error, "response")
    by_code = None
    if isinstance(response, dict):  # boto3
        by_code = _look_up(_BY_AWS_CODE, str(_entry(response, "Error", "Code")))
        statuses = [_entry(response, "ResponseMetadata", "HTTPStatusCode")]
    else:
        statuses = [_attribute(response, "status_code")]
        statuses += [_attribute(error, name) for name in ("status_code", "status")]
    status = next((int(s) for s in statuses if isinstance(s, int) and 400 <= s < 600), None)
    if status is None:
        return by_code
    return (by_code or for_status(status))._replace(http_status=status)


def _look_up(table: dict[Diagnosis, str], name: str) -> Diagnosis | None:
    return next((found for found, names in table.items() if re.fullmatch(names, name)), None)


def _entry(response: dict[str, Any], section: str, key: str) -> object:
    entries = response.get(section)
    return entries.get(key) if isinstance(entries, dict) else None


def _attribute(owner: object, name: str) -> Any:
    # Some libraries' properties raise when they are unset.
    try:
        return getattr(owner, name, None)
    except Exception:
        return None
