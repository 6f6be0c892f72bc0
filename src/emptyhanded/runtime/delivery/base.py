"""The shape of a delivery, and those that need only a line or two."""

import importlib
from collections.abc import Callable
from typing import Any

from emptyhanded.runtime import signature
from emptyhanded.runtime.results import Empty, Err, Ok, plain_ok


class ToolFailure(Exception):
    """Carries an `Err`'s text to a framework that shows exceptions to the model."""


class Delivery:
    """Data goes to the framework untouched; anything else goes as text."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def annotation(self, payload: Any) -> Any:
        """The return type to advertise. Frameworks publish it, so it stays if it can."""
        return payload

    @staticmethod
    def data(value: Any) -> Any:
        """What `deliver(Ok(value))` gives, sooner."""
        return value

    def deliver(self, result: Ok[Any] | Empty | Err) -> Any:
        if result.status == "error":
            return self.failure(result.to_model())
        return self.noted(result) if result.note else result.value

    def failure(self, text: str) -> Any:
        return text

    def noted(self, result: Ok[Any] | Empty) -> Any:
        """An empty, partial or ambiguous result, whose note the model must read."""
        return result.to_model()


class Results(Delivery):
    data = staticmethod(plain_ok)

    def annotation(self, payload: Any) -> Any:
        return signature.as_result(payload)

    def deliver(self, result: Ok[Any] | Empty | Err) -> Any:
        return result


class Text(Delivery):
    def annotation(self, payload: Any) -> Any:
        return signature.or_text(payload)


class PydanticAI(Delivery):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        require("pydantic-ai", "pydantic_ai:Agent")

    def failure(self, text: str) -> Any:
        # Before ToolFailed there was only ModelRetry, which ends the run on a second failure.
        if failed := find("pydantic_ai:ToolFailed"):
            raise failed(text)
        return text


class LlamaIndex(Delivery):
    def failure(self, text: str) -> Any:
        raise ToolFailure(text)


class Strands(Text):
    def failure(self, text: str) -> Any:
        return {"status": "error", "content": [{"text": text}]}


def find(*places: str) -> Any:
    """The first "module:name" that exists, or None. Frameworks move names between releases."""
    for place in places:
        module, _, name = place.partition(":")
        try:
            return getattr(importlib.import_module(module), name)
        except (ImportError, AttributeError):
            continue
    return None


def require(target: str, *places: str) -> Any:
    """Like `find`, for use at decoration: a missing framework must not wait for a failure."""
    found = find(*places)
    if found is None:
        package = places[0].partition(":")[0].partition(".")[0]
        raise ImportError(
            f'@tool(deliver="{target}") needs the `{package}` package, which is missing or too '
            'old. Install it, or use deliver="text".'
        )
    return found
