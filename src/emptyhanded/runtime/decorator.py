"""`@tool`: its options and its types."""

# A coroutine is also a T. The overloads are in the order that gets this right.
# mypy: disable-error-code="overload-overlap"

import inspect
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, ParamSpec, Protocol, TypeVar, overload

from typing_extensions import TypedDict, Unpack

from emptyhanded._usage import did_you_mean
from emptyhanded.knowledge.frameworks import TOOL_CLASSES
from emptyhanded.runtime import signature
from emptyhanded.runtime.delivery import TARGETS, Target, delivery_for
from emptyhanded.runtime.emptiness import is_empty
from emptyhanded.runtime.outcome import Declaration
from emptyhanded.runtime.packages import lineage
from emptyhanded.runtime.results import Empty, Err, ErrorKind, Ok, Result
from emptyhanded.runtime.watching import Mode, start
from emptyhanded.runtime.wording import Wording
from emptyhanded.runtime.wrappers import wrap_async, wrap_sync

P = ParamSpec("P")
T = TypeVar("T")
Async = Coroutine[Any, Any, T]


class Options(TypedDict, total=False):
    empty_when: Callable[[Any], object] | None
    never_empty: bool
    error_when: Callable[[Any], object] | None
    strict: bool
    side_effects: bool
    name: str | None
    wording: Wording | None
    classify_error: Callable[[Exception], ErrorKind | Err | None] | None
    watch: Mode | None


class Decorator(Protocol):
    @overload
    def __call__(
        self, function: Callable[P, Async[Ok[T] | Empty | Err]], /
    ) -> Callable[P, Async[Result[T]]]: ...
    @overload
    def __call__(
        self, function: Callable[P, Async[Ok[T] | Empty | Err | T]], /
    ) -> Callable[P, Async[Result[T]]]: ...
    @overload
    def __call__(self, function: Callable[P, Ok[T] | Empty | Err], /) -> Callable[P, Result[T]]: ...
    @overload
    def __call__(self, function: Callable[P, Iterator[T]], /) -> Callable[P, Result[list[T]]]: ...
    @overload
    def __call__(
        self, function: Callable[P, Ok[T] | Empty | Err | T], /
    ) -> Callable[P, Result[T]]: ...


@overload
def tool(
    function: Callable[P, Async[Ok[T] | Empty | Err]], /, **options: Unpack[Options]
) -> Callable[P, Async[Result[T]]]: ...
@overload
def tool(
    function: Callable[P, Async[Ok[T] | Empty | Err | T]], /, **options: Unpack[Options]
) -> Callable[P, Async[Result[T]]]: ...
@overload
def tool(
    function: Callable[P, Ok[T] | Empty | Err], /, **options: Unpack[Options]
) -> Callable[P, Result[T]]: ...
@overload
def tool(
    function: Callable[P, Iterator[T]], /, **options: Unpack[Options]
) -> Callable[P, Result[list[T]]]: ...
@overload
def tool(
    function: Callable[P, Ok[T] | Empty | Err | T], /, **options: Unpack[Options]
) -> Callable[P, Result[T]]: ...
@overload
def tool(
    function: Callable[P, Any], /, *, deliver: Target, **options: Unpack[Options]
) -> Callable[P, Any]: ...
@overload
def tool(*, deliver: None = None, **options: Unpack[Options]) -> Decorator: ...
@overload
def tool(
    *, deliver: Target, **options: Unpack[Options]
) -> Callable[[Callable[P, Any]], Callable[P, Any]]: ...
def tool(function: Any = None, /, *, deliver: Target | None = None, **options: Any) -> Any:
    """Make a function return `Ok`, `Empty` or `Err`, so that a failure cannot pass for "nothing".

    Args:
        empty_when: Says whether a returned value means "found nothing". Usually `is_empty`.
        never_empty: Empty collections and `None` are ordinary values of this tool.
        error_when: Says whether a returned value reports a failure. Checked first.
        strict: Raise `AmbiguousEmptyError` for an empty value whose meaning is undeclared.
        deliver: The framework that calls the tool, or "text" for any other. The function then
            returns its data as before, and gives the framework the text for `Empty` and `Err`.
        side_effects: The tool changes something, so a failed call is not safe to repeat.
        name: The tool's name, if not the function's.
        wording: Replaces what the model is told, for this tool.
        classify_error: Maps an exception to a kind or an `Err`; None keeps the default.
        watch: Notice the I/O that fails during a call, and make an empty answer after such a
            failure an `Err`. With "log", only report it.
    """
    _check_options(deliver, options)

    def decorate(function: Any) -> Any:
        if isinstance(function, classmethod | staticmethod):
            return type(function)(decorate(function.__func__))
        _check_function(function)
        name = options.get("name") or signature.name_of(function)
        named: dict[str, Any] = options | {"name": name, "watch": start(options.get("watch"))}
        declared = Declaration(function, **named)
        delivery = delivery_for(deliver, function)
        wrap = wrap_async if _is_async(function) else wrap_sync
        wrapper: Any = wrap(function, declared, delivery)
        signature.disguise(wrapper, function, name, delivery.annotation)
        wrapper.__emptyhanded__ = declared
        return wrapper

    return decorate if function is None else decorate(function)


def _check_options(deliver: str | None, options: dict[str, Any]) -> None:
    for option, value in options.items():
        if option not in Options.__annotations__:
            suggestion = did_you_mean(option, [*Options.__annotations__, "deliver"])
            raise TypeError(f"@tool has no option `{option}`.{suggestion}")
        if value is None and option != "strict":
            continue
        if option in ("empty_when", "error_when", "classify_error"):
            wanted, fits = "a plain function", callable(value) and not _is_async(value)
        elif option == "watch":
            wanted, fits = 'True, False or "log"', isinstance(value, bool) or value == "log"
        else:
            kind = {"name": str, "wording": Wording}.get(option, bool)
            wanted, fits = f"a {kind.__name__}", isinstance(value, kind)
        if not fits:
            raise TypeError(f"@tool's `{option}` takes {wanted}, not {value!r}.")
    if options.get("never_empty") and options.get("empty_when") is not None:
        raise ValueError("@tool takes `empty_when` or `never_empty=True`, not both.")
    if deliver is not None and deliver not in TARGETS:
        raise ValueError(
            f"@tool cannot deliver to {deliver!r}.{did_you_mean(str(deliver), TARGETS)} "
            f"The choices are: {', '.join(TARGETS)}."
        )


def _check_function(function: Any) -> None:
    if not TOOL_CLASSES.isdisjoint(lineage(function)):
        raise TypeError(
            f"@tool was given a {type(function).__name__}, which a framework has already built. "
            "Put @emptyhanded.tool(...) beneath the framework's decorator, next to the `def`."
        )
    if not callable(function) or function is is_empty:
        raise TypeError(
            f"@tool cannot wrap {function!r}. Give its options by keyword, as in "
            "`@tool(empty_when=is_empty)`."
        )
    body = signature.underlying(function)
    if inspect.isgeneratorfunction(body) or inspect.isasyncgenfunction(body):
        raise TypeError(
            f"@tool cannot wrap the generator `{signature.name_of(function)}`: it could fail after "
            "the call has returned. Wrap a function that collects its items in a list."
        )


def _is_async(function: Callable[..., Any]) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(
        signature.underlying(function)
    )
