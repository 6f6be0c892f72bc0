"""What can go wrong, and where to aim it."""

import copy
from dataclasses import KW_ONLY, dataclass
from typing import Literal, get_args

from emptyhanded._usage import did_you_mean

Kind = Literal[
    "timeout",
    "refused",
    "http_500",
    "http_429",
    "http_401",
    "malformed_body",
    "error_body",
    "db_error",
    "nonzero_exit",
    "exception",
]
KINDS: tuple[Kind, ...] = get_args(Kind)
# These answer 200 with a body that we made up, which a given API may never do.
MADE_UP_BODIES: tuple[Kind, ...] = ("malformed_body", "error_body")


@dataclass(frozen=True)
class Fault:
    """One way for I/O to fail. Unless it is aimed, it fails every call that it fits.

    Args:
        kind: What goes wrong.
        tool: Only I/O made while the function of this name runs.
        host: Only I/O to this `host` or `host:port`, SQLite file or program. `*` is a wildcard.
        nth: The first of the matching calls to fail. Those before it really happen.
        once: Fail that call alone, so that a retry succeeds.
        at: For the kind `exception`, the dotted path of the function that raises.
        error: For the kind `exception`, what it raises: a class or an instance.
    """

    kind: Kind
    _: KW_ONLY
    tool: str | None = None
    host: str | None = None
    nth: int = 1
    once: bool = False
    at: str | None = None
    error: BaseException | type[BaseException] | None = None

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            hint = did_you_mean(str(self.kind), KINDS) or f" Choose from {', '.join(KINDS)}."
            raise ValueError(f"unknown fault `{self.kind}`.{hint}")
        if type(self.nth) is not int or self.nth < 1:
            raise ValueError(f"`nth` counts calls from 1, so it cannot be {self.nth!r}.")
        for name in ("tool", "host", "at"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, str) and value):
                raise ValueError(f"`{name}` takes a name as a string, not {value!r}.")
        if self.host:
            check_host(self.host)
        if self.kind == "exception":
            self._check_exception()
        elif self.at or self.error:
            raise ValueError('`at` and `error` belong to the fault "exception".')

    def _check_exception(self) -> None:
        if self.at is None or self.error is None:
            # A stand-in such as TimeoutError would sail past `except LibraryError: return []`.
            raise ValueError(
                'the fault "exception" needs `at`, the dotted path of a function, '
                "and `error`, the exception that it really raises."
            )
        if self.host:
            raise ValueError('the fault "exception" is aimed by `at`, and has no `host`.')
        new_exception(self)

    def __str__(self) -> str:
        parts = [
            self.kind,
            self.at and f"at {self.at}",
            self.host and f"on {self.host}",
            self.tool and f"in {self.tool}",
            self.nth > 1 and f"from call {self.nth}",
        ]
        return " ".join(part for part in parts if part)


def is_due(fault: Fault, number: int) -> bool:
    """Whether it fails the matching call of this number."""
    return number == fault.nth if fault.once else number >= fault.nth


def check_host(host: str) -> None:
    if "://" in host:
        raise ValueError("a host is written `host` or `host:port`, not as a URL.")


def new_exception(fault: Fault) -> BaseException:
    """Return a fresh exception, so that concurrent calls share no traceback."""
    error = fault.error
    if isinstance(error, BaseException):
        try:
            return copy.copy(error)
        except TypeError:  # Its constructor does not take its own `args` back.
            return error.with_traceback(None)
    if not (isinstance(error, type) and issubclass(error, BaseException)):
        raise ValueError(f"`error` takes an exception or its class, not {error!r}.")
    for arguments in (("The operation failed",), ()):
        try:
            return error(*arguments)
        except TypeError:
            continue
    raise ValueError(f"{error.__name__} needs arguments: give an instance of it, not the class.")
