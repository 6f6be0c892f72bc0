"""LangChain and LangGraph, where an exception from a tool ends the run."""

import functools
import typing
from collections.abc import Callable
from typing import Any

from emptyhanded.runtime import signature
from emptyhanded.runtime.delivery.base import Delivery, require
from emptyhanded.runtime.results import Empty, Ok


class LangChain(Delivery):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        require("langchain", "langchain_core.tools:BaseTool")
        from emptyhanded.runtime.delivery import langchain_flag

        langchain_flag.install()

    def failure(self, text: str) -> Any:
        return (text, None) if self.returns_pair else text

    def noted(self, result: Ok[Any] | Empty) -> Any:
        if not self.returns_pair:
            return result.to_model()
        if isinstance(result.value, tuple) and len(result.value) == 2:
            # The artifact is not for the model, so the text is made again without it.
            content, artifact = result.value
            headline = result.note.partition("\n")[0] if result.status == "empty" else result.note
            return f"{headline}\n{Ok(content).to_model()}", artifact
        return result.to_model(), None

    @functools.cached_property
    def returns_pair(self) -> bool:
        """Under `response_format="content_and_artifact"`, anything but a pair ends the run."""
        payload = signature.payload_type(self.function)
        members = typing.get_args(payload)
        return typing.get_origin(payload) is tuple and len(members) == 2 and members[1] is not ...
