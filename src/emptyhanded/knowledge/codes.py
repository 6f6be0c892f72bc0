"""What a protocol's status or error code says about the failure."""

import re

from emptyhanded.knowledge.exceptions import Kind

Patterns = dict[Kind, str]

# No such thing; no acceptable row; it is there already; a condition or a range that is not met.
ANSWERING_STATUSES = frozenset({404, 410, 406, 409, 412, 416})
_HTTP: dict[int, Kind] = {
    **dict.fromkeys((401, 402, 403, 407, 451), "permission"),
    **dict.fromkeys((404, 410), "not_found"),
    **dict.fromkeys((408, 504), "timeout"),
    **dict.fromkeys((423, 425), "outage"),
    429: "rate_limit",
    501: "broken",
}
# GitHub and Google answer a rate limit with 403, and say so in the body.
RATE_LIMIT_TEXT = re.compile(r"rate.?limit|quota.?exceeded|too many requests", re.IGNORECASE)
# These come with a 429, but waiting does not help.
SPENT_QUOTA_CODES = frozenset({"insufficient_quota"})
# With this code the class steers the run: MCP's asks the client for a capability.
SIGNAL_CODES = {"mcp.MCPError": -32021}

# What a test on an error singles out, going by the names, codes and strings in its source.
FAILURE_SIGNS = re.compile(
    r"time[d_ ]*out|connect|rate.?limit|throttl|unavailable|denied|forbidden|unauthori|permission"
    r"|quota|transient|retr[yi]|\b(401|403|408|429|5\d\d)\b",
    re.IGNORECASE,
)
ABSENCE_SIGNS = re.compile(
    r"not.?found|not.?exist|no.?such|missing|\b(404|410)\b|ENOENT", re.IGNORECASE
)

# In each table a pattern matches the whole code, and the first match wins.
SQLSTATE: Patterns = {
    "timeout": r"57014|55P03|25P0[34]",
    "permission": r"28...|42501|25006",
    "invalid_input": r"2[23]...",
    "outage": r"(08|40|53|55|57|58)...",
    "broken": r"\w{5}",
}
AWS: Patterns = {
    "rate_limit": r".*(Throttl|TooManyRequests|ThroughputExceeded|RequestLimitExceeded).*|SlowDown",
    "timeout": r"RequestTimeout.*",
    "permission": r"(AccessDenied|ExpiredToken|UnrecognizedClient|InvalidSignature|Unauthorized).*",
    "not_found": r"NoSuch.*|.*NotFound.*",
}
GRPC: Patterns = {
    "timeout": r"DEADLINE_EXCEEDED|CANCELLED",
    "rate_limit": r"RESOURCE_EXHAUSTED",
    "permission": r"PERMISSION_DENIED|UNAUTHENTICATED",
    "not_found": r"NOT_FOUND",
    "invalid_input": r"INVALID_ARGUMENT|OUT_OF_RANGE|ALREADY_EXISTS|FAILED_PRECONDITION",
    "outage": r"UNAVAILABLE|ABORTED|INTERNAL|UNKNOWN",
    "broken": r"UNIMPLEMENTED|DATA_LOSS",
}

# Drivers give many causes one class, and the message is all that tells them apart.
_DATABASE_MESSAGES: Patterns = {
    "permission": r"authenticat|access denied|not authorized|permission denied|readonly database"
    r"|no password supplied|pg_hba",
    "broken": r"no such |syntax error|does not exist|not a database|malformed|unable to open"
    r"|unrecognized token|incomplete input|has no column|ambiguous column|already exists",
    "timeout": r"timeout|timed out|^interrupted",
}


def kind_of_code(table: Patterns, code: object) -> Kind | None:
    return next((kind for kind, codes in table.items() if re.fullmatch(codes, str(code))), None)


def kind_of_status(status: int) -> Kind:
    """For an HTTP status of 400 or more."""
    return _HTTP.get(status, "outage" if status >= 500 else "invalid_input")


def kind_of_database_message(message: str) -> Kind:
    text = message.lower()
    known = (kind for kind, words in _DATABASE_MESSAGES.items() if re.search(words, text))
    return next(known, "outage")
