"""Tell an observer how each I/O call ended, and change nothing about the call."""

import inspect
import itertools
import weakref
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar, Token
from typing import Any, NamedTuple, ParamSpec, Protocol, TypeVar

from emptyhanded.intercept.patches import Original, Patches

P = ParamSpec("P")
T = TypeVar("T")

_LONGEST_BODY = 1_000_000  # Hashing more would delay the request.
_serial_numbers = itertools.count(1)


class Request(NamedTuple):
    """One call to a dependency. A retry has the same `fingerprint`, a hash of what was asked."""

    channel: str
    operation: str
    target: str
    fingerprint: int = 0


class Observer(Protocol):
    has_failures: bool

    def failed(self, request: Request, problem: BaseException | int) -> None:
        """`problem` is what the call raised, or else an HTTP status or an exit status."""

    def succeeded(self, request: Request) -> None: ...


observer: ContextVar[Observer | None] = ContextVar("emptyhanded_observer", default=None)

# Given the arguments of the hooked function. None means that the call is of no interest.
Describe = Callable[..., Request | None]
# Given the observer, a way to describe the call, its first argument, and what it returned.
Conclude = Callable[[Observer, Callable[[], Request | None], Any, Any], None]

# The request behind a response or a connection, for a failure that comes at a later step.
_requests: weakref.WeakKeyDictionary[Any, Request] = weakref.WeakKeyDictionary()


def remembered(owner: Any, /, *_: Any, **__: Any) -> Request | None:
    return _requests.get(owner)


def as_success(watching: Observer, describe: Describe, owner: Any, result: Any) -> None:
    if watching.has_failures and (request := describe()):
        watching.succeeded(request)


def by_status(attribute: str) -> Conclude:
    """For a call that returns an HTTP response, which has its status in `attribute`."""

    def conclude(watching: Observer, describe: Describe, owner: Any, response: Any) -> None:
        if not (request := describe()):
            return
        _requests[response] = request
        status = getattr(response, attribute)
        if status >= 400:
            watching.failed(request, status)
        elif watching.has_failures:
            watching.succeeded(request)

    return conclude


def observe_calls(
    patches: Patches,
    owner: Any,
    name: str,
    describe: Describe,
    conclude: Conclude | None = as_success,
    *,
    remember: bool = False,
    cancelling_fails: bool = True,
) -> None:
    """Report each call of `owner.name`. The hooks beneath it stand aside while it runs.

    Args:
        conclude: Reads the result. None is for one step of a request, which can only fail.
        remember: Describe the call before it runs, and keep that for `remembered(self)`.
        cancelling_fails: Cancellation is how this async call times out.
    """
    describe_later = remembered if remember else describe
    package = str(getattr(owner, "__module__", None) or owner.__name__).partition(".")[0]

    def described(describe: Describe, args: Any, kwargs: Any) -> Request | None:
        try:
            return describe(*args, **kwargs)
        except Exception:  # A release that we do not know. Its failures must still count.
            return Request(package, "call", "", unique())

    # No error of ours may reach the library's caller.
    def starting(args: Any, kwargs: Any) -> None:
        with suppress(Exception):
            if request := described(describe, args, kwargs):
                _requests[args[0]] = request

    def raised(watching: Observer, error: BaseException, args: Any, kwargs: Any) -> None:
        with suppress(Exception):
            if request := described(describe_later, args, kwargs):
                watching.failed(request, error)

    def returned(watching: Observer, result: Any, args: Any, kwargs: Any) -> None:
        if conclude is None or (conclude is as_success and not watching.has_failures):
            return
        first = args[0] if args else None
        try:
            conclude(watching, lambda: described(describe_later, args, kwargs), first, result)
        except Exception:
            return

    def hook(original: Original) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            if (watching := observer.get()) is None:
                return original.function(*args, **kwargs)
            if remember:
                starting(args, kwargs)
            token = observer.set(None)
            try:
                result = original.function(*args, **kwargs)
            except Exception as error:
                raised(watching, error, args, kwargs)
                raise
            finally:
                observer.reset(token)
            if conclude:
                returned(watching, result, args, kwargs)
            return result

        async def call_async(*args: Any, **kwargs: Any) -> Any:
            if (watching := observer.get()) is None:
                return await original.function(*args, **kwargs)
            if remember:
                starting(args, kwargs)
            token = observer.set(None)
            try:
                result = await original.function(*args, **kwargs)
            except BaseException as error:
                if cancelling_fails or isinstance(error, Exception):
                    raised(watching, error, args, kwargs)
                raise
            finally:
                restore(token)
            if conclude:
                returned(watching, result, args, kwargs)
            return result

        return call_async if inspect.iscoroutinefunction(original.function) else call

    patches.wrap_above_faults(owner, name, hook)


def observe_errors(patches: Patches, error_class: type, channel: str) -> None:
    """Report each error of this class as it is made, unless a hooked call is running.

    This reaches what has no function to hook, such as a compiled driver. It cannot see a retry.
    """
    request = Request(channel, "call", "")

    @patches.wrap(error_class, "__init__")
    def init(original: Any, error: BaseException, /, *args: Any, **kwargs: Any) -> None:
        original(error, *args, **kwargs)
        report(request, error)


def report(request: Request, problem: BaseException | int) -> None:
    if watching := observer.get():
        with suppress(Exception):
            watching.failed(request, problem)


def restore(token: Token[Observer | None]) -> None:
    try:
        observer.reset(token)
    except ValueError:  # An abandoned coroutine is closed in whichever context collects it.
        return


def observed(function: Callable[P, T]) -> Callable[P, T]:
    """Return `function`, bound to the caller's observer wherever it later runs."""
    watching = observer.get()

    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        token = observer.set(watching)
        try:
            return function(*args, **kwargs)
        finally:
            observer.reset(token)

    return run


def http_request(method: str, host: str, port: int | None, path: object, body: object) -> Request:
    return Request("http", method, address(host, port), with_body(path, body))


def with_body(path: object, body: object) -> int:
    """A body that is not already in memory is left alone, so its request matches no other."""
    if body is None:
        return hash(path)
    in_memory = isinstance(body, bytes | str) and len(body) <= _LONGEST_BODY
    return hash((path, body)) if in_memory else unique()


def unique() -> int:
    """A fingerprint that no other request has."""
    return next(_serial_numbers)


def address(host: object, port: object) -> str:
    return f"{host}:{port}" if port else str(host)


def fingerprint_of(*parts: object) -> int:
    return hash(repr(parts))
