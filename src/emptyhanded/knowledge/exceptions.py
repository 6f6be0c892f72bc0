"""What an exception's class name says about the failure.

A qualified name is "package.Class", with the top-level package only: "httpx.ConnectError".
"""

import functools
import re
from typing import Literal

from emptyhanded.knowledge.frameworks import FRAMEWORKS

Kind = Literal[
    "timeout",
    "rate_limit",
    "permission",
    "outage",  # The dependency failed, and may work next time.
    "broken",  # The dependency failed, and will fail again.
    "invalid_input",
    "not_found",  # The only kind that is a true answer.
    "internal",
]

# These steer the run, as a pause for approval does. They are not failures.
SIGNALS = frozenset(
    {"asyncio.CancelledError", "celery.Retry", "emptyhanded.AmbiguousEmptyError"}
).union(*(framework.signals for framework in FRAMEWORKS))

# A tool's author raises these to give the model a message.
WRITTEN_FOR_THE_MODEL = frozenset(name for each in FRAMEWORKS for name in each.model_errors)

# Libraries share class names. Each pattern matches a whole name, and the first match wins.
_BY_NAME: tuple[tuple[Kind, str], ...] = (
    ("timeout", r".*(Timeout|TimedOut|DeadlineExceeded).*|timeout"),
    ("rate_limit", r".*(RateLimit|Throttl|TooManyRequests).*|ResourceExhausted"),
    ("permission", r".*(Authenticat|Authoriz|Unauthori|Forbidden|Permission|AccessDenied).*"),
    ("permission", r".*Credentials?(Retrieval|NotFound)?Error|InsufficientPrivilege"),
    ("broken", r".*(Certificate|CertVerification).*|TooManyRedirects|CalledProcessError"),
    ("broken", r"ProgrammingError|NotSupportedError"),
    ("invalid_input", r"DataError|IntegrityError|ParamValidationError"),
    ("internal", r"InvalidURL|InvalidSchema|MissingSchema|UnsupportedProtocol"),
    ("internal", r"LocalProtocolError|NoRegionError"),
    # What was not found is the means of looking, so these say nothing about the data.
    ("outage", r"(ServerNotFound|CursorNotFound|HostNotFound|NoSuchHost)(Error|Exception)?"),
    ("broken", r"NoSuch(Table|Column|Module|Driver|Method|Function|Command|Tool).*"),
    ("broken", r".*(Command|Executable|Binary|Program|Tesseract)NotFound(Error|Exception)?"),
    ("not_found", r".*NotFound(Error|Exception)?|NoResultFound|NoSuch.*|.*DoesNotExist"),
    ("outage", r".*(Connect|Unavailable|Disconnect).*|(Transport|Network|Protocol|Proxy|SSL)Error"),
    ("outage", r"(JSON|Unicode)DecodeError|(Content)?DecodingError|ChunkedEncodingError"),
    ("outage", r"ClientPayloadError|ContentTypeError|IncompleteRead(Error)?|BadStatusLine"),
    ("outage", r"gaierror|HTTPClientError|InvalidResponse"),
    ("outage", r"(BusyLoading|ClusterDown|TryAgain|ReadOnly)Error"),
)

# These say little, so the exception that caused them is asked first.
VAGUE: dict[str, Kind] = {
    "builtins.ImportError": "internal",
    "builtins.ModuleNotFoundError": "internal",
    "pydantic_core.ValidationError": "broken",  # Arguments were checked before: this is a reply.
    "requests.ConnectionError": "outage",  # Also raised for a timeout while reading the body.
    "httpx.ConnectError": "outage",  # Also raised for a bad certificate, as are the next three.
    "httpx2.ConnectError": "outage",
    "requests.SSLError": "outage",
    "botocore.SSLError": "outage",
    "urllib3.MaxRetryError": "outage",
    "urllib3.NewConnectionError": "outage",  # It descends from ConnectTimeoutError.
    "urllib.URLError": "outage",
    "redis.RedisError": "broken",
    "botocore.ClientError": "broken",
    "builtins.OSError": "broken",
    "builtins.ValueError": "invalid_input",
}

_ABSENT = re.compile(r"NotFound|NotExist|NoSuch|No\w+Found")

# Drivers give many causes to each of these classes.
DATABASE_ERRORS = frozenset({"OperationalError", "InterfaceError", "DatabaseError"})


@functools.lru_cache(maxsize=2048)
def kind_of(class_name: str) -> Kind | None:
    """The kind that a class name such as "ReadTimeout" gives, or None if the name says nothing."""
    return next((kind for kind, names in _BY_NAME if re.fullmatch(names, class_name)), None)


def is_absence(class_name: str) -> bool:
    """Whether the name, which may be dotted, says outright that the data is not there."""
    is_means = "Module" in class_name or misses_the_means(class_name)
    return bool(_ABSENT.search(class_name)) and not is_means


def misses_the_means(class_name: str) -> bool:
    """True of "CommandNotFound", which sounds like an answer and is a failure."""
    names = filter(_ABSENT.search, class_name.split("."))
    return any(kind_of(name) not in (None, "not_found") for name in names)
