"""Make a wrapper look like its tool to the frameworks that build schemas from it."""

import functools
import inspect
import operator
import types
import typing
from collections.abc import Callable, Generator, Iterator
from typing import Any

from emptyhanded.runtime.results import Empty, Err, Ok, Result

UNANNOTATED: Any = inspect.Signature.empty


def underlying(function: Callable[..., Any]) -> Any:
    """The function behind a partial or a callable object."""
    while isinstance(function, functools.partial):
        function = function.func
    if inspect.isroutine(function) or inspect.isclass(function) or hasattr(function, "__wrapped__"):
        return function
    return type(function).__call__


def name_of(function: Callable[..., Any]) -> str:
    while isinstance(function, functools.partial) and not hasattr(function, "__name__"):
        function = function.func
    return getattr(function, "__name__", type(function).__name__)


def payload_type(function: Callable[..., Any]) -> Any:
    """The type of the tool's data: its return annotation, less any `Ok`, `Empty` and `Err`."""
    signature = _signature(function)
    if signature is None:
        return UNANNOTATED
    return _without_results(_resolve(signature.return_annotation, function))


def disguise(
    wrapper: Any, function: Callable[..., Any], name: str, returns: Callable[[Any], Any]
) -> None:
    """Give `wrapper` the tool's name, docstring and parameters, and the type `returns(payload)`."""
    if _is_function(function):
        functools.update_wrapper(wrapper, function)
    else:
        source = underlying(function)
        functools.update_wrapper(wrapper, source, updated=())
        wrapper.__wrapped__ = function
        wrapper.__qualname__ = name
        own = getattr(function, "__dict__", {}).get("__doc__")
        is_partial = isinstance(function, functools.partial)
        wrapper.__doc__ = own or source.__doc__ or (None if is_partial else function.__doc__)
    wrapper.__name__ = name

    signature = _signature(function)
    if signature is None:
        return
    declared = _resolve(signature.return_annotation, function)
    advertised = returns(_without_results(declared))
    if advertised is declared and _is_function(function):
        return
    # Some frameworks read one attribute and some the other, and none resolves the strings in a
    # `__signature__`.
    parameters = [
        parameter.replace(annotation=_resolve(parameter.annotation, function))
        for parameter in signature.parameters.values()
    ]
    wrapper.__signature__ = signature.replace(parameters=parameters, return_annotation=advertised)
    annotations = {each.name: each.annotation for each in parameters} | {"return": advertised}
    wrapper.__annotations__ = {k: v for k, v in annotations.items() if v is not UNANNOTATED}


def as_result(payload: Any) -> Any:
    return operator.getitem(Result, Any if payload is UNANNOTATED else payload)


def or_text(payload: Any) -> Any:
    return payload if payload in (UNANNOTATED, Any, str) else _union([payload, str])


def _is_function(function: Callable[..., Any]) -> bool:
    # From Python 3.14 a partial counts as a routine.
    return inspect.isroutine(function) and not isinstance(function, functools.partial)


def _signature(function: Callable[..., Any]) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except (ValueError, NameError):  # A builtin, or on Python 3.14 a name not yet defined
        return None


def _resolve(annotation: Any, function: Callable[..., Any]) -> Any:
    """Evaluate a postponed annotation. One that names something undefined stays as it is."""
    if not isinstance(annotation, str):
        return annotation
    namespace = getattr(inspect.unwrap(underlying(function)), "__globals__", {})
    holder = types.SimpleNamespace(__annotations__={"hint": annotation})
    try:
        hint = typing.get_type_hints(holder, namespace, include_extras=True)["hint"]
    except Exception:
        return annotation
    return None if hint is type(None) else hint


def _without_results(annotation: Any) -> Any:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (Iterator, Generator):  # The wrapper reads it into a list.
        return types.GenericAlias(list, arguments[:1] or Any)
    if origin is Result:
        return arguments[0]
    if annotation is Result or annotation is Empty or annotation is Err:
        return UNANNOTATED
    if origin is None and inspect.isclass(annotation) and issubclass(annotation, Ok):
        return next(iter(annotation.__pydantic_generic_metadata__["args"]), UNANNOTATED)
    if origin not in (typing.Union, types.UnionType):
        return annotation
    kept = [_without_results(each) for each in arguments if each not in (Empty, Err)]
    if kept == list(arguments):
        return annotation
    return _union(kept) if kept and UNANNOTATED not in kept else UNANNOTATED


def _union(members: list[Any]) -> Any:
    # Unlike `|`, this accepts the strings of unresolved annotations.
    return typing.Union[tuple(members)]  # noqa: UP007
